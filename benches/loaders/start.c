/* Prints the milliseconds from dlopen to the first device, and the bytes of heap then in use.
 *
 *   start LOADER             through a loader
 *   start --direct DRIVER... opens and lists the drivers by itself, which is the floor */
#include "api.h"
#include "clock.h"
#include <malloc.h>

int main(int count, char **arguments) {
    static cl_platform_id platforms[1024];
    int is_direct = !strcmp(arguments[1], "--direct");
    cl_device_id device = NULL;
    cl_uint found = 0;
    void *loader = NULL;
    free(malloc(1));
    size_t heap = mallinfo2().uordblks;
    double start = nanoseconds_now();

    if (!is_direct) ((clGetPlatformIDs_type)dlsym(loader = dlopen(arguments[1], RTLD_LAZY), "clGetPlatformIDs"))(1024, platforms, &found);
    for (int i = 2; i < count; i++) {
        clGetExtensionFunctionAddress_type look_up = dlsym(dlopen(arguments[i], RTLD_NOW), "clGetExtensionFunctionAddress");
        found += !((clGetPlatformIDs_type)look_up("clIcdGetPlatformIDsKHR"))(1, &platforms[found], NULL);
    }
    for (cl_uint i = 0; i < found && !device; i++) {
        clGetDeviceIDs_type get_devices = is_direct ? (*(cl_icd_dispatch **)platforms[i])->clGetDeviceIDs : dlsym(loader, "clGetDeviceIDs");
        get_devices(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    }

    double took = (nanoseconds_now() - start) / 1e6;
    printf("%f %zu\n", took, mallinfo2().uordblks - heap);
    if (loader) print_loader(loader);
    return !device;
}
