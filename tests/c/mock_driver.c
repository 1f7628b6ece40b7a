/* The one configurable fake driver. Each function records its arguments and returns the driver's id.
 *
 * What it is     name= id=0 version=3.0 suffix=MOCK platforms=1 gpus=0 cpus=1 others=0
 *                kind=icd2 | direct (integer platform and device handles, no tables)
 *                | adreno (direct, with an ICD entry point that lies) | lazy (starts in its lookup)
 *                extension=NAME   a function that its lookups know
 *                custom           the other devices are custom ones, which "all" leaves out
 *                one_device       a context takes no more than that, as in clvk
 *                no_properties    clCreateContextFromType takes none
 *                differs          each ICD 2 platform has a clFlush of its own, which adds its index
 *                object=integer | wide | counter    what a direct driver's other handles are: two
 *                                 sizes of integer, or an object that starts with a number
 * Its table      empty=A,B        these functions are missing
 *                tables=2 | 2heap    objects other than platforms and devices use a second table,
 *                                 which is static or allocated;  tables=heap  its only one is allocated
 *                own_tables       later platforms have tables of their own, which their objects don't use
 *                own_tables=used  their objects do use them, and they hold each platform's own clFlush
 *                length=N end=unmapped | protected | junk | data | heap | rodata | middle | vendor | stub
 *                shared_stub      clFlush's slot holds the function that end=vendor puts after the table
 *                marker=SLOT      that slot, by its number, holds -1
 *                bound            filled with the exported names, which a loader's then capture
 *                alias            clRetainDeviceEXT's slot holds the loader's clRetainDevice
 *                unmeant          clFlush's slot holds the loader's clFlush, and it has none of its own
 *                generated=mapped | hidden | static    its slots point at code made at run time: in
 *                                 new pages, in pages that can't be read, or in its own data
 *                old_loaders      an ICD 2 driver's own table works, as loaders of ICD 1 need
 *                blank            that table is empty, where otherwise its functions abort
 *                keeps_data       its objects keep their first dispatch data, as those made earlier do
 *                unnamed=FUNCTION an ICD 2 driver has it only in that table, as PoCL 7 has one
 *                table_of=LIBRARY it shares that driver's table
 *                adopted          an ICD 2 driver behind a vendor's loader, which keeps its hooks to itself
 * Its faults     fault=null_platform | null_table | wild_platform | wild_table | repeats | shrinks
 *                | grows | overflows | huge_count | error | none | first_tag | second_tag | no_get
 *                | no_set | forgets_data | silent | huge_text | unterminated | no_suffix
 *                | unlisted_icd | hidden_entry | devices_error | calls_itself | lists_by_export
 *                | list_or_count | crash | hang
 *                when=load | list | devices    when it crashes, hangs or does one of these:
 *                calls=FUNCTION   calls the loader;  on_thread  does so on a thread that it waits for
 *                wraps=LIBRARY    asks the loader about that driver's platform
 *                meets            calls the program's in_driver();  sleep=MILLISECONDS
 *                chatty           prints when it is loaded, listed and asked for devices
 * Compiler flags -DEXPORTS=12 | 31  export the API of OpenCL 1.2, or all of it
 *                -DLOADER         has a loader's strings
 *                -DEXPORT_ENTRY -DNO_LOOKUP -DNO_INFO -DUNRESOLVED */
#include "api.h"
#include "options.h"
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#define ICD2_TAG ((void *)(uintptr_t)0x4F50454E434C3331)
enum { MAX_PLATFORMS = 4, MAX_DEVICES = 8, PAGE = 65536 };

struct object { void **table, *data; };

static struct platform {
    struct object self, devices[MAX_DEVICES], object;
    struct control control;
} platforms[MAX_PLATFORMS];

static struct control *control = &platforms[0].control;
static void *functions[SLOTS], *static_table[SLOTS], *second_table[SLOTS], *vtable[4];
static int is_direct, is_started, gpus, cpus, device_count, platform_count, id;
static cl_int list_platforms(cl_uint, cl_platform_id *, cl_uint *);

static void (*in_driver)(void);
static void *loader_function;
static cl_int platforms_status;

static cl_platform_id platform_of(const char *library) {
    clGetExtensionFunctionAddress_type look_up = dlsym(dlopen(library, RTLD_NOW), "clGetExtensionFunctionAddress");
    cl_platform_id platform;
    ((clGetPlatformIDs_type)look_up("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
    return platform;
}

static void *call_loader(void *unused) {
    cl_uint count;
    if (IS("calls", "clGetPlatformIDs")) platforms_status = ((clGetPlatformIDs_type)loader_function)(0, NULL, &count);
    if (IS("calls", "clGetExtensionFunctionAddress")) ((clGetExtensionFunctionAddress_type)loader_function)("clAnyMOCK");
    if (IS("calls", "clGetDeviceIDs")) ((clGetDeviceIDs_type)loader_function)(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (IS("calls", "clRetainDevice") && ((clRetainDevice_type)loader_function)(control->device) != id) abort();
    if (HAS("wraps")) {
        char name[300];
        ((clGetPlatformInfo_type)dlsym(RTLD_DEFAULT, "clGetPlatformInfo"))(platform_of(TEXT("wraps", "")), CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (!strcmp(name, TEXT("name", "mock"))) abort();
    }
    return NULL;
}

static void event(const char *when) {
    if (HAS("chatty")) printf("%s: %s\n", TEXT("name", "mock"), when), fflush(stdout);
    if (!IS("when", when)) return;
    if (IS("fault", "crash")) *(volatile int *)0 = 0;
    while (IS("fault", "hang")) pause();
    usleep(1000 * NUMBER("sleep", 0));
    if (in_driver) in_driver();
    pthread_t thread;
    if (!HAS("on_thread")) call_loader(NULL);
    else if (pthread_create(&thread, NULL, call_loader, NULL) || pthread_join(thread, NULL)) abort();
}

static void *platform_handle(int p) { return is_direct ? (void *)(uintptr_t)(0x7fff0000 + p) : &platforms[p].self; }

static void *device_handle(int p, int d) {
    if (!is_direct) return &platforms[p].devices[d];
    return (void *)(uintptr_t)(d ? 0x1024500 + 16 * d + p : 0xffffffff - p);
}

static cl_device_type device_type(int d) {
    return d < gpus ? CL_DEVICE_TYPE_GPU : d < gpus + cpus ? CL_DEVICE_TYPE_CPU : HAS("custom") ? CL_DEVICE_TYPE_CUSTOM : CL_DEVICE_TYPE_ACCELERATOR;
}

static int platform_index(const void *handle) {
    int p = platform_count - 1;
    while (p > 0 && platform_handle(p) != handle) p--;
    return p;
}

static uintptr_t record(int slot, const uint64_t *arguments) {
    control->slot = slot;
    for (int i = 0; i < facts[slot].count; i++) control->arguments[i] = arguments[i];
    if (facts[slot].status >= 0 && arguments[facts[slot].status]) *(cl_int *)(uintptr_t)arguments[facts[slot].status] = id;
    return id;
}

#define A(index, type, name) WORD(name)
#define X(name, result, kind, parameters, arguments)                                    \
    static result recording_##name parameters {                                         \
        return (result)record(SLOT_##name, (uint64_t[MAX_ARGUMENTS]){SPREAD arguments}); \
    }
EACH_FUNCTION(X)
#undef X
#undef A

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_ret) {
    if (control->is_recording) return recording_clGetPlatformInfo(platform, name, size, value, size_ret);
    if (!platform || IS("fault", "silent")) return CL_INVALID_PLATFORM;
    int p = platform_index(platform);
    char text[300];
    switch (name) {
    case MOCK_CONTROL:
        control = &platforms[p].control;
        return answer(&control, sizeof control, size, value, size_ret);
    case CL_PLATFORM_NAME:
        snprintf(text, sizeof text, platform_count > 1 ? "%s.%d" : "%s", TEXT("name", "mock"), p);
        return answer_text(text, size, value, size_ret);
    case CL_PLATFORM_VERSION:
        snprintf(text, sizeof text, "OpenCL %s mock", TEXT("version", "3.0"));
        return answer_text(text, size, value, size_ret);
    case CL_PLATFORM_EXTENSIONS:
        return answer_text(is_direct || IS("fault", "unlisted_icd") ? "" : "cl_khr_icd", size, value, size_ret);
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        if (is_direct || IS("fault", "no_suffix")) return CL_INVALID_VALUE;
        if (IS("fault", "huge_text") && size_ret) return *size_ret = (size_t)-1, CL_SUCCESS;
        if (IS("fault", "unterminated")) return answer("MOCK", 4, size, value, size_ret);
        return answer_text(TEXT("suffix", "MOCK"), size, value, size_ret);
    default:
        return answer_text("mock", size, value, size_ret);
    }
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint entries, cl_device_id *list, cl_uint *count_ret) {
    if (control->is_recording) return recording_clGetDeviceIDs(platform, type, entries, list, count_ret);
    if (!platform) return CL_INVALID_PLATFORM;
    event("devices");
#ifdef EXPORTS
    char name[300];
    if (IS("fault", "calls_itself") && clGetDeviceInfo(control->device, CL_DEVICE_NAME, sizeof name, name, NULL)) abort();
#endif
    if (IS("when", "devices") && platforms_status) abort();
    if (IS("fault", "devices_error")) return CL_OUT_OF_HOST_MEMORY;
    if (type == CL_DEVICE_TYPE_ALL) type &= ~CL_DEVICE_TYPE_CUSTOM;
    cl_uint count = 0;
    for (int d = 0; d < device_count; d++)
        if (type & (device_type(d) | (d ? 0 : CL_DEVICE_TYPE_DEFAULT))) {
            if (list && count < entries) list[count] = device_handle(platform_index(platform), d);
            count++;
        }
    if (count_ret) *count_ret = count;
    return count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
    for (int p = 0; p < platform_count && !control->is_recording; p++)
        for (int d = 0; d < device_count; d++) {
            if (device_handle(p, d) != device) continue;
            cl_device_type type = device_type(d);
            char text[300];
            snprintf(text, sizeof text, "%s-%s%d", TEXT("name", "mock"), d < gpus ? "gpu" : d < gpus + cpus ? "cpu" : "other", d);
            if (name == CL_DEVICE_TYPE) return answer(&type, sizeof type, size, value, size_ret);
            if (name == CL_DEVICE_PLATFORM) return answer(&platforms[p].control.platform, sizeof(void *), size, value, size_ret);
            return answer_text(text, size, value, size_ret);
        }
    return recording_clGetDeviceInfo(device, name, size, value, size_ret);
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size, void *value, size_t *size_ret) {
    if (control->is_recording || name != CL_QUEUE_DEVICE) return recording_clGetCommandQueueInfo(queue, name, size, value, size_ret);
    return answer(&control->device, sizeof(void *), size, value, size_ret);
}

/* Makes its one sub-device at the address that the first property gives, if the second says that it is one. */
static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *properties, cl_uint entries, cl_device_id *list, cl_uint *count_ret) {
    if (control->is_recording || !list) return recording_clCreateSubDevices(device, properties, entries, list, count_ret);
    list[0] = (cl_device_id)properties[0];
    if (properties[1]) *(struct object *)list[0] = platforms[0].object;
    if (count_ret) *count_ret = 1;
    return CL_SUCCESS;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices, error_callback notify, void *data, cl_int *status) {
    if (HAS("one_device") && count > 1) return *status = CL_INVALID_DEVICE, NULL;
    return recording_clCreateContext(properties, count, devices, notify, data, status);
}

static cl_context create_context_from_type(const cl_context_properties *properties, cl_device_type type, error_callback notify, void *data, cl_int *status) {
    if (HAS("no_properties") && properties) return *status = CL_INVALID_VALUE, NULL;
    if (platform_count == 1) return recording_clCreateContextFromType(properties, type, notify, data, status);
    /* Of several platforms, it takes the one that is named, or else the first. */
    while (properties && *properties && *properties != CL_CONTEXT_PLATFORM) properties += 2;
    return *status = id + (properties && *properties ? platform_index((void *)properties[1]) : 0), NULL;
}

static cl_int flush_on_second_platform(cl_command_queue queue) { return id + 1; }

static cl_int extension_function(void) { return id; }

static void *get_function_address(cl_platform_id platform, const char *name) {
#ifndef NO_LOOKUP
    if (HAS("bound") && !strcmp(name, "clGetExtensionFunctionAddress")) return clGetExtensionFunctionAddress;
#endif
    if (HAS("differs") && platform_index(platform) && !strcmp(name, "clFlush")) return flush_on_second_platform;
    return slot_named(name) < 0 || !strcmp(name, TEXT("unnamed", "")) ? NULL : functions[slot_named(name)];
}

static cl_int set_dispatch_data(cl_platform_id handle, void *data) {
    struct platform *platform = &platforms[platform_index(handle)];
    if (IS("fault", "forgets_data")) return CL_SUCCESS;
    platform->self.data = data;
    if (!HAS("keeps_data") || !platform->object.data) platform->object.data = data;
    for (int d = 0; d < MAX_DEVICES; d++) platform->devices[d].data = data;
    return CL_SUCCESS;
}

static void *look_up(const char *name) {
    if (IS("kind", "lazy")) is_started = 1;
    if (!is_started) return NULL;
    if (!strcmp(TEXT("extension", ""), name)) return extension_function;
    if (is_direct || HAS("adopted")) return NULL;
#ifdef EXPORTS
    if (!strcmp(name, "clIcdGetPlatformIDsKHR") && IS("fault", "lists_by_export")) return clGetPlatformIDs;
#endif
    if (!strcmp(name, "clIcdGetPlatformIDsKHR") && !IS("fault", "hidden_entry")) return list_platforms;
    if (!IS("kind", "icd2")) return NULL;
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR") && !IS("fault", "no_get")) return get_function_address;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR") && !IS("fault", "no_set")) return set_dispatch_data;
    return NULL;
}

static void *look_up_for_platform(cl_platform_id platform, const char *name) { return look_up(name); }

static cl_int list_platforms(cl_uint entries, cl_platform_id *list, cl_uint *count_ret) {
    if (!list) event("list");
    if (IS("fault", "error")) return IS("kind", "adreno") ? CL_INVALID_VALUE : CL_OUT_OF_HOST_MEMORY;
    if (IS("fault", "none")) return CL_PLATFORM_NOT_FOUND_KHR;
    is_started = 1;
    cl_uint count = platform_count;
    if (IS("fault", "shrinks") && !list) count += 2;
    if ((IS("fault", "grows") || IS("fault", "overflows")) && !list) count = 1;
    if (IS("fault", "huge_count") && !list) count = 0xffffffff;
    for (cl_uint p = 0; list && p < count && (p < entries || IS("fault", "overflows")); p++) list[p] = platform_handle(p);
    if (list && IS("fault", "null_platform")) list[0] = NULL;
    if (list && IS("fault", "wild_platform")) list[0] = (cl_platform_id)0x10008;
    if (list && IS("fault", "repeats")) list[1] = list[0];
    if (list && IS("fault", "list_or_count")) count = 0;
    if (count_ret) *count_ret = count;
    return CL_SUCCESS;
}

#ifdef EXPORT_ENTRY
cl_int clIcdGetPlatformIDsKHR(cl_uint entries, cl_platform_id *list, cl_uint *count_ret) {
    if (!is_started && !IS("fault", "error")) abort();
    return IS("kind", "adreno") ? CL_SUCCESS : list_platforms(entries, list, count_ret);
}
#endif

#ifdef EXPORTS
#define A(index, type, name) name
#define X(name, result, kind, parameters, arguments) \
    result name parameters { return ((name##_type)functions[SLOT_##name])arguments; }
EACH_EXPORT(X)
#undef X
#undef A
cl_int clExportedAPPLE(void) { return id; }
#else
#ifndef NO_LOOKUP
void *clGetExtensionFunctionAddress(const char *name) { return look_up(name); }
#endif
#ifndef NO_INFO
cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_ret) {
    return get_platform_info(platform, name, size, value, size_ret);
}
#endif
#endif

const char *advice = "put the file in /etc/OpenCL/vendors";
#ifdef LOADER
const char *loader_variable = "OCL_ICD_VENDORS";
#endif

/* Newer Adreno exports this, and has it in the slot after OpenCL 3.0's last. */
cl_int qCLDrvAPI_clCreateBufferFromImageQCOM(void) { return id; }

/* With end=stub, the next slot holds the linker's stub for this, as it would for a `target_clones` function. */
cl_int stub_s_function(void) { return id; }

/* Replaces each function by a jump to it. */
static void generate(void **slots) {
    static char own_data[2 * PAGE];
    char *pages = IS("generated", "static") ? (char *)((uintptr_t)(own_data + PAGE) & -PAGE)
                                            : mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int slot = 0; slot < SLOTS; slot++) {
#ifdef __aarch64__
        const char before[8] = "\x50\0\0\x58\0\x02\x1f\xd6"; /* ldr x16, after; br x16 */
#elif defined __x86_64__
        const char before[2] = "\x48\xb8"; /* mov rax */
#else
        const char before[1] = "\xb8"; /* mov eax */
#endif
        char *code = memcpy(pages + 32 * slot, before, sizeof before);
        memcpy(code + sizeof before, &slots[slot], sizeof *slots);
        memcpy(code + sizeof before + sizeof *slots, "\xff\xe0", 2); /* jmp rax */
        if (slots[slot]) slots[slot] = code;
    }
    __builtin___clear_cache(pages, pages + PAGE);
    if (mprotect(pages, PAGE, IS("generated", "hidden") ? PROT_EXEC : PROT_READ | PROT_EXEC)) abort();
    if (!IS("generated", "hidden") && !IS("generated", "static") && !IS("generated", "mapped")) abort();
}

#ifdef UNRESOLVED
void nobody_defines_this(void);
void never_called(void) { nobody_defines_this(); }
#endif

/* A table of `length` slots, followed by what `end` says. */
static void **make_table(void **source) {
    int length = NUMBER("length", 0);
    if (!length) return memcpy(IS("tables", "heap") ? malloc(sizeof functions) : static_table, source, sizeof functions);
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void **end = (void **)(pages + PAGE);
    /* A good function after the first bad word shows whether the loader stops there. */
    for (int i = 0; i < SLOTS; i++) end[i] = abort;
    if (IS("end", "junk")) end[0] = (void *)(uintptr_t)0x21216b6e756a2121;
    if (IS("end", "data")) end[0] = vtable;
    if (IS("end", "heap")) end[0] = malloc(64);
    if (IS("end", "vendor")) end[0] = qCLDrvAPI_clCreateBufferFromImageQCOM;
    if (IS("end", "rodata")) end[0] = "a string";
    if (IS("end", "stub")) end[0] = stub_s_function;
#if defined __x86_64__ && defined __ELF__
    if (IS("end", "stub")) __asm__("lea stub_s_function@PLT(%%rip), %0" : "=r"(end[0]));
#endif
    if (IS("end", "middle")) end[0] = (char *)list_platforms + 4;
    if (IS("end", "protected")) mprotect(end, PAGE, PROT_NONE);
    if (IS("end", "unmapped")) munmap(end, PAGE);
    return memcpy(end - length, source, length * sizeof *source);
}

__attribute__((constructor)) static void load(void) {
    is_direct = IS("kind", "direct") || IS("kind", "adreno");
    is_started = !IS("kind", "adreno") && !IS("kind", "lazy");
    id = NUMBER("id", 0), platform_count = NUMBER("platforms", 1), gpus = NUMBER("gpus", 0), cpus = NUMBER("cpus", 1);
    device_count = gpus + cpus + NUMBER("others", 0);

#define X(name, ...) functions[SLOT_##name] = recording_##name;
    EACH_FUNCTION(X)
#undef X
    functions[SLOT_clGetPlatformIDs] = list_platforms;
    functions[SLOT_clGetPlatformInfo] = get_platform_info;
    functions[SLOT_clGetDeviceIDs] = get_device_ids;
    functions[SLOT_clGetDeviceInfo] = get_device_info;
    functions[SLOT_clGetCommandQueueInfo] = get_queue_info;
    functions[SLOT_clCreateContext] = create_context;
    functions[SLOT_clCreateContextFromType] = create_context_from_type;
    functions[SLOT_clCreateSubDevices] = create_sub_devices;
    functions[SLOT_clGetExtensionFunctionAddress] = look_up;
    functions[SLOT_clGetExtensionFunctionAddressForPlatform] = look_up_for_platform;
    char empty[256], *rest = (char *)option_text("empty", empty, NULL);
    while (rest) {
        int slot = slot_named(strsep(&rest, ","));
        if (slot < 0) abort();
        functions[slot] = NULL;
    }
    if (HAS("meets") && !(in_driver = dlsym(RTLD_DEFAULT, "in_driver"))) abort();
    if (HAS("calls")) loader_function = dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), TEXT("calls", ""));

    void *slots[SLOTS];
    memcpy(slots, functions, sizeof slots);
#ifdef EXPORTS
#define X(name, ...) if (HAS("bound")) slots[SLOT_##name] = name;
    EACH_EXPORT(X)
#undef X
#endif
    if (HAS("alias")) slots[SLOT_clRetainDeviceEXT] = dlsym(RTLD_DEFAULT, "clRetainDevice");
    if (HAS("generated")) generate(slots);
    if (HAS("unmeant")) slots[SLOT_clFlush] = dlsym(RTLD_DEFAULT, "clFlush");
    if (HAS("shared_stub")) slots[SLOT_clFlush] = qCLDrvAPI_clCreateBufferFromImageQCOM;
    if (HAS("marker")) slots[NUMBER("marker", 0)] = (void *)-1;
    if (IS("kind", "icd2")) {
        /* An ICD 2 driver's own table is only for old loaders. */
        for (int slot = 0; slot < SLOTS && !HAS("old_loaders"); slot++) slots[slot] = HAS("blank") ? NULL : abort;
        if (!IS("fault", "second_tag")) slots[SLOT_clGetPlatformIDs] = ICD2_TAG;
        if (!IS("fault", "first_tag")) slots[SLOT_clUnloadCompiler] = ICD2_TAG;
    }
    void **second = IS("tables", "2") ? second_table : IS("tables", "2heap") ? malloc(sizeof slots) : NULL;
    if (second) memcpy(second, slots, sizeof slots);
    /* A loader that takes an object's function from its platform's table must not get away with it. */
    for (int slot = 0; second && slot < SLOTS; slot++)
        if (facts[slot].key >= 0 && strcmp(facts[slot].routing, "Platform") && strcmp(facts[slot].routing, "Device")) slots[slot] = abort;
    void **table = is_direct ? vtable : HAS("table_of") ? *(void ***)platform_of(TEXT("table_of", "")) : make_table(slots);
    for (int p = 0; p < platform_count; p++) {
        struct platform *platform = &platforms[p];
        platform->self.table = p && HAS("own_tables") ? memcpy(malloc(sizeof slots), slots, sizeof slots) : table;
        for (int d = 0; d < MAX_DEVICES; d++) platform->devices[d].table = table;
        platform->object.table = IS("object", "counter") ? (void **)1 : second ? second : table;
        if (p && IS("own_tables", "used")) (platform->object.table = platform->self.table)[SLOT_clFlush] = get_function_address(platform_handle(p), "clFlush");
        platform->control = (struct control){platform_handle(p), device_handle(p, 0), &platform->object, id};
        if (HAS("adopted")) set_dispatch_data(platform_handle(p), functions);
        if (IS("object", "integer")) platform->control.object = (void *)0x20001;
        if (IS("object", "wide")) platform->control.object = (void *)-2;
    }
    if (IS("fault", "null_table")) platforms[0].self.table = NULL;
    if (IS("fault", "wild_table")) platforms[0].self.table = (void **)0x10008;
    event("load");
}
