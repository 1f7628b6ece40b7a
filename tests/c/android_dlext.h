/* The part of Android's <android/dlext.h> that opens a library in a linker namespace. */
#include <stddef.h>
#include <stdint.h>

enum { USE_NAMESPACE = 0x200 };

struct dlextinfo {
    uint64_t flags;
    void *address;
    size_t size;
    int relro_fd, library_fd;
    int64_t offset;
    void *namespace;
};

void *android_dlopen_ext(const char *path, int flags, const struct dlextinfo *options);
