/* A program's entry point, which would come from the NDK. The linker runs the constructors. */
int main(int, char **);
void __libc_init(void *stack, void (*on_exit)(void), int (*main)(int, char **), void *lists);

__attribute__((used)) static void start(void *stack) {
    static void *no_lists[3];
    __libc_init(stack, 0, main, no_lists);
}

__asm__(".text\n.globl _start\n.type _start, %function\n_start:\n"
#if defined __x86_64__
        "mov %rsp, %rdi\ncall start"
#elif defined __aarch64__
        "mov x0, sp\nb start"
#else
        "mov r0, sp\nb start"
#endif
);
