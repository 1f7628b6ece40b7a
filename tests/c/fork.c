/* Lists the platforms, forks, and runs the example's kernel in the child, as Python's
 * multiprocessing does. */
#define main run_example
#include "../../examples/vector_add.c"
#undef main
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    cl_uint count = 0;
    int status;
    clGetPlatformIDs(0, NULL, &count);
    if (count < 2) return 3;
    if (!fork()) {
        alarm(60);
        return run_example();
    }
    wait(&status);
    return status != 0;
}
