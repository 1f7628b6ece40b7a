/* Counts the platforms on the smallest stack that a thread can have, with one free descriptor. */
#include "api.h"
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

static void *count_platforms(void *count) {
    clGetPlatformIDs(0, NULL, count);
    return NULL;
}

int main(void) {
    int lowest_free = open("/dev/null", O_RDONLY);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){lowest_free + 1, lowest_free + 1});

    cl_uint count = 0;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN)) return 1;
    if (pthread_create(&thread, &attributes, count_platforms, &count) || pthread_join(thread, NULL)) return 1;
    printf("%u\n", count);
    print_loader(RTLD_DEFAULT);
}
