/* Calls the loader at awkward moments in a process's life. The first argument names the moment; a
 * second is the path of constructor.c's library. */
#include "moment.h"
#include <link.h>
#include <malloc.h>
#include <sys/auxv.h>
#include <sys/wait.h>

enum { THREADS = 64 };
static pthread_barrier_t barrier;
/* Each thread puts its id here just before its first call. The main thread's is first. */
static atomic_int callers[THREADS], has_met, calls_made;
static sem_t may_go;

static int call_as(intptr_t index) {
    callers[index] = thread_id();
    return working_platforms();
}

/* Keeps the thread that is starting the loader inside the driver until the others have run into it. */
void in_driver(void) {
    if (has_met++) return;
    sem_post(&may_go);
    for (int i = 0; i < (is("race") ? THREADS : 1); i++)
        if (callers[i] != thread_id()) wait_until_blocked(&callers[i]);
}

static void *race(void *index) {
    pthread_barrier_wait(&barrier);
    return (void *)(intptr_t)call_as((intptr_t)index);
}

static void *call_for_ever(void *unused) {
    for (int expected = working_platforms();; calls_made++)
        if (working_platforms() != expected) _exit(3);
}

static void *call_beside_the_constructor(void *unused) {
    if (is("constructor_first")) sem_wait(&may_go);
    return (void *)(intptr_t)call_as(1);
}

static void at_exit(void) {
    printf("atexit: %d\n", working_platforms());
    if (is("first_at_exit")) print_loader(loader);
}

/* Lets the running thread make some calls at this stage of exit. */
static void linger(void) {
    for (int before = calls_made; is("running_thread") && calls_made < before + 3;) sched_yield();
}

void in_constructor(void) {
    if (is("constructor_first")) sem_post(&may_go), wait_until_blocked(&callers[1]);
    if (is("constructor_first") || is("thread_first")) printf("constructor: %d\n", call_as(0));
}

void in_destructor(void) {
    if (is("destructor")) printf("destructor: %d\n", working_platforms());
    linger();
}

static int stay_in_linker(struct dl_phdr_info *info, size_t size, void *unused) {
    sem_post(&may_go), pthread_barrier_wait(&barrier);
    return 1;
}

static void *hold_linker_s_list(void *unused) { return dl_iterate_phdr(stay_in_linker, NULL), NULL; }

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
    sem_init(&may_go, 0, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (is("setuid")) printf("privileged: %lu\n", getauxval(AT_SECURE));
    open_loader(is("setuid") ? arguments[2] : "libOpenCL.so.1");

    if (is("race")) {
        int total = 0;
        pthread_barrier_init(&barrier, NULL, THREADS);
        for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, race, (void *)(intptr_t)i);
        for (int i = 0; i < THREADS; i++) pthread_join(threads[i], &result), total += (intptr_t)result;
        printf("total: %d\n", total);
    } else if (is("constructor_first") || is("thread_first")) {
        pthread_create(threads, NULL, call_beside_the_constructor, NULL);
        if (is("thread_first")) sem_wait(&may_go);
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
    } else if (is("endless_tables")) {
        /* Each object has a table of its own. They overlap, since only one slot is called. */
        enum { TABLES = 20000 };
        cl_platform_id platform;
        void **slots = calloc(TABLES + SLOTS, sizeof *slots);
        size_t before = 0;
        int total = get_platforms(1, &platform, NULL);
        for (int i = 0; i < TABLES + SLOTS; i++) slots[i] = (*(void ***)platform)[SLOT_clFinish];
        for (int i = 0; i < TABLES; i++) {
            if (i == TABLES / 2) before = memory_in_use();
            total += finish((cl_command_queue)(void *[2]){slots + i});
        }
        printf("total: %d, growth: %zd KiB\n", total, (ssize_t)(memory_in_use() - before) / 16384 * 16);
        free(slots);
    } else if (is("foreign_handle_after_fork")) {
        clGetExtensionFunctionAddress_type look_up = dlsym(dlopen(arguments[2], RTLD_NOW), "clGetExtensionFunctionAddress");
        cl_platform_id platform;
        ((clGetPlatformIDs_type)look_up("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_create(threads, NULL, hold_linker_s_list, NULL), sem_wait(&may_go);
        if (!fork()) printf("child: %d\n", finish((cl_command_queue)platform)), execlp("true", "true", NULL);
        wait(NULL), pthread_barrier_wait(&barrier), pthread_join(threads[0], NULL);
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
