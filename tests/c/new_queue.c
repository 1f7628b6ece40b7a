/* Prints the status of a 2.0 call and of the 3.1 call, on the first real device. */
#include "api.h"

int main(void) {
    cl_device_id device;
    cl_int status;
    print_loader(RTLD_DEFAULT);
    if (clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    clGetKernelSuggestedLocalWorkSize_type suggest = dlsym(RTLD_DEFAULT, "clGetKernelSuggestedLocalWorkSize");
    printf("%d\n%d\n", status, suggest(queue, NULL, 1, NULL, NULL, NULL));
}
