/* A driver that does nothing, so that what is measured is the loader. With -DICD2 or -DDIRECT it is
 * of that kind; with -DGAPS its table is empty but for what start-up needs. */
#include "api.h"

#define TAG ((void *)(uintptr_t)0x4F50454E434C3331)
static void *table[SLOTS], *tagged[SLOTS];
struct { void **table, *data; } idle_object = {table};

#ifdef DIRECT
void *idle_platform = (void *)0x7fff0000, *idle_device = (void *)0xffffffff;
#else
void *idle_platform = &idle_object, *idle_device = &idle_object;
#endif

intptr_t idle_function(void) { return 0; }

static cl_int list_platforms(cl_uint entries, void **list, cl_uint *count) {
    if (list) *list = idle_platform;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int list_devices(void *platform, cl_device_type type, cl_uint entries, void **list, cl_uint *count) {
    if (list) *list = idle_device;
    if (count) *count = 1;
    return CL_SUCCESS;
}

static cl_int get_info(void *platform, cl_uint name, size_t size, void *value, size_t *size_ret) {
    if (!name) return CL_SUCCESS;
    const char *text = name == CL_PLATFORM_VERSION ? "OpenCL 3.1 idle" : "IDLE";
#ifndef DIRECT
    if (name == CL_PLATFORM_EXTENSIONS) text = "cl_khr_icd";
#endif
    return answer_text(text, size, value, size_ret);
}

static void *look_up(const char *name);
static void *look_up_for_platform(void *platform, const char *name) { return look_up(name); }

/* The function that does the work of a slot, which is the floor for a call through a loader. */
void *idle_slot(int slot) {
    switch (slot) {
    case SLOT_clGetPlatformIDs: return list_platforms;
    case SLOT_clGetPlatformInfo: return get_info;
    case SLOT_clGetDeviceIDs: return list_devices;
    case SLOT_clGetExtensionFunctionAddress: return look_up;
    case SLOT_clGetExtensionFunctionAddressForPlatform: return look_up_for_platform;
    default: return idle_function;
    }
}

static void *get_function(void *platform, const char *name) { return idle_slot(slot_named(name)); }
static cl_int set_data(void *platform, void *data) { return idle_object.data = data, CL_SUCCESS; }

static void *look_up(const char *name) {
    if (name[2] != 'I') return name[2] == 'N' ? idle_function : NULL;
#ifndef DIRECT
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return list_platforms;
#endif
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR")) return get_function;
    return strcmp(name, "clIcdSetPlatformDispatchDataKHR") ? NULL : set_data;
}

/* Aliases, so that an export costs no more than the function behind it. */
#define ALIAS(name, function) __asm__(".globl " #name "\n.type " #name ", %function\n.set " #name ", " #function);
#ifdef DIRECT
#define X(name, ...) ALIAS(name, idle_function)
EACH_EXPORT(X)
ALIAS(clGetPlatformIDs, list_platforms)
ALIAS(clGetDeviceIDs, list_devices)
ALIAS(clGetExtensionFunctionAddressForPlatform, look_up_for_platform)
#endif
ALIAS(clGetPlatformInfo, get_info)
ALIAS(clGetExtensionFunctionAddress, look_up)

__attribute__((constructor)) static void fill(void) {
    for (int slot = 0; slot < SLOTS; slot++) table[slot] = idle_slot(slot), tagged[slot] = TAG;
#ifdef GAPS
    for (int slot = SLOT_clGetDeviceInfo + 1; slot < SLOTS; slot++) table[slot] = NULL;
#endif
#ifdef ICD2
    idle_object.table = tagged;
#endif
}
