/* Prints what OpenCL 3.1's function gives on the first platform's GPU, taken as a queue.
 *
 * A real queue needs Adreno's compiler, which dumps lack. The call's route depends only on the
 * object's dispatch table, which a device shares with its queues. */
#include "api.h"

int main(void) {
    void *library = dlopen("libOpenCL.so", RTLD_LAZY);
    cl_int (*suggest)(void *, cl_kernel, cl_uint, size_t *, size_t *, size_t *) = dlsym(library, "clGetKernelSuggestedLocalWorkSize");
    cl_platform_id platform;
    cl_device_id device;
    size_t global = 64, local;
    if (clGetPlatformIDs(1, &platform, NULL)) return 1;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL)) return 1;
    /* Twice, since a function's first call takes a route of its own. */
    for (int call = 0; call < 2; call++) printf("%d\n", suggest(device, NULL, 1, NULL, &global, &local));
    print_loader(library);
}
