/* What every Android library and program gets from the NDK's start files, for builds without the NDK.
 * It is compiled twice, with PROGRAM defined for programs. */
#pragma GCC visibility push(hidden)
#define IMPORTED __attribute__((visibility("default")))

/* Android's C library leaves atexit and pthread_atfork to each file that uses them. */
IMPORTED int __cxa_atexit(void (*)(void *), void *, void *);
IMPORTED int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
void *__dso_handle = &__dso_handle;

static void run(void *handler) { ((void (*)(void))handler)(); }

int atexit(void (*handler)(void)) { return __cxa_atexit(run, handler, &__dso_handle); }

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    return __register_atfork(prepare, parent, child, &__dso_handle);
}

/* Tells tools the API level. */
__attribute__((used, section(".note.android.ident"), aligned(4))) static const struct {
    int name_size, description_size, kind;
    char name[8];
    int level;
} identity = {8, 4, 1, "Android", __ANDROID_MIN_SDK_VERSION__};

#ifdef PROGRAM
IMPORTED int main(int, char **, char **);
IMPORTED void __libc_init(void *stack, void *unused, int (*main)(int, char **, char **), void *lists);
extern void (*__fini_array_start[])(void), (*__fini_array_end[])(void);

static void run_destructors(void) {
    for (void (**next)(void) = __fini_array_end; next > __fini_array_start;) (*--next)();
}

__attribute__((used)) static void start(void *stack) {
    /* The dynamic linker has run the constructors, so the C library is given no lists to run. */
    static void *lists[8];
    atexit(run_destructors);
    __libc_init(stack, 0, main, lists);
}

/* The kernel leaves the arguments and the environment at the top of the stack. */
__asm__(".text\n.globl _start\n.type _start, %function\n_start:\n"
#if defined __aarch64__
        "mov x29, #0\n mov x30, #0\n mov x0, sp\n b start\n"
#elif defined __arm__
        "mov fp, #0\n mov lr, #0\n mov r0, sp\n b start\n"
#elif defined __x86_64__
        "xor %ebp, %ebp\n mov %rsp, %rdi\n and $-16, %rsp\n call start\n"
#endif
);
#endif
