/* Calls every export of a loader on an idle driver's objects, and the driver's function directly.
 *
 *   calls LOADER DRIVER count             under callgrind: one dump for each loop
 *   calls LOADER DRIVER THREADS REPEATS   prints "name nanoseconds-added" for each export
 *
 * If EARLIER_DRIVER names another driver, each function is first called on that one's object. */
#include "api.h"
#include "clock.h"
#include <pthread.h>
#include <valgrind/callgrind.h>

enum { COUNTED_REPEATS = 100, ROUNDS = 15, MAX_THREADS = 1024 };

/* A loop for each side, since a processor predicts a call's first target better than its second. */
#define A(index, type, name) FROM_WORD(type, words[index])
#define LOOP(side, name, arguments)                                                  \
    static void side##name(void *function, const uint64_t *words, long count) {      \
        while (count--) ((name##_type)function) arguments;                           \
    }
#define X(name, result, kind, parameters, arguments) LOOP(loader_, name, arguments) LOOP(driver_, name, arguments)
EACH_FUNCTION(X)
#undef X
#define X(name, ...) {loader_##name, driver_##name},
static void (*const repeat[][2])(void *, const uint64_t *, long) = {EACH_FUNCTION(X)};

static struct job {
    int slot;
    void *functions[2]; /* the loader's, then the driver's */
    uint64_t words[MAX_ARGUMENTS];
    long repeats;
} job;
static pthread_barrier_t barrier;

/* The best round of each, since noise only ever adds. */
static void *time_both(void *added) {
    double best[2] = {1e18, 1e18};
    for (int round = 0; round < 2 * ROUNDS; round++) {
        pthread_barrier_wait(&barrier);
        double start = nanoseconds_now();
        repeat[job.slot][round % 2](job.functions[round % 2], job.words, job.repeats);
        double took = nanoseconds_now() - start;
        if (took < best[round % 2]) best[round % 2] = took;
    }
    *(double *)added = (best[0] - best[1]) / job.repeats;
    return NULL;
}

static double nanoseconds(int thread_count) {
    static pthread_t threads[MAX_THREADS];
    static double added[MAX_THREADS];
    double sum = 0;
    pthread_barrier_init(&barrier, NULL, thread_count);
    for (int i = 0; i < thread_count; i++) pthread_create(&threads[i], NULL, time_both, &added[i]);
    for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL), sum += added[i];
    return sum / thread_count;
}

int main(int count, char **arguments) {
    void *loader = dlopen(arguments[1], RTLD_NOW), *driver = dlopen(arguments[2], RTLD_NOW);
    void *platform = *(void **)dlsym(driver, "idle_platform"), *device = *(void **)dlsym(driver, "idle_device");
    void *(*idle_slot)(int) = dlsym(driver, "idle_slot");
    void *earlier = getenv("EARLIER_DRIVER") ? dlopen(getenv("EARLIER_DRIVER"), RTLD_NOW) : NULL;
    cl_platform_id platforms[16];
    cl_uint found = 0, scratch[2];
    ((clGetPlatformIDs_type)dlsym(loader, "clGetPlatformIDs"))(16, platforms, &found);
    while (found && platforms[found - 1] != platform) found--;
    if (!found) return 1;
    print_loader(loader);

    for (int slot = 0; slot < SLOTS; slot++) {
        const struct facts *function = &facts[slot];
        job = (struct job){slot, {dlsym(loader, function->name), idle_slot(slot)}};
        if (!job.functions[0]) continue;
        void *handle = !strcmp(function->routing, "Platform") ? platform : !strcmp(function->routing, "Device") ? device : dlsym(driver, "idle_object");
        cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, 0};
        if (function->key >= 0) job.words[function->key] = function->key_is_list ? (uintptr_t)&handle : (uintptr_t)handle;
        if (function->key_is_list) job.words[function->key - 1] = 1;
        if (slot == SLOT_clGetPlatformIDs) job.words[2] = (uintptr_t)scratch;
        if (slot == SLOT_clGetDeviceIDs) job.words[1] = CL_DEVICE_TYPE_ALL, job.words[4] = (uintptr_t)scratch;
        if (slot == SLOT_clCreateContextFromType || slot == SLOT_clGetGLContextInfoKHR) job.words[0] = (uintptr_t)properties;
        if (slot == SLOT_clCreateContextFromType) job.words[1] = CL_DEVICE_TYPE_ALL;
        if (slot == SLOT_clGetExtensionFunctionAddress) job.words[0] = (uintptr_t) "clNothingIDLE";
        if (slot == SLOT_clGetExtensionFunctionAddressForPlatform) job.words[0] = (uintptr_t)platform, job.words[1] = (uintptr_t) "clNothingIDLE";

        if (earlier && function->key == 0 && !function->key_is_list) {
            uint64_t words[MAX_ARGUMENTS];
            memcpy(words, job.words, sizeof words);
            words[0] = (uintptr_t)dlsym(earlier, "idle_object");
            repeat[slot][0](job.functions[0], words, 1);
        }
        repeat[slot][0](job.functions[0], job.words, 1);
        for (int side = 0; side < 2 && count == 4; side++) {
            CALLGRIND_ZERO_STATS;
            repeat[slot][side](job.functions[side], job.words, COUNTED_REPEATS);
            CALLGRIND_DUMP_STATS_AT(function->name);
        }
        if (count == 5) job.repeats = atol(arguments[4]), printf("%s %f\n", function->name, nanoseconds(atoi(arguments[3])));
    }
}
