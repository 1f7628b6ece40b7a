/* Builds a program on the first device of every platform, and stops at the first error. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void) {
    const char *source = "kernel void nothing(void) {}";
    cl_platform_id platforms[8];
    cl_uint count;
    if (clGetPlatformIDs(8, platforms, &count)) return 1;
    for (cl_uint i = 0; i < count; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;
        cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        if (clBuildProgram(program, 1, &device, "", NULL, NULL)) return 1;
    }
    return 0;
}
