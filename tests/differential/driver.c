/* An installable client driver, written from the cl_khr_icd specification.
 *
 * The digit in its file's name says which variable, DRIVER_0 to DRIVER_9, describes it. `Driver` in
 * drivers.rs explains the numbers there. It has two copies of every function, so that the client
 * can tell which table a loader used.
 *
 * -DEXPORT_INFO and -DEXPORT_ENTRY export clGetPlatformInfo and clIcdGetPlatformIDsKHR, and
 * -DEXPORT_ALL the whole API. -DNOT_AN_ICD makes a plain implementation with integer handles. */
#define _GNU_SOURCE
#include "common.h"
#include <sys/mman.h>
#include <unistd.h>

#define ICD2_TAG ((void *)(sizeof(word) == 8 ? (word)0x4F50454E434C3331 : 0x434C3331))
#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))

enum interface { ICD1, ICD2, ICD2_WITH_FULL_TABLES };
enum storage { STATIC, HEAP, BEFORE_UNREADABLE_PAGE, READ_ONLY, BEFORE_JUNK, FILLED_LATE };

static int id, interface, version, length, storage, platform_count, gpus, cpus, lists_icd, hides_entry, empty[4];
static void *copies[2][SLOTS], **tables[2];
static const char *names[SLOTS];
static struct platform { struct object self, device, objects[KINDS]; } platforms[MAX_PLATFORMS];
static hear_type *hear;

static cl_int give(const void *value, size_t size, const word *a) {
    if (a[3] && a[2] < size) return CL_INVALID_VALUE;
    if (a[3]) memcpy((void *)a[3], value, size);
    if (a[4]) *(size_t *)a[4] = size;
    return CL_SUCCESS;
}

static cl_int describe_platform(const word *a) {
    char text[64] = "mock";
#ifndef NOT_AN_ICD
    if (a[1] == CL_PLATFORM_NAME) sprintf(text, "%d.%d", id, ((struct object *)a[0])->platform);
    if (a[1] == CL_PLATFORM_EXTENSIONS && lists_icd) strcpy(text, "cl_khr_fp64 cl_khr_icd");
    if (a[1] == CL_PLATFORM_ICD_SUFFIX_KHR) sprintf(text, "D%d", id);
#endif
    if (a[1] == CL_PLATFORM_VERSION) sprintf(text, "OpenCL %d.%d mock", version / 10, version % 10);
    int is_text = (a[1] >= CL_PLATFORM_PROFILE && a[1] <= CL_PLATFORM_EXTENSIONS) || a[1] == CL_PLATFORM_ICD_SUFFIX_KHR;
    return is_text ? give(text, strlen(text) + 1, a) : CL_INVALID_VALUE;
}

static cl_int list_devices(const word *a) {
    cl_uint count = (a[1] & CL_DEVICE_TYPE_GPU ? gpus : 0) + (a[1] & CL_DEVICE_TYPE_CPU ? cpus : 0);
    for (cl_uint i = 0; a[3] && i < count && i < a[2]; i++)
#ifdef NOT_AN_ICD
        ((word *)a[3])[i] = 0x1000 + i;
#else
        ((void **)a[3])[i] = &((struct platform *)a[0])->device;
#endif
    if (a[4]) *(cl_uint *)a[4] = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

/* The platform of the call's first handle. */
static struct platform *platform_of(const char *classes, const word *a) {
    for (;; classes++, a++) {
        if (strchr("pdo", *classes) && *a) return &platforms[((struct object *)*a)->platform];
        if (strchr("DO", *classes)) return &platforms[(*(struct object **)*a)->platform];
        if (*classes == 'P' && *a) return &platforms[((struct object **)*a)[1]->platform];
        if (!classes[1]) return platforms;
    }
}

static void fill(void **table, int copy, int end) {
    for (int slot = 0; slot < end; slot++) table[slot] = interface == ICD2 ? NULL : copies[copy][slot];
    if (interface != ICD1) table[SLOT(clGetPlatformIDs)] = table[SLOT(clUnloadCompiler)] = ICD2_TAG;
}

static word answer(int copy, int slot, const char *classes, const word *a) {
    int count = strlen(classes) - 1, kind = hear(id, copy, slot, a);
    if (kind < 0 && slot == SLOT(clGetPlatformInfo)) return describe_platform(a);
    if (kind < 0 && slot == SLOT(clGetDeviceIDs)) return list_devices(a);
    if (kind < 0) return classes[0] == 'n' ? CL_INVALID_VALUE : 0;

    if (storage == FILLED_LATE && slot == SLOT(clCreateContext)) storage = STATIC, fill(tables[0], 0, length), fill(tables[1], 1, length);
    cl_int status = (slot + id) % 2 ? CL_SUCCESS : -2000 - slot;
    if (classes[count] == 'e' && a[count - 1]) *(cl_int *)a[count - 1] = classes[0] == 'o' ? CL_SUCCESS : status;
    if (classes[0] != 'o') return status;
    struct platform *platform = platform_of(classes + 1, a);
    struct object *object = &platform->objects[kind];
    if (kind != WITHOUT_DISPATCH_DATA) object->dispatch_data = platform->self.dispatch_data;
    return (word)object;
}

#define DEFINE(name, slot, returned, classes, parameters, as_words, from_words) \
    static returned first_##name parameters { return (returned)answer(0, slot, classes, (word[]){UNWRAP as_words}); } \
    static returned second_##name parameters { return (returned)answer(1, slot, classes, (word[]){UNWRAP as_words}); }
EACH_FUNCTION(DEFINE)

/* The headers have declared the real names with their real types, so these get them by assembler. */
#define EXPORT_AS(name, function) EXPORT __typeof__(function) exported_##name __asm__(#name) __attribute__((alias(#function)));
#ifdef EXPORT_ALL
#define EXPORT_FIRST(name, ...) EXPORT_AS(name, first_##name)
EACH_FUNCTION(EXPORT_FIRST)
#elif defined EXPORT_INFO
EXPORT_AS(clGetPlatformInfo, first_clGetPlatformInfo)
#endif

static void **make_table(int copy) {
    static void *in_image[2][SLOTS];
    size_t size = length * sizeof(void *), page = getpagesize();
    void **table = storage == STATIC || storage == FILLED_LATE ? in_image[copy] : malloc(storage == HEAP ? size : sizeof in_image[0]);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (storage == BEFORE_UNREADABLE_PAGE || storage == READ_ONLY) table = (void **)(pages + page - size);
    for (int slot = length; storage == BEFORE_JUNK && slot < SLOTS; slot++) table[slot] = slot % 2 ? (void *)&id : (void *)(word)slot;

    fill(table, copy, storage == FILLED_LATE ? SLOT(clRetainContext) : length);
    if (storage == READ_ONLY) mprotect(pages, page, PROT_READ);
    mprotect(pages + page, page, PROT_NONE);
    return table;
}

__attribute__((constructor)) static void configure(void) {
    Dl_info own;
    dladdr(&id, &own);
    id = *strpbrk(strrchr(own.dli_fname, '/'), "0123456789") - '0';
    char variable[] = {'D', 'R', 'I', 'V', 'E', 'R', '_', '0' + id, 0};
    if (sscanf(getenv(variable), "%d %d %d %d %d %d %d %d %d %d %d %d %d", &interface, &version, &length, &storage, &platform_count,
               &gpus, &cpus, &lists_icd, &hides_entry, empty, empty + 1, empty + 2, empty + 3) != 13)
        abort();
    hear = dlsym(RTLD_DEFAULT, "hear");

#define FILL(name, slot, ...) \
    names[slot] = #name; \
    if (slot < length) copies[0][slot] = first_##name, copies[1][slot] = second_##name;
    EACH_FUNCTION(FILL)
    for (int i = 0; i < 4; i++) copies[0][empty[i]] = copies[1][empty[i]] = NULL;
    tables[0] = make_table(0), tables[1] = make_table(1);

    /* Odd platforms use the second copies. With ICD 2 they may do so although the table is shared. */
    for (int p = 0; p < MAX_PLATFORMS; p++) {
        struct object object = {tables[interface == ICD2 ? 0 : p % 2], NULL, id, p, 0};
        platforms[p].self = platforms[p].device = object;
        for (object.kind = 0; object.kind < KINDS; object.kind++) platforms[p].objects[object.kind] = object;
        if (interface == ICD1) platforms[p].objects[WITH_SECOND_TABLE].table = tables[1 - p % 2];
    }
}

static cl_int list_platforms(cl_uint room, cl_platform_id *list, cl_uint *count) {
    if (count) *count = platform_count;
    for (cl_uint p = 0; list && p < room && p < platform_count; p++)
#ifdef NOT_AN_ICD
        list[p] = (cl_platform_id)(word)(0x7fff0000 + p);
#else
        list[p] = (cl_platform_id)&platforms[p];
#endif
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}
#ifdef EXPORT_ALL
EXPORT_AS(clGetPlatformIDs, list_platforms)
#endif
#ifdef EXPORT_ENTRY
EXPORT_AS(clIcdGetPlatformIDsKHR, list_platforms)
#endif

static void *function_for_platform(struct platform *platform, const char *name) {
    for (int slot = 0; slot < SLOTS; slot++)
        if (names[slot] && !strcmp(name, names[slot])) return copies[platform->self.platform % 2][slot];
    return NULL;
}

static cl_int set_dispatch_data(struct platform *platform, void *data) {
    platform->self.dispatch_data = platform->device.dispatch_data = data;
    return CL_SUCCESS;
}

static int who(void) { return id; }

static void *look_up(const char *name) {
#ifdef NOT_AN_ICD
    return NULL;
#endif
    if (!strcmp(name, "clIcdGetPlatformIDsKHR") && !hides_entry) return list_platforms;
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR") && interface != ICD1) return function_for_platform;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR") && interface != ICD1) return set_dispatch_data;
    if (!strcmp(name, "clGetPlatformInfo") && id % 2) return first_clGetPlatformInfo;
    return !strncmp(name, "clWhoD", 6) && atoi(name + 6) == id ? who : NULL;
}
EXPORT_AS(clGetExtensionFunctionAddress, look_up)
