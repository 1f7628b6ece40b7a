/* Does from inside a traced call what a process may do at any time. It runs on timed_driver.c. */
#include "client.h"
#include <atomic>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_kernel kernel;
static std::atomic<bool> is_over;
static std::atomic<int> rounds;

static void inside(void (*function)(void *)) { clEnqueueNativeKernel(queue, function, NULL, 0, 0, NULL, NULL, 0, NULL, NULL); }

/* One of each kind of call: one that creates, enqueues, waits, fails and releases. */
static void *work(void *) {
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel own_kernel = scale(NULL, 1);
    cl_event event;
    launch(own, own_kernel, 64, 0, &event);
    clWaitForEvents(1, &event), clFlush(NULL);
    clReleaseEvent(event), clReleaseKernel(own_kernel), clReleaseCommandQueue(own);
    rounds++;
    return NULL;
}

static void *keep_working(void *) {
    while (!is_over) work(NULL);
    return NULL;
}

static void *work_100_times(void *) {
    for (int i = 0; i < 100; i++) work(NULL);
    return NULL;
}

/* The cancellation is pending all through the first calls, and must act only in the driver. */
static void *be_cancelled(void *) {
    pthread_cancel(pthread_self());
    work(NULL);
    inside([](void *) { pthread_testcancel(); });
    return NULL;
}

static pthread_t spawn(void *(*function)(void *), size_t stack = 1 << 20) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, stack) || pthread_create(&thread, &attributes, function, NULL)) abort();
    pthread_attr_destroy(&attributes);
    return thread;
}

static void fork_a_worker(void (*end)(int)) {
    int status;
    if (!fork()) work(NULL), end(0);
    if (wait(&status) < 0 || status) abort();
}

int main(int count, char **arguments) {
    begin(arguments);
    kernel = scale(NULL, 1);
    launch(queue, kernel, 1000, 0, NULL), clFinish(queue);

    if (IS("fork-in-calls")) {
        pthread_t thread = spawn(keep_working);
        while (!rounds) sched_yield();
        for (int i = 0; i < 100; i++) fork_a_worker(_exit);
        is_over = true, pthread_join(thread, NULL);
    }
    if (IS("fork")) fork_a_worker(exit);
    if (IS("cancel")) {
        void *result;
        pthread_join(spawn(be_cancelled), &result);
        if (result != PTHREAD_CANCELED || rounds != 1) abort();
    }
    if (IS("throw")) try {
        inside([](void *) { throw 1; });
        abort();
    } catch (int) {
    }
    if (IS("threads")) {
        pthread_t threads[4];
        for (auto &thread : threads) thread = spawn(work_100_times);
        for (auto thread : threads) pthread_join(thread, NULL);
    }
    if (IS("small-stack")) pthread_join(spawn(work, PTHREAD_STACK_MIN), NULL);
    if (IS("kill")) inside([](void *) { raise(SIGKILL); });
    work(NULL);
    puts("done");
}
