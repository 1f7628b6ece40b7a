/* On the runner, glibc does the allocating, so a test can ask it how much memory is in use. */
#include <stddef.h>

struct mallinfo2 {
    size_t before[7], uordblks, after[2];
};
struct mallinfo2 mallinfo2(void);
