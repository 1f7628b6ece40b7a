/* What a wrapper around Apple's framework is known to get wrong, and what Mac programs rely on.
 * The argument names one check, which runs on the default platform. */
#include "api.h"
#include <malloc.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) REQUIRE((call) == CL_SUCCESS)

static const char *source = "kernel void set(global int *out, int value) { *out = value + OFFSET; }";
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static _Atomic int callbacks;

static cl_program from_source(const char *text) { return clCreateProgramWithSource(context, 1, &text, NULL, NULL); }

static cl_program built(program_callback notify) {
    cl_program program = from_source(source);
    OK(clBuildProgram(program, 1, &device, "-DOFFSET=2", notify, NULL));
    return program;
}

static cl_int run(cl_program program) {
    cl_kernel kernel = clCreateKernel(program, "set", NULL);
    cl_int value = 40;
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, sizeof value, &value));
    OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static void leaks(void) {
    cl_kernel kernel = clCreateKernel(built(NULL), "set", NULL);
    size_t before = 0;
    for (int i = -1000; i < 1000000; i++) {
        if (i == 0) before = mallinfo2().uordblks;
        cl_event event = clCreateUserEvent(context, NULL);
        OK(clSetUserEventStatus(event, CL_COMPLETE));
        OK(clReleaseEvent(event));
        OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    }
    REQUIRE(mallinfo2().uordblks <= before);
}

static void equal_handles(void) {
    cl_device_id found[3];
    OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &found[0], NULL));
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &found[1], NULL));
    OK(clGetProgramInfo(built(NULL), CL_PROGRAM_DEVICES, sizeof device, &found[2], NULL));
    for (int i = 0; i < 3; i++) REQUIRE(found[i] == (cl_device_id)0xffffffff);
}

static void sub_devices(void) {
    cl_device_id parts[1], parent;
    OK(clCreateSubDevices(device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}, 1, parts, NULL));
    OK(clGetDeviceInfo(parts[0], CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL));
    REQUIRE(parent == device && parts[0] != device);
    OK(clReleaseContext(clCreateContext(NULL, 1, parts, NULL, NULL, NULL)));
    OK(clReleaseDevice(parts[0]));
}

static void on_event(cl_event event, cl_int status, void *expected) {
    cl_context owner;
    callbacks += event == expected && !clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof owner, &owner, NULL) && owner == context;
}

static void on_build(cl_program program, void *unused) {
    cl_context owner;
    callbacks += !clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof owner, &owner, NULL) && owner == context;
}

static void on_destruction(cl_mem object, void *expected) { callbacks += object == expected; }
static void natively(void *arguments) { callbacks += *(int *)arguments; }

static void await(int count) {
    for (int i = 0; i < 5000 && callbacks < count; i++) usleep(1000);
    REQUIRE(callbacks == count);
}

static void callback_handles(void) {
    cl_event event;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, on_event, event));
    OK(clWaitForEvents(1, &event));
    built(on_build);
    OK(clSetMemObjectDestructorCallback(buffer, on_destruction, buffer));
    OK(clReleaseMemObject(buffer));
    await(3);
}

static void cached_binaries(void) {
    cl_program program = built(NULL);
    char options[256];
    size_t size;
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL));
    REQUIRE(!strcmp(options, "-DOFFSET=2"));
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    REQUIRE(run(program) == 42);
}

static void compile_options(void) {
    cl_program program = from_source(source);
    OK(clCompileProgram(program, 1, &device, "-DOFFSET=5", 0, NULL, NULL, NULL, NULL));
    REQUIRE(run(clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL, NULL)) == 45);
}

static void link_log(void) {
    cl_program program = from_source("int missing(void); kernel void k(global int *out) { *out = missing(); }");
    static char log[65536];
    cl_int status;
    OK(clCompileProgram(program, 1, &device, "", 0, NULL, NULL, NULL, NULL));
    program = clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL, &status);
    REQUIRE(status == CL_LINK_PROGRAM_FAILURE);
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    REQUIRE(strstr(log, "missing"));
}

static void null_device(void) {
    size_t size = 0;
    OK(clGetKernelWorkGroupInfo(clCreateKernel(built(NULL), "set", NULL), NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size, NULL));
    REQUIRE(size > 0);
}

static void later_calls(void) {
    cl_int status;
    cl_ulong time;
    cl_command_queue_properties flags;
    REQUIRE(!clCreatePipe(context, 0, 4, 4, NULL, &status) && status == CL_INVALID_OPERATION);
    REQUIRE(clGetHostTimer(device, &time) == CL_INVALID_OPERATION && !clSVMAlloc(context, 0, 4, 0));
    queue = clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, NULL);
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    REQUIRE(flags == CL_QUEUE_PROFILING_ENABLE && run(built(NULL)) == 42);
}

static void native_kernels(void) {
    OK(clEnqueueNativeKernel(queue, natively, &(int){7}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
    await(7);
}

static void apple_functions(void) {
    clSetMemObjectDestructorCallback_type set = clGetExtensionFunctionAddress("clSetMemObjectDestructorAPPLE");
    REQUIRE(set && set == clGetExtensionFunctionAddressForPlatform(NULL, "clSetMemObjectDestructorAPPLE"));
    OK(set(buffer, on_destruction, buffer));
    OK(clReleaseMemObject(buffer));
    await(1);
}

static void objects_from_elsewhere(void) {
    Dl_info framework;
    REQUIRE(dladdr(clGetExtensionFunctionAddress("clSetMemObjectDestructorAPPLE"), &framework));
    cl_context (*get_context)(void) = dlsym(dlopen(framework.dli_fname, RTLD_LAZY), "gcl_get_context");
    OK(clReleaseContext(get_context()));
}

static void gl_sharing(void) {
    OK(clReleaseContext(clCreateContext((cl_context_properties[]){0x10000000, 1, 0}, 0, NULL, NULL, NULL, NULL)));
}

#define CHECK(name) if (!strcmp(arguments[1], #name)) name(), puts("passed")

int main(int count, char **arguments) {
    print_loader(RTLD_DEFAULT);
    OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);
    REQUIRE(queue && buffer);
    CHECK(leaks);
    CHECK(equal_handles);
    CHECK(sub_devices);
    CHECK(callback_handles);
    CHECK(cached_binaries);
    CHECK(compile_options);
    CHECK(link_log);
    CHECK(null_device);
    CHECK(later_calls);
    CHECK(native_kernels);
    CHECK(apple_functions);
    CHECK(objects_from_elsewhere);
    CHECK(gl_sharing);
}
