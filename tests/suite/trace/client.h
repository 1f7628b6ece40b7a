/* What the trace's test programs share. Each runs the scenario that its first argument names. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *scenario;
static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

#define IS(name) !strcmp(scenario, name)

static const char *SOURCE =
    "kernel void scale(global float *data, float factor, int count) {\n"
    "    for (int i = 0; i < count; i++) data[get_global_id(0)] *= factor;\n"
    "}\n"
    "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void fixed(int unused) {}\n";

/* Opens the first device, and builds SOURCE. */
static inline void begin(char **arguments) {
    scenario = arguments[1];
    clGetPlatformIDs(1, &platform, NULL);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) abort();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL)) abort();
}

static inline cl_int launch(cl_command_queue on, cl_kernel kernel, size_t global, size_t local, cl_event *event) {
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, event);
}

/* The kernel "scale", ready to run on this buffer. */
static inline cl_kernel scale(cl_mem buffer, cl_int count) {
    cl_float factor = 1.5f;
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof factor, &factor);
    clSetKernelArg(kernel, 2, sizeof count, &count);
    return kernel;
}

static inline cl_kernel fixed(void) {
    cl_kernel kernel = clCreateKernel(program, "fixed", NULL);
    cl_int unused = 0;
    clSetKernelArg(kernel, 0, sizeof unused, &unused);
    return kernel;
}
