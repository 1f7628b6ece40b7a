/* Programs that work, for a real driver or for timed_driver.c. */
#include "client.h"
#include <semaphore.h>
#include <sys/resource.h>

static cl_ulong number(cl_int status, const cl_ulong *value) { return status ? status : *value; }
#define ASK(function, object, name, type) ({ cl_ulong value = 0; (long)number(function(object, name, sizeof(type), &value, NULL), &value); })

static void release_all(cl_kernel kernel, cl_mem buffer) {
    clReleaseKernel(kernel), clReleaseMemObject(buffer), clReleaseProgram(program);
    clReleaseCommandQueue(queue), clReleaseContext(context);
}

/* Prints all that could give the trace away. Where a driver has threads of its own, they hold
 * references for a moment longer than the program waits, so the counts are for the mock only. */
static void observe(cl_command_queue on, cl_kernel kernel, int with_counts) {
    cl_ulong list[8] = {0};
    size_t size = 0;
    cl_event event;
    printf("properties %ld\n", ASK(clGetCommandQueueInfo, on, CL_QUEUE_PROPERTIES, cl_ulong));
    cl_int status = clGetCommandQueueInfo(on, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("list %d %zu %lu %lu %lu\n", status, size, list[0], list[1], list[2]);
    launch(on, kernel, 64, 0, NULL), launch(on, kernel, 64, 0, &event);
    if (with_counts) printf("event references %ld\n", ASK(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT, cl_uint));
    clFinish(on);
    if (with_counts) printf("event references %ld\n", ASK(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT, cl_uint));
    if (with_counts) printf("queue references %ld\n", ASK(clGetCommandQueueInfo, on, CL_QUEUE_REFERENCE_COUNT, cl_uint));
    clReleaseCommandQueue(on);
    printf("profiling %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *list, list, NULL));
    clReleaseEvent(event);
}

/* Prints the launches' total time by the program's own profiling, in nanoseconds. */
static void profile(cl_kernel kernel, size_t items) {
    enum { LAUNCHES = 50 };
    cl_command_queue own = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_event events[LAUNCHES];
    long total = 0;
    for (int i = 0; i < LAUNCHES; i++) launch(own, kernel, items, 0, &events[i]);
    clFinish(own);
    for (int i = 0; i < LAUNCHES; i++) {
        total += ASK(clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_END, cl_ulong);
        total -= ASK(clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_START, cl_ulong);
        clReleaseEvent(events[i]);
    }
    clReleaseCommandQueue(own);
    printf("%ld\n", total);
}

/* Never waits. Prints by how many KiB the process grew after the first thousands of launches. */
static void launch_many(cl_kernel kernel, long launches) {
    struct rusage usage[2];
    for (long i = 0; i < launches; i++) {
        cl_event event;
        launch(queue, kernel, 100, 0, i % 8 ? NULL : &event);
        if (i % 8 == 0) clReleaseEvent(event);
        if (i == 20000) getrusage(RUSAGE_SELF, &usage[0]);
    }
    clFinish(queue);
    getrusage(RUSAGE_SELF, &usage[1]);
    printf("%ld\n", usage[1].ru_maxrss - usage[0].ru_maxrss);
}

/* Asks about its own event, as a callback that measures time does. */
static void report(cl_event event, cl_int status, void *done) {
    cl_ulong end;
    printf("status %d, command %#lx, ", status, ASK(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE, cl_uint));
    printf("profiling %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    sem_post(done);
}

static void launch_with_callback(cl_kernel kernel) {
    static sem_t done;
    cl_event gate = clCreateUserEvent(context, NULL), event;
    sem_init(&done, 0, 0);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, NULL, 1, &gate, &event);
    printf("refused %d %d\n", clSetEventCallback(event, CL_COMPLETE, NULL, NULL), clSetEventCallback(event, 77, report, &done));
    clSetEventCallback(event, CL_COMPLETE, report, &done);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    sem_wait(&done);
    clReleaseEvent(event), clReleaseEvent(gate);
}

int main(int count, char **arguments) {
    enum { SIZE = 4 << 20 };
    static float data[SIZE / sizeof(float)];
    begin(arguments);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, SIZE, NULL, NULL);
    cl_kernel kernel = scale(buffer, 100);

    if (IS("round-trip")) {
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, data, 0, NULL, NULL);
        for (int i = 1; i <= 40; i++) launch(queue, kernel, 1024 * i, 0, NULL);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE / 4, data, 0, NULL, NULL);
        clFlush(NULL), clFlush(NULL);
        clCreateBuffer(context, CL_MEM_READ_WRITE, 1024, NULL, NULL);
        clRetainMemObject(buffer);
    }
    if (IS("unfinished")) launch(queue, kernel, 64, 0, NULL);
    if (IS("observe") || IS("observe-counts"))
        for (cl_ulong flags = 0; flags <= CL_QUEUE_PROFILING_ENABLE; flags += CL_QUEUE_PROFILING_ENABLE) {
            observe(clCreateCommandQueue(context, device, flags, NULL), kernel, IS("observe-counts"));
            const cl_queue_properties *lists[] = {NULL, (cl_queue_properties[]){0}, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, flags, 0}};
            for (int i = 0; i < 3; i++) observe(clCreateCommandQueueWithProperties(context, device, lists[i], NULL), kernel, IS("observe-counts"));
        }
    if (IS("callback")) launch_with_callback(kernel);
    if (IS("leak")) {
        for (int i = 0; i < 100000; i++) {
            cl_event event;
            launch(queue, kernel, 64, 0, &event);
            if (i % 4) clReleaseEvent(event);
        }
    }
    if (IS("profile")) profile(kernel, atol(arguments[2]));
    if (IS("many")) launch_many(kernel, atol(arguments[2]));
    if (IS("out-of-order")) {
        /* The first launch is held back while the others overtake it. */
        cl_command_queue any = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
        cl_event gate = clCreateUserEvent(context, NULL), events[100];
        clEnqueueNDRangeKernel(any, kernel, 1, NULL, &(size_t){64}, NULL, 1, &gate, NULL);
        cl_kernel other = fixed();
        for (int i = 0; i < 100; i++) launch(any, other, 4096, 8, &events[i]);
        clWaitForEvents(100, events);
    }
    release_all(kernel, buffer);
}
