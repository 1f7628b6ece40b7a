/* A driver that isn't an ICD, with PoCL behind it so that kernels run. It exports OpenCL 1.2 only,
 * its platform and devices are integers, and its objects begin with a pointer that is no dispatch
 * table. It stands in for Apple's framework, or with -DADRENO for an older Adreno library. */
#define EXPORTS 12
#include "api.h"
#include "options.h"

#ifdef __APPLE__
#define POCL "linux:libpocl.so.2" /* The tests' runner opens this as a Linux library. */
#else
#define POCL "libpocl.so.2"
#endif

#define PLATFORM 0x7fff0000u
#define CPU 0xffffffffu
#define SUB_DEVICES 0x1027f00u
#define SHARE_GROUP 0x10000000
enum { MAX_DEVICES = 64, MAX_PROPERTIES = 32 };
enum role { OTHER, HANDLE, DEVICES_IN, DEVICES_OUT, PROPERTIES, EVENT_OUT, KERNELS_OUT, OBJECT };

static void *pocl[SLOTS], *vtable[4];
static void *platform, *devices[MAX_DEVICES];
static int device_count;

static void start(void) {
    if (platform) return;
    void *(*look_up)(const char *) = dlsym(dlopen(POCL, RTLD_LAZY), "clGetExtensionFunctionAddress");
    if (((clGetPlatformIDs_type)look_up("clIcdGetPlatformIDsKHR"))(1, (cl_platform_id *)&platform, NULL)) abort();
    memcpy(pocl, *(void **)platform, SLOT_clCreateCommandQueueWithProperties * sizeof(void *));
    if (((clGetDeviceIDs_type)pocl[SLOT_clGetDeviceIDs])(platform, CL_DEVICE_TYPE_CPU, 1, (cl_device_id *)devices, NULL)) abort();
    device_count = 1;
}

static uintptr_t to_pocl(uintptr_t handle) {
    if (handle == PLATFORM) return (uintptr_t)platform;
    if (handle == CPU) return (uintptr_t)devices[0];
    if (handle - SUB_DEVICES < (uintptr_t)device_count) return (uintptr_t)devices[handle - SUB_DEVICES];
    /* A loader that wrapped or swapped a handle would end here. */
    if (handle) abort();
    return 0;
}

static uintptr_t from_pocl(uintptr_t word) {
    if (word == (uintptr_t)platform) return PLATFORM;
    for (int i = 0; i < device_count; i++)
        if (word == (uintptr_t)devices[i]) return i ? SUB_DEVICES + i : CPU;
    return word;
}

/* PoCL never reads its own objects' first word. */
static void disguise(uintptr_t object) {
    if (object) *(void **)object = vtable;
}

/* PoCL drops a program that fails to link, where Apple returns it for the sake of its log. */
static cl_program with_failure_log(cl_context context) {
    const char *source = "#error a symbol is missing";
    cl_program program = ((clCreateProgramWithSource_type)pocl[SLOT_clCreateProgramWithSource])(context, 1, &source, NULL, NULL);
    ((clBuildProgram_type)pocl[SLOT_clBuildProgram])(program, 0, NULL, "", NULL, NULL);
    return program;
}

#define POINTER_AT(type, index) ((type *)(uintptr_t)words[index])

/* The answers that differ from PoCL's. Gives 1 for all others. */
static cl_int quirk(int slot, uint64_t *words) {
    const char *text = NULL;
    if (slot == SLOT_clGetPlatformInfo) {
#ifdef ADRENO
        if (words[1] == CL_PLATFORM_NAME) text = "QUALCOMM Snapdragon(TM)";
#else
        if (words[1] == CL_PLATFORM_NAME) text = "Apple";
#endif
        if (words[1] == CL_PLATFORM_VERSION) text = "OpenCL 1.2 (stand-in)";
        if (words[1] == CL_PLATFORM_EXTENSIONS) text = "";
        if (words[1] > CL_PLATFORM_EXTENSIONS) return CL_INVALID_VALUE;
    }
    if (slot == SLOT_clGetDeviceInfo && words[1] == CL_DEVICE_VERSION) text = "OpenCL 1.2 ";
    if (slot == SLOT_clGetDeviceIDs && !(words[1] & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT))) return CL_INVALID_VALUE;
    if (slot == SLOT_clGetExtensionFunctionAddress || slot == SLOT_clGetExtensionFunctionAddressForPlatform) return 0;
    if (slot == SLOT_clGetPlatformIDs) {
        if (words[1]) *POINTER_AT(uintptr_t, 1) = PLATFORM;
        if (words[2]) *POINTER_AT(cl_uint, 2) = 1;
        return CL_SUCCESS;
    }
    return text ? answer_text(text, words[2], POINTER_AT(void, 3), POINTER_AT(size_t, 4)) : 1;
}

static intptr_t forward(int slot, uint64_t *words, const enum role *roles, intptr_t (*call)(uint64_t *)) {
#ifdef ADRENO
    /* The real table is installed by clGetPlatformIDs, and only if libCB.so loads. */
    if (slot == SLOT_clGetPlatformIDs && dlopen(TEXT("core", ""), RTLD_LAZY)) start();
    if (!platform) return slot == SLOT_clGetExtensionFunctionAddress ? 0 : CL_INVALID_VALUE;
#else
    start();
#endif
    cl_int status = quirk(slot, words);
    if (status != 1) return status;

    static const uintptr_t cpu = CPU;
    uintptr_t list[MAX_DEVICES], properties[MAX_PROPERTIES] = {0};
    size_t size = 0;
    cl_uint made = 0;
    int count = facts[slot].count, is_query = strstr(facts[slot].name, "Info") && slot != SLOT_clGetGLObjectInfo;
    if (slot == SLOT_clCreateContext && words[0] && *POINTER_AT(intptr_t, 0) == SHARE_GROUP)
        words[0] = 0, words[1] = 1, words[2] = (uintptr_t)&cpu;
    if (!strcmp(facts[slot].routing, "Platform") && !words[0]) words[0] = PLATFORM;
    if (is_query && !words[count - 1]) words[count - 1] = (uintptr_t)&size;
    for (int i = 0; i < count; i++) {
        if (!words[i]) continue;
        if (roles[i] == HANDLE) words[i] = to_pocl(words[i]);
        if ((roles[i] == DEVICES_OUT || roles[i] == KERNELS_OUT) && !words[i + 1]) words[i + 1] = (uintptr_t)&made;
        if (roles[i] == DEVICES_IN) {
            for (cl_uint d = 0; d < words[i - 1]; d++) list[d] = to_pocl(POINTER_AT(uintptr_t, i)[d]);
            words[i] = (uintptr_t)list;
        }
        if (roles[i] == PROPERTIES && slot != SLOT_clCreateSubDevices) {
            for (uintptr_t *from = POINTER_AT(uintptr_t, i), *to = properties; *from; from += 2, to += 2)
                to[0] = from[0], to[1] = from[0] == CL_CONTEXT_PLATFORM ? to_pocl(from[1]) : from[1];
            words[i] = (uintptr_t)properties;
        }
    }

    intptr_t result = call(words);
    if (slot == SLOT_clLinkProgram && !result) result = (intptr_t)with_failure_log(POINTER_AT(void, 0));
    if (roles[count] == OBJECT) disguise(result);
    if (facts[slot].status >= 0 ? !result : result != CL_SUCCESS) return result;
    for (int i = 0; i < count; i++) {
        uintptr_t *output = POINTER_AT(uintptr_t, i);
        if (output && roles[i] == EVENT_OUT) disguise(*output);
        if (!output || (roles[i] != DEVICES_OUT && roles[i] != KERNELS_OUT)) continue;
        for (cl_uint k = 0; k < *POINTER_AT(cl_uint, i + 1) && k < words[i - 1]; k++) {
            if (slot == SLOT_clCreateSubDevices) devices[device_count++] = (void *)output[k];
            roles[i] == KERNELS_OUT ? disguise(output[k]) : (void)(output[k] = from_pocl(output[k]));
        }
    }
    for (size_t k = 0; is_query && words[count - 2] && k < *POINTER_AT(size_t, count - 1) / sizeof(void *); k++)
        POINTER_AT(uintptr_t, count - 2)[k] = from_pocl(POINTER_AT(uintptr_t, count - 2)[k]);
    return result;
}

#define ROLE(type)                                                                                       \
    _Generic((type)0, cl_platform_id: HANDLE, cl_device_id: HANDLE, const cl_device_id *: DEVICES_IN,    \
             cl_device_id *: DEVICES_OUT, const cl_context_properties *: PROPERTIES,                     \
             cl_event *: EVENT_OUT, cl_kernel *: KERNELS_OUT, cl_context: OBJECT, cl_mem: OBJECT,        \
             cl_command_queue: OBJECT, cl_sampler: OBJECT, cl_program: OBJECT, cl_kernel: OBJECT,        \
             cl_event: OBJECT, default: OTHER)

#define A(index, type, name) FROM_WORD(type, words[index])
#define X(name, result, kind, parameters, arguments) \
    static intptr_t call_##name(uint64_t *words) { return (intptr_t)((name##_type)pocl[SLOT_##name])arguments; }
EACH_EXPORT(X)
#undef X
#undef A

/* The arguments' roles, then the result's. */
#define A(index, type, name) [index] = ROLE(type)
#define X(name, result, kind, parameters, arguments) static enum role roles_##name[MAX_ARGUMENTS] = {SPREAD arguments};
EACH_EXPORT(X)
#undef X
#undef A

#define A(index, type, name) WORD(name)
#define X(name, result, kind, parameters, arguments)                                                                \
    result name parameters {                                                                                        \
        roles_##name[facts[SLOT_##name].count] = ROLE(result);                                                      \
        return (result)forward(SLOT_##name, (uint64_t[MAX_ARGUMENTS]){SPREAD arguments}, roles_##name, call_##name); \
    }
EACH_EXPORT(X)

#ifdef ADRENO
/* Succeeds, and writes nothing. */
cl_int clIcdGetPlatformIDsKHR(cl_uint entries, cl_platform_id *list, cl_uint *count) { return CL_SUCCESS; }
#else
cl_int clSetMemObjectDestructorAPPLE(cl_mem buffer, mem_callback callback, void *data) {
    return clSetMemObjectDestructorCallback(buffer, callback, data);
}

/* As the gcl functions do, this gives an object that no loader saw being made. */
cl_context gcl_get_context(void) { return clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL); }
#endif
