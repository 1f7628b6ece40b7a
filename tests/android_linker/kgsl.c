/* Stands in for Adreno's kernel driver, whose interface is Linux's msm_kgsl.h. It is preloaded, and
 * answers enough for the real OpenCL driver to list an Adreno 619. It runs nothing. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum { KGSL = 9, GET_PROPERTY = 0x02, CREATE_CONTEXT = 0x13, ALLOCATE = 0x45, DESCRIBE = 0x47 };
enum { DEVICE_INFO = 1, SHADOW = 2, MMU = 6, INTERRUPT_WAITS = 7, VERSION = 8, GMEM_ADDRESS = 0x13, MICROCODE = 0x15,
       HIGHEST_BANK_BIT = 0x17, ADDRESS_BITS = 0x18, SHORTEST_ACCESS = 0x1a, COMPRESSION = 0x1b, CAPABILITIES = 0x27 };
enum { INVALID_ARGUMENT = 22, MAX_BUFFERS = 4096, PAGE = 4096, GMEM = 1 << 20 };

struct property { unsigned name; void *value; size_t size; };
struct device_info { unsigned id, chip, has_mmu; unsigned long gmem_address; unsigned gpu; size_t gmem_size; };
struct shadow { unsigned long address; size_t size; unsigned flags; };
struct context { unsigned flags, id; };
struct allocation { uint64_t size, flags, length, mapped_size; unsigned id; };
struct buffer { uint64_t address, flags, size, length, mapped_at; unsigned id; };

int *__errno(void);
static struct buffer buffers[MAX_BUFFERS];
static uint64_t next_address = 1 << 28;
static unsigned last_id;
static int gpu_file = -1;

#define GIVE(type, ...) return memcpy(property->value, &(type){__VA_ARGS__}, sizeof(type)), 0

static int get_property(struct property *property) {
    if (property->name == CAPABILITIES) return *__errno() = INVALID_ARGUMENT, -1;
    memset(property->value, 0, property->size);
    switch (property->name) {
    case DEVICE_INFO: GIVE(struct device_info, 1, 0x06010900, 1, GMEM, 0, 512 << 10);
    case SHADOW: GIVE(struct shadow, 0xfc000000, 8 * PAGE, 4);
    case MMU: case INTERRUPT_WAITS: GIVE(unsigned, 1);
    case VERSION: GIVE(unsigned[4], 3, 14, 3, 1);
    case GMEM_ADDRESS: GIVE(unsigned, GMEM);
    case MICROCODE: GIVE(unsigned[2], 0x16dd200, 0x16dd200);
    case HIGHEST_BANK_BIT: GIVE(unsigned, 14);
    case ADDRESS_BITS: GIVE(unsigned, sizeof(void *) == 8 ? 48 : 32);
    case SHORTEST_ACCESS: GIVE(unsigned, 32);
    case COMPRESSION: GIVE(unsigned, 2);
    }
    return 0;
}

static void allocate(struct allocation *wanted) {
    uint64_t size = wanted->size = wanted->mapped_size = (wanted->size + PAGE - 1) & -PAGE;
    wanted->id = ++last_id;
    buffers[last_id % MAX_BUFFERS] = (struct buffer){next_address, wanted->flags, size, size, 0, last_id};
    next_address += size;
}

int ioctl(int file, int request, void *argument) {
    if ((request >> 8 & 0xff) != KGSL) return ((__typeof__(ioctl) *)dlsym(RTLD_NEXT, "ioctl"))(file, request, argument);
    gpu_file = file;
    struct buffer *buffer = argument;
    switch (request & 0xff) {
    case GET_PROPERTY: return get_property(argument);
    case CREATE_CONTEXT: ((struct context *)argument)->id = ++last_id; break;
    case ALLOCATE: allocate(argument); break;
    case DESCRIBE: *buffer = buffers[buffer->id % MAX_BUFFERS]; break;
    }
    return 0;
}

/* The GPU's memory is ordinary memory here. dlsym can't be used, since the allocator maps memory. */
void *mmap64(void *address, size_t size, int protection, int flags, int file, int64_t offset) {
    long syscall(long, ...);
    if (file >= 0 && file == gpu_file) flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS, file = -1, offset = 0;
#ifdef __LP64__
    return (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
#else
    return (void *)syscall(SYS_mmap2, address, size, protection, flags, file, (long)(offset / PAGE));
#endif
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    return mmap64(address, size, protection, flags, file, (unsigned long)offset);
}
