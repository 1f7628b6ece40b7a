/* Makes the first call in a process or on a thread that is in an awkward state, which the first
 * argument names. The second is the loader's path. The third is for the moments that need one more. */
#include "moment.h"
#include <errno.h>
#include <fcntl.h>
#include <libintl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <locale.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* From catching.cpp, where that is linked in. */
void throw_exception(void) __attribute__((weak));
int catches(int (*function)(void)) __attribute__((weak));

static sem_t is_in_driver, may_go_on;
static atomic_int has_met, is_done;

void in_driver(void) {
    if (has_met++) return;
    if (is("exception")) throw_exception();
    sem_post(&is_in_driver);
    sem_wait(&may_go_on);
}

static void *call(void *unused) { return (void *)(intptr_t)working_platforms(); }

static void *call_with_a_cancellation_pending(void *result) {
    pthread_cancel(pthread_self());
    *(int *)result = working_platforms();
    pthread_testcancel();
    return NULL;
}

static void *call_first(void *unused) {
    void *result = call(NULL);
    atomic_store_explicit(&is_done, 1, memory_order_relaxed);
    return result;
}

/* Only the loader can order this thread after the one that started it. */
static void *call_later(void *unused) {
    while (!atomic_load_explicit(&is_done, memory_order_relaxed)) sched_yield();
    return call(NULL);
}

static pthread_t spawn(void *(*function)(void *), void *argument, size_t stack) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if ((stack && pthread_attr_setstacksize(&attributes, stack)) || pthread_create(&thread, &attributes, function, argument)) abort();
    return thread;
}

static int join(pthread_t thread) {
    void *result;
    pthread_join(thread, &result);
    return result == PTHREAD_CANCELED ? -1 : (intptr_t)result;
}

static void die_on_pipes(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_pipe2, 0, 1),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules})) abort();
}

/* Gives the last descriptor that it took. */
static int use_up_descriptors(void) {
    int last = -1;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    for (int next; (next = dup(STDERR_FILENO)) >= 0;) last = next;
    return last;
}

static void print_report(void) {
    static char text[1 << 16];
    clGetExtensionFunctionAddress_type look_up = dlsym(loader, "clGetExtensionFunctionAddress");
    ((cl_int(*)(size_t, char *, size_t *))look_up("clmuxGetReport"))(sizeof text, text, NULL);
    printf("%s", text);
}

int main(int count, char **arguments) {
    int result = 0;
    moment = arguments[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    sem_init(&is_in_driver, 0, 0), sem_init(&may_go_on, 0, 0);
    open_loader(arguments[2]);

    if (is("small_stack")) {
        printf("thread: %d\n", join(spawn(call, NULL, 16384 > PTHREAD_STACK_MIN ? 16384 : PTHREAD_STACK_MIN)));
    } else if (is("no_descriptor")) {
        use_up_descriptors();
    } else if (is("no_descriptor_later")) {
        cl_platform_id platform;
        clGetKernelSuggestedLocalWorkSize_type newest = dlsym(loader, "clGetKernelSuggestedLocalWorkSize");
        get_platforms(1, &platform, NULL), use_up_descriptors();
        printf("newest: %d\n", newest((cl_command_queue)platform, NULL, 0, NULL, NULL, NULL));
    } else if (is("one_descriptor")) {
        close(use_up_descriptors());
    } else if (is("no_output")) {
        int output = dup(STDOUT_FILENO);
        close(STDOUT_FILENO);
        working_platforms();
        result = fcntl(STDOUT_FILENO, F_GETFD);
        dup2(output, STDOUT_FILENO);
        printf("still closed: %d\n", result < 0);
    } else if (is("no_pipes")) {
        die_on_pipes();
    } else if (is("fork")) {
        pthread_t thread = spawn(call, NULL, 0);
        sem_wait(&is_in_driver);
        if (!fork()) printf("child: %d\n", working_platforms()), _exit(0);
        wait(NULL), sem_post(&may_go_on);
        printf("thread: %d\n", join(thread));
    } else if (is("cancel")) {
        pthread_t thread = spawn(call, NULL, 0);
        sem_wait(&is_in_driver), pthread_cancel(thread);
        printf("thread: %d\n", join(thread));
    } else if (is("cancel_pending")) {
        int end = join(spawn(call_with_a_cancellation_pending, &result, 0));
        printf("thread: %d, then %d\n", result, end);
    } else if (is("exception")) {
        printf("caught: %d\n", catches(working_platforms));
        if (count > 3) printf("thread: %d\n", join(spawn(call, NULL, 0)));
    } else if (is("threads")) {
        pthread_t threads[] = {spawn(call_first, NULL, 0), spawn(call_first, NULL, 0), spawn(call_later, NULL, 0)};
        for (int i = 0; i < 3; i++) result += join(threads[i]);
        printf("threads: %d\n", result);
    } else if (is("locale")) {
        setlocale(LC_ALL, ""), bindtextdomain("libc", arguments[3]);
        print_report();
        printf("left over: %s\n", dlerror() ? "an error" : "nothing");
        dlopen("libgone.so", RTLD_NOW), puts(dlerror());
    } else if (!is("plain")) {
        abort();
    }
    printf("%d\n", working_platforms());
    print_loader(loader);
}
