/* Prints the processor time of three calls, in nanoseconds, as "name time" lines. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <time.h>

enum { REPEATS = 5000, ROUNDS = 40 };

static double processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Takes the best round, since noise only ever adds. */
#define MEASURE(name, call)                                   \
    do {                                                      \
        double best = 1e18;                                   \
        for (int round = 0; round < ROUNDS; round++) {        \
            double start = processor_time();                  \
            for (int repeat = 0; repeat < REPEATS; repeat++)  \
                if (call) return 1;                           \
            clFinish(queue);                                  \
            double took = processor_time() - start;           \
            if (took < best) best = took;                     \
        }                                                     \
        printf("%s %f\n", name, best / REPEATS);              \
    } while (0)

int main(void) {
    const char *source = "kernel void work(int value) {}";
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "work", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, NULL);

    cl_int value = 7;
    size_t global = 1024, local = 64;
    MEASURE("clSetKernelArg", clSetKernelArg(kernel, 0, sizeof value, &value));
    MEASURE("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    MEASURE("clEnqueueReadBuffer", clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
}
