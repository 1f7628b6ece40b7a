/* Prints how many empty kernels a second the first device runs.
 *
 *   launch LOADER */
#include "api.h"
#include "clock.h"

enum { LAUNCHES = 20000, ROUNDS = 5 };

int main(int count, char **arguments) {
    void *loader = dlopen(arguments[1], RTLD_LAZY);
#define FIND(name) ((name##_type)dlsym(loader, #name))
    const char *source = "kernel void nothing(void) {}";
    cl_platform_id platforms[16];
    cl_device_id device = NULL;
    cl_uint found = 0;
    FIND(clGetPlatformIDs)(16, platforms, &found);
    for (cl_uint i = 0; i < found && !device; i++) FIND(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = FIND(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = FIND(clCreateCommandQueue)(context, device, 0, NULL);
    cl_program program = FIND(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    FIND(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = FIND(clCreateKernel)(program, "nothing", NULL);

    clEnqueueNDRangeKernel_type launch = FIND(clEnqueueNDRangeKernel);
    double best = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        double start = nanoseconds_now();
        for (int i = 0; i < LAUNCHES; i++)
            if (launch(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL)) return 1;
        if (FIND(clFinish)(queue)) return 1;
        double took = nanoseconds_now() - start;
        if (took < best) best = took;
    }
    printf("%f\n", LAUNCHES * 1e9 / best);
    print_loader(loader);
}
