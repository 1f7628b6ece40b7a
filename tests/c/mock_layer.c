/* A configurable fake layer. It prints its name when clFinish passes through it.
 *
 * Options        name= length=150 (of its table)  chatty (prints when it starts)
 *                leaves (prints when it is finished, and calls clFinish beneath it)
 *                fault=version | init | null_table   calls (the loader, while it starts)
 *                copies (the table beneath into its own)   bound (fills its slot by exported name)
 * Compiler flags -DOLD (clInitLayer, which cleans up by atexit)   -DNEW (clInitLayerWithProperties
 *                and clDeinitLayer) */
#include "api.h"
#include "options.h"
#include <sys/mman.h>

static void *const *beneath;
static char name[256];

static cl_int finish(cl_command_queue queue) {
    printf("%s: clFinish\n", name);
    return ((clFinish_type)beneath[SLOT_clFinish])(queue);
}

cl_int clFinish(cl_command_queue queue) { return finish(queue); }

/* Shows that what is beneath works, and which layers are still in it. */
static inline void say_goodbye(const char *how) {
    cl_platform_id platform;
    struct control *control;
    printf("%s: %s\n", name, how);
    if (((clGetPlatformIDs_type)beneath[SLOT_clGetPlatformIDs])(1, &platform, NULL)) abort();
    if (((clGetPlatformInfo_type)beneath[SLOT_clGetPlatformInfo])(platform, MOCK_CONTROL, sizeof control, &control, NULL)) abort();
    if (((clFinish_type)beneath[SLOT_clFinish])(control->object) != control->id) abort();
}

cl_int clGetLayerInfo(cl_uint query, size_t size, void *value, size_t *size_ret) {
    cl_uint version = IS("fault", "version") ? 200 : 100;
    return query == 0x4240 ? answer(&version, sizeof version, size, value, size_ret) : CL_INVALID_VALUE;
}

static inline cl_int start(const char *how, cl_uint entries, void *const *target, cl_uint *entries_ret, void ***table_ret) {
    enum { PAGE = 65536 };
    option_text("name", name, "");
    if (HAS("chatty")) printf("%s: %s\n", name, how);
    if (IS("fault", "init")) return CL_INVALID_VALUE;
    if (HAS("calls")) {
        cl_uint count = 0;
        ((clGetPlatformIDs_type)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), "clGetPlatformIDs"))(0, NULL, &count);
        printf("%s: sees %u\n", name, count);
    }
    /* The table ends at a page that can't be read. */
    cl_uint length = NUMBER("length", 150);
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    void **table = (void **)(pages + PAGE) - length;
    for (cl_uint slot = 0; slot < length; slot++) table[slot] = slot >= SLOTS ? (void *)abort : HAS("copies") && slot < entries ? target[slot] : NULL;
    if (length > SLOT_clFinish) table[SLOT_clFinish] = HAS("bound") ? clFinish : finish;
    beneath = target;
    *entries_ret = length;
    *table_ret = IS("fault", "null_table") ? NULL : table;
    return CL_SUCCESS;
}

#ifdef OLD
static void at_exit(void) { say_goodbye("atexit"); }

cl_int clInitLayer(cl_uint entries, void *const *target, cl_uint *entries_ret, void ***table_ret) {
    cl_int status = start("clInitLayer", entries, target, entries_ret, table_ret);
    if (status == CL_SUCCESS && HAS("leaves")) atexit(at_exit);
    return status;
}
#endif

#ifdef NEW
cl_int clInitLayerWithProperties(cl_uint entries, void *const *target, cl_uint *entries_ret, void ***table_ret, const cl_ulong *properties) {
    return start("clInitLayerWithProperties", entries, target, entries_ret, table_ret);
}

cl_int clDeinitLayer(void) {
    if (HAS("leaves")) say_goodbye("clDeinitLayer");
    return CL_SUCCESS;
}
#endif
