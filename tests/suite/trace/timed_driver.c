/* A driver with real objects and reference counts, and a device whose times are known in advance.
 *
 * A kernel takes 1 ns for each work item, and a transfer 1 ns for each byte. A command is complete
 * once the program has waited, or once 100 later commands are in its queue. A native kernel runs at
 * once on the caller's thread, which lets a test do anything from inside a call.
 * Each queue must be used by one thread at a time. With -DNO_PROFILING, no queue can profile. */
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { IN_FLIGHT = 100 };

static cl_icd_dispatch table;
struct object {
    cl_icd_dispatch *table;
    atomic_uint references;
    struct object *queue;                    /* of an event */
    cl_ulong number, start, end;             /* of an event */
    cl_ulong properties, issued, done, time; /* of a queue */
    char name[32];                           /* of a kernel */
};
static struct object platform = {&table}, device = {&table};

static cl_int answer(const void *data, size_t length, size_t size, void *value, size_t *size_ret) {
    if (value && size < length) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, length);
    if (size_ret) *size_ret = length;
    return CL_SUCCESS;
}
#define QUERY cl_uint name, size_t size, void *value, size_t *size_ret
#define ANSWER(type, result) answer(&(type){result}, sizeof(type), size, value, size_ret)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, size, value, size_ret)

static struct object *create(cl_int *status) {
    struct object *object = malloc(sizeof *object);
    *object = (struct object){&table, 1};
    if (status) *status = CL_SUCCESS;
    return object;
}

static cl_int retain(struct object *object) {
    object->references++;
    return CL_SUCCESS;
}

static cl_int release(struct object *object) {
    if (--object->references) return CL_SUCCESS;
    if (object->queue) release(object->queue);
    return free(object), CL_SUCCESS;
}

static cl_int list(struct object *object, void **objects, cl_uint *count) {
    if (objects) *objects = object;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, void **objects, cl_uint *count) { return list(&platform, objects, count); }
static cl_int list_devices(void *of, cl_device_type type, cl_uint room, void **objects, cl_uint *count) { return list(&device, objects, count); }

static cl_int platform_info(void *platform, QUERY) {
    return ANSWER_TEXT(name == CL_PLATFORM_VERSION ? "OpenCL 1.2 timed" : name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "TIMED");
}

static cl_int device_info(void *device, QUERY) {
    if (name == CL_DEVICE_TYPE) return ANSWER(cl_device_type, CL_DEVICE_TYPE_CPU);
    if (name == CL_DEVICE_PLATFORM) return ANSWER(void *, &platform);
    return name == CL_DEVICE_NAME ? ANSWER_TEXT("timed \"device\"") : platform_info(&platform, name == CL_DEVICE_VERSION ? CL_PLATFORM_VERSION : 0, size, value, size_ret);
}

static void *create_context(void *properties, cl_uint count, void *devices, void *notify, void *data, cl_int *status) { return create(status); }
static void *create_buffer(void *context, cl_mem_flags flags, size_t size, void *host, cl_int *status) { return create(status); }
static void *create_program(void *context, cl_uint count, void *strings, void *lengths, cl_int *status) { return create(status); }

static void *create_queue(void *context, void *device, cl_command_queue_properties properties, cl_int *status) {
#ifdef NO_PROFILING
    if (properties & CL_QUEUE_PROFILING_ENABLE) return *status = CL_INVALID_QUEUE_PROPERTIES, NULL;
#endif
    struct object *queue = create(status);
    queue->properties = properties;
    return queue;
}

static void *create_queue_with_list(void *context, void *device, cl_ulong *list, cl_int *status) {
    return create_queue(context, device, list && list[0] == CL_QUEUE_PROPERTIES ? list[1] : 0, status);
}

static void *create_kernel(void *program, const char *name, cl_int *status) {
    struct object *kernel = create(status);
    strncpy(kernel->name, name, sizeof kernel->name - 1);
    return kernel;
}

static cl_int queue_info(struct object *queue, QUERY) {
    if (name == CL_QUEUE_DEVICE) return ANSWER(void *, &device);
    if (name == CL_QUEUE_REFERENCE_COUNT) return ANSWER(cl_uint, queue->references);
    return name == CL_QUEUE_PROPERTIES ? ANSWER(cl_ulong, queue->properties) : CL_INVALID_VALUE;
}

static cl_int kernel_info(struct object *kernel, QUERY) {
    if (name == CL_KERNEL_NUM_ARGS) return ANSWER(cl_uint, 1);
    return name == CL_KERNEL_FUNCTION_NAME ? ANSWER_TEXT(kernel->name) : CL_INVALID_VALUE;
}

static cl_int finish(struct object *queue) { return queue->done = queue->issued, CL_SUCCESS; }

static cl_int enqueue(struct object *queue, cl_ulong nanoseconds, struct object **event) {
    queue->time += nanoseconds;
    if (++queue->issued > queue->done + IN_FLIGHT) queue->done++;
    if (!event) return CL_SUCCESS;
    struct object *made = *event = create(NULL);
    made->queue = queue, made->number = queue->issued, made->start = queue->time - nanoseconds, made->end = queue->time;
    return retain(queue);
}

static cl_int launch(void *queue, void *kernel, cl_uint dimensions, void *offset, size_t *global, void *local, cl_uint waits, void *events, void *event) {
    return enqueue(queue, *global, event);
}

static cl_int transfer(void *queue, void *buffer, cl_bool blocks, size_t offset, size_t size, void *host, cl_uint waits, void *events, void *event) {
    enqueue(queue, size, event);
    return blocks ? finish(queue) : CL_SUCCESS;
}

static cl_int run_native(void *queue, void (*function)(void *), void *data, size_t size, cl_uint count, void *buffers, void *places, cl_uint waits, void *events, void *event) {
    function(data);
    return enqueue(queue, 1, event);
}

static cl_int wait_for_events(cl_uint count, struct object **events) { return finish(events[0]->queue); }

static cl_int event_info(struct object *event, QUERY) {
    if (name == CL_EVENT_COMMAND_QUEUE) return ANSWER(void *, event->queue);
    if (name == CL_EVENT_REFERENCE_COUNT) return ANSWER(cl_uint, event->references);
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS) return CL_INVALID_VALUE;
    return ANSWER(cl_int, event->number <= event->queue->done ? CL_COMPLETE : CL_QUEUED);
}

static cl_int profiling_info(struct object *event, QUERY) {
    if (!(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) || event->number > event->queue->done) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, name == CL_PROFILING_COMMAND_END ? event->end : event->start);
}

static cl_int succeed(void) { return CL_SUCCESS; }
static cl_int decline(void) { return CL_INVALID_VALUE; }
static void *find_nothing(void) { return NULL; }

void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clGetPlatformInfo")) return platform_info;
    return strcmp(name, "clIcdGetPlatformIDsKHR") ? NULL : list_platforms;
}

static cl_icd_dispatch table = {
#define SLOT(name, function) .name = (void *)function
#define COUNTED(type) SLOT(clRetain##type, retain), SLOT(clRelease##type, release)
    COUNTED(Context), COUNTED(CommandQueue), COUNTED(MemObject), COUNTED(Program), COUNTED(Kernel), COUNTED(Event),
    SLOT(clGetPlatformInfo, platform_info), SLOT(clGetDeviceIDs, list_devices), SLOT(clGetDeviceInfo, device_info),
    SLOT(clCreateContext, create_context), SLOT(clCreateCommandQueue, create_queue), SLOT(clCreateBuffer, create_buffer),
    SLOT(clCreateCommandQueueWithProperties, create_queue_with_list),
    SLOT(clCreateProgramWithSource, create_program), SLOT(clBuildProgram, succeed), SLOT(clCreateKernel, create_kernel),
    SLOT(clGetCommandQueueInfo, queue_info), SLOT(clGetKernelInfo, kernel_info), SLOT(clSetKernelArg, succeed),
    SLOT(clEnqueueNDRangeKernel, launch), SLOT(clEnqueueReadBuffer, transfer), SLOT(clEnqueueWriteBuffer, transfer),
    SLOT(clEnqueueNativeKernel, run_native), SLOT(clFlush, succeed), SLOT(clFinish, finish),
    SLOT(clWaitForEvents, wait_for_events), SLOT(clGetEventInfo, event_info), SLOT(clGetEventProfilingInfo, profiling_info),
    SLOT(clGetContextInfo, decline), SLOT(clGetMemObjectInfo, decline), SLOT(clGetProgramInfo, decline),
    SLOT(clGetKernelWorkGroupInfo, decline), SLOT(clGetExtensionFunctionAddressForPlatform, find_nothing),
};
