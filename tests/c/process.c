/* Calls the loader at awkward moments in a process's life. The first argument names the moment; a
 * second is the path of constructor.c's library. */
#include "api.h"
#include <malloc.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

enum { THREADS = 64 };
static const char *moment;
static void *loader;
static clGetPlatformIDs_type get_platforms;
static clGetPlatformInfo_type get_info;
static clFinish_type finish;
static pthread_barrier_t barrier;

static int is(const char *name) { return !strcmp(moment, name); }

static void open_loader(const char *path) {
    if (!(loader = dlopen(path, RTLD_NOW))) puts(dlerror()), exit(1);
    get_platforms = dlsym(loader, "clGetPlatformIDs");
    get_info = dlsym(loader, "clGetPlatformInfo");
    finish = dlsym(loader, "clFinish");
}

/* How many platforms answer a call on one of their objects. */
static int working_platforms(void) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    int working = 0;
    get_platforms(8, platforms, &count);
    for (cl_uint i = 0; i < count; i++) {
        struct control *control;
        working += !get_info(platforms[i], MOCK_CONTROL, sizeof control, &control, NULL) && finish(control->object) == control->id;
    }
    return working;
}

static void *race(void *unused) {
    pthread_barrier_wait(&barrier);
    return (void *)(intptr_t)working_platforms();
}

static void *call_for_ever(void *unused) {
    for (int expected = working_platforms();;)
        if (working_platforms() != expected) _exit(3);
}

static void *call_after_a_pause(void *unused) {
    pthread_barrier_wait(&barrier);
    if (is("constructor_first")) usleep(50000);
    return (void *)(intptr_t)working_platforms();
}

static void at_exit(void) {
    printf("atexit: %d\n", working_platforms());
    if (is("first_at_exit")) print_loader(loader);
}

static void linger(void) { usleep(50000); }

void in_constructor(void) {
    if (is("constructor_first")) pthread_barrier_wait(&barrier), usleep(200000);
    if (is("constructor_first") || is("thread_first")) printf("constructor: %d\n", working_platforms());
}

void in_destructor(void) {
    if (is("destructor")) printf("destructor: %d\n", working_platforms());
    linger();
}

static size_t memory_in_use(void) {
    size_t mappings = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = fgetc(maps)) != EOF;) mappings += c == '\n';
    fclose(maps);
    return mallinfo2().uordblks + 4096 * mappings;
}

int main(int count, char **arguments) {
    pthread_t threads[THREADS];
    void *result;
    moment = arguments[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (is("setuid")) printf("privileged: %lu\n", getauxval(AT_SECURE));
    open_loader(is("setuid") ? arguments[2] : "libOpenCL.so.1");

    if (is("race")) {
        int total = 0;
        pthread_barrier_init(&barrier, NULL, THREADS);
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, race, NULL);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &result), total += (intptr_t)result;
        printf("total: %d\n", total);
    } else if (is("constructor_first") || is("thread_first")) {
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_create(threads, NULL, call_after_a_pause, NULL);
        if (is("thread_first")) pthread_barrier_wait(&barrier), usleep(100000);
        if (!dlopen(arguments[2], RTLD_NOW)) return 1;
        pthread_join(threads[0], &result);
        printf("thread: %d\n", (int)(intptr_t)result);
    } else if (is("atexit") || is("first_at_exit")) {
        atexit(at_exit);
        if (is("first_at_exit")) return 0;
    } else if (is("destructor") || is("running_thread")) {
        if (!dlopen(arguments[2], RTLD_NOW)) return 1;
        if (is("running_thread")) atexit(linger), pthread_create(threads, NULL, call_for_ever, NULL);
    } else if (is("cycles")) {
        size_t before = 0;
        int total = 0;
        for (int cycle = 0; cycle < 200; cycle++) {
            total += working_platforms();
            dlclose(loader);
            open_loader("libOpenCL.so.1");
            if (cycle < 20) before = memory_in_use();
        }
        printf("total: %d, growth: %zd\n", total, memory_in_use() - before);
    } else if (is("two_loaders")) {
        void *first = loader;
        printf("first: %d\n", working_platforms());
        open_loader(arguments[2]);
        printf("second: %d\n", working_platforms());
        open_loader("libOpenCL.so.1");
        printf("first again: %d\n", loader == first ? working_platforms() : -1);
    } else if (is("older_loader")) {
        cl_platform_id platform;
        struct control *control;
        clGetKernelSuggestedLocalWorkSize_type newest = dlsym(loader, "clGetKernelSuggestedLocalWorkSize");
        if (!newest || get_platforms(1, &platform, NULL) || get_info(platform, MOCK_CONTROL, sizeof control, &control, NULL)) return 1;
        open_loader(arguments[2]);
        printf("older: %d\n", working_platforms());
        /* The first call only settles how the rest go. */
        for (int call = 0; call < 2; call++) printf("newest: %d\n", newest(control->object, NULL, 0, NULL, NULL, NULL));
        open_loader("libOpenCL.so.1");
    } else if (is("setuid")) {
        cl_platform_id platforms[16];
        cl_uint found = 0;
        char name[256];
        get_platforms(16, platforms, &found);
        for (cl_uint i = 0; i < found; i++)
            if (!get_info(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL)) puts(name);
    }
    print_loader(loader);
}
