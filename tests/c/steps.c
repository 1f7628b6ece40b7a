/* Counts the instructions that calls execute inside the loader, by having x86-64 trap after each.
 * The arguments are indices of platforms. Each function is called on each of them many times, in
 * that order. Then for each platform a line gives the longest call, and any that was no tail jump. */
#include "api.h"
#include <signal.h>
#include <ucontext.h>

static void *loader_base;
static int steps, entries, was_inside;

static void on_step(int signal, siginfo_t *info, void *context) {
    struct dl_find_object found;
    void *next = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    int is_inside = !_dl_find_object(next, &found) && found.dlfo_map_start == loader_base;
    steps += is_inside, entries += is_inside && !was_inside, was_inside = is_inside;
}

/* The stack pointer first moves past the red zone, where the compiler may keep variables. */
#define SET_FLAGS(change) __asm__ volatile("sub $128, %%rsp; pushf; " change ", (%%rsp); popf; add $128, %%rsp" ::: "memory", "cc")

static void call(int slot, void *function, struct control *control, int is_counted) {
    const char *kind = facts[slot].routing;
    void *a[MAX_ARGUMENTS] = {!strcmp(kind, "Platform") ? control->platform : !strcmp(kind, "Device") ? control->device : control->object};
    void (*any)(void *, ...) = function;
    control->is_recording = 1, steps = entries = 0;
    if (is_counted) SET_FLAGS("orq $0x100");
    any(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
    SET_FLAGS("andq $~0x100");
    control->is_recording = 0;
}

int main(int count, char **arguments) {
    cl_platform_id platforms[8];
    struct control *controls[8];
    Dl_info loader;
    dladdr(dlsym(RTLD_DEFAULT, "clFinish"), &loader);
    loader_base = loader.dli_fbase;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    clGetPlatformIDs(8, platforms, NULL);
    for (int i = 1; i < count; i++) clGetPlatformInfo(platforms[atoi(arguments[i])], MOCK_CONTROL, sizeof *controls, &controls[i], NULL);

    for (int is_counted = 0; is_counted < 2; is_counted++)
        for (int i = 1; i < count; i++) {
            int most = 0;
            for (int slot = 0; slot < SLOTS; slot++) {
                if (!facts[slot].version || facts[slot].key != 0) continue;
                void *function = dlsym(RTLD_DEFAULT, facts[slot].name);
                for (int round = 0; round < (is_counted ? 1 : 300); round++) call(slot, function, controls[i], is_counted);
                if (is_counted && entries != 1) printf("%s is no tail jump; ", facts[slot].name);
                if (steps > most) most = steps;
            }
            if (is_counted) printf("%d\n", most);
        }
    print_loader(RTLD_DEFAULT);
}
