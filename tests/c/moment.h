/* For the clients that open the loader and call it at an awkward moment, which an argument names. */
#include "api.h"
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *moment;
static void *loader;
static clGetPlatformIDs_type get_platforms;
static clGetPlatformInfo_type get_info;
static clFinish_type finish;

static inline int is(const char *name) { return !strcmp(moment, name); }

static inline void open_loader(const char *path) {
    if (!(loader = dlopen(path, RTLD_NOW))) puts(dlerror()), exit(1);
    get_platforms = dlsym(loader, "clGetPlatformIDs");
    get_info = dlsym(loader, "clGetPlatformInfo");
    finish = dlsym(loader, "clFinish");
}

/* How many platforms answer a call on one of their objects. */
static inline int working_platforms(void) {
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

static inline int thread_id(void) { return syscall(SYS_gettid); }

/* Returns once the thread has put its id there, and has then blocked or ended. */
static inline void wait_until_blocked(atomic_int *id) {
    for (char state = 'R'; state != 'S'; sched_yield()) {
        char path[64];
        if (!*id) continue;
        sprintf(path, "/proc/self/task/%d/stat", *id);
        FILE *file = fopen(path, "r");
        if (!file || fscanf(file, "%*d (%*[^)]) %c", &state) != 1) state = 'S';
        if (file) fclose(file);
    }
}
