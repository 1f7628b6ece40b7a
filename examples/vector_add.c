/* Adds two vectors on the first OpenCL device, checks the sums, and says who did the work.
 * It runs on any loader. Exit status: 0 right, 1 wrong or failed, 2 no device. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <clmux.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1024, MAX_PLATFORMS = 16, ICDL_VERSION = 2, ICDL_NAME = 3 };

static const char *source =
    "kernel void add(global const int *a, global const int *b, global int *sum) {\n"
    "    size_t i = get_global_id(0);\n"
    "    sum[i] = a[i] + b[i];\n"
    "}\n";

static void check(cl_int status, const char *step) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with status %d\n", step, status);
        exit(1);
    }
}

static void print_loader(void) {
    cl_int (*get_info)(cl_uint, size_t, void *, size_t *);
    char name[128] = "unknown", version[128] = "";
    *(void **)&get_info = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    if (get_info) {
        get_info(ICDL_NAME, sizeof name, name, NULL);
        get_info(ICDL_VERSION, sizeof version, version, NULL);
    }
    printf("loader: %s %s\n", name, version);
}

/* On clmux, says why no driver was usable. */
static void print_report(void) {
    clmuxGetReport_fn get_report;
    size_t size;
    char *report;
    *(void **)&get_report = clGetExtensionFunctionAddress(CLMUX_GET_REPORT);
    if (get_report && get_report(0, NULL, &size) == CL_SUCCESS && (report = malloc(size))) {
        if (get_report(size, report, NULL) == CL_SUCCESS) fputs(report, stderr);
        free(report);
    }
}

static cl_device_id first_device(void) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id device;
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS) return device;
    fputs("no OpenCL device was found\n", stderr);
    print_report();
    exit(2);
}

int main(void) {
    static cl_int vectors[3][COUNT];
    cl_mem buffers[3];
    size_t count = COUNT;
    char name[256];
    cl_int status;

    print_loader();
    cl_device_id device = first_device();
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "clGetDeviceInfo");
    printf("device: %s\n", name);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
    cl_kernel kernel = clCreateKernel(program, "add", &status);
    check(status, "clCreateKernel");

    for (int i = 0; i < COUNT; i++) {
        vectors[0][i] = i;
        vectors[1][i] = 2 * i + 1;
    }
    for (cl_uint i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof vectors[i], vectors[i], &status);
        check(status, "clCreateBuffer");
        check(clSetKernelArg(kernel, i, sizeof buffers[i], &buffers[i]), "clSetKernelArg");
    }
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof vectors[2], vectors[2], 0, NULL, NULL),
          "clEnqueueReadBuffer");

    int right = 0;
    for (int i = 0; i < COUNT; i++) right += vectors[2][i] == 3 * i + 1;
    printf("result: %d of %d sums are right\n", right, COUNT);

    for (int i = 0; i < 3; i++) clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return right == COUNT ? 0 : 1;
}
