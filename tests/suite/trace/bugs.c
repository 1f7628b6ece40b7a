/* Everyday mistakes, for a real driver. docs/tracing.md shows what the trace says about them. */
#include "client.h"
#include <sys/mman.h>

static cl_program from_source(const char *source) { return clCreateProgramWithSource(context, 1, &source, NULL, NULL); }

/* Calls that work, with arguments of every kind. */
static void use_everything(cl_mem buffer, cl_kernel kernel) {
    char text[1024];
    cl_ulong bits;
    size_t sizes[3], origin[3] = {0, 0, 0}, region[3] = {4, 2, 1};
    cl_event event;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL);
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof bits, &bits, sizes);
    clGetKernelWorkGroupInfo(fixed(), device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes, sizes, NULL);
    clCreateContextFromType((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}, NULL);
    clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}, 1, &(cl_device_id){0}, NULL);
    clCreateKernelsInProgram(program, 8, (cl_kernel[8]){0}, NULL);
    clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 128}, NULL);
    cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 16, 8}, NULL, NULL);
    clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, text, 0, NULL, NULL);
    clEnqueueFillBuffer(queue, buffer, &(cl_int){-3}, 4, 0, 4096, 0, NULL, NULL);
    launch(queue, kernel, 1024, 64, &event);
    clWaitForEvents(1, &event);
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), text, NULL);
    clSVMAlloc(context, CL_MEM_READ_WRITE, 2048, 0);
    clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 512, 0));
}

/* Each call has a NULL handle, so the loader refuses it before anyone else reads its pointers. */
static void pass_wild_pointers(void) {
    char *pages = mmap(NULL, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = pages + (1 << 16);
    mprotect(end, 1 << 16, PROT_NONE);
    memset(end - 8, 'a', 8);
    void *pointers[] = {end, end - 8, (void *)-4, (void *)8};
    for (int i = 0; i < 4; i++) {
        clCreateKernel(NULL, pointers[i], NULL);
        clSetKernelArg(NULL, 0, 16, pointers[i]);
        clCreateCommandQueueWithProperties(NULL, NULL, pointers[i], NULL);
        clCreateImage(NULL, 0, NULL, pointers[i], NULL, NULL);
        clEnqueueNDRangeKernel(NULL, NULL, -1, NULL, pointers[i], NULL, 0, NULL, NULL);
    }
}

int main(int count, char **arguments) {
    begin(arguments);
    char data[8192];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
    cl_kernel kernel = scale(buffer, 3);

    if (IS("everything")) use_everything(buffer, kernel);
    if (IS("wild")) pass_wild_pointers();
    if (IS("crash")) clSetKernelArg(kernel, 1, sizeof(cl_float), (void *)0x2a);
    if (IS("build")) clBuildProgram(from_source("kernel void k(global int *a) { a[0] = b; }"), 0, NULL, NULL, NULL, NULL);
    if (IS("link")) {
        cl_program part = from_source("int missing(void); kernel void k(global int *a) { a[0] = missing(); }");
        clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
        clLinkProgram(context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL);
    }
    if (IS("unbuilt")) clCreateKernel(from_source(SOURCE), "scale", NULL);
    if (IS("name")) clCreateKernel(program, "scael", NULL);
    if (IS("unset")) {
        kernel = clCreateKernel(program, "scale", NULL);
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clSetKernelArg(kernel, 2, sizeof count, &count);
        launch(queue, kernel, 1024, 64, NULL);
    }
    if (IS("index")) clSetKernelArg(kernel, 3, sizeof count, &count);
    if (IS("size")) clSetKernelArg(kernel, 1, sizeof(double), &(double){1.5});
    if (IS("divide")) launch(queue, kernel, 1000, 64, NULL);
    if (IS("large")) launch(queue, kernel, 1 << 20, 1 << 20, NULL);
    if (IS("required")) launch(queue, fixed(), 64, 16, NULL);
    if (IS("dimensions")) clEnqueueNDRangeKernel(queue, kernel, 0, NULL, &(size_t){64}, NULL, 0, NULL, NULL);
    if (IS("context")) launch(clCreateCommandQueue(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), device, 0, NULL), kernel, 64, 0, NULL);
    if (IS("copy")) clEnqueueCopyBuffer(queue, buffer, clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, 64, NULL, NULL), 0, 0, 64, 0, NULL, NULL);
    if (IS("released-argument")) clReleaseMemObject(buffer), clSetKernelArg(NULL, 0, sizeof buffer, &buffer);
    if (IS("released-event")) {
        cl_event events[] = {clCreateUserEvent(context, NULL), clCreateUserEvent(context, NULL)};
        clReleaseEvent(events[1]), clEnqueueMarkerWithWaitList(NULL, 2, events, NULL);
    }
    if (IS("wait")) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, data, 1, NULL, NULL);
    if (IS("range")) clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1024, 4096, data, 0, NULL, NULL);
    if (IS("huge")) clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)-4, NULL, NULL);
    if (IS("host")) clCreateBuffer(context, CL_MEM_READ_ONLY, 64, data, NULL);
    if (IS("released")) clReleaseMemObject(buffer), clEnqueueReadBuffer(NULL, buffer, CL_TRUE, 0, 4, data, 0, NULL, NULL);
}
