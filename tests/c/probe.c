/* The client that most tests drive. Each argument is a step that prints one line. P is the index of
 * a platform, or "null", or "f" and an index for a platform of the loader in OTHER_LOADER, whose
 * drivers are in the folder OTHER_VENDORS. A step that calls a mock prints what came back: its id, or an error.
 *
 *   platforms            their names            default           the NULL platform's name
 *   ids:ENTRIES          status, count, and whether the array's tail is untouched
 *   devices:P:TYPE       their names            report            clmuxGetReport's text
 *   call:FUNCTION:P      on an object of P      each:P            every routed export, a line each
 *   verify:P             how many routed exports pass all arguments on and the result back
 *   from_type:P[:TYPE]   clCreateContextFromType; P may also be "none", "other", "wild" or "unmapped"
 *   gl:P                 clGetGLContextInfoKHR, likewise
 *   context:D:P          clCreateContext on D's device with P as the property; D may be "null",
 *                        "none", "unlisted" for a count with no list, or "shared" for Apple's GL sharing
 *   wait:COUNT:P         clWaitForEvents; P may be "none"
 *   extension:NAME[:P]   looks a function up and calls it       found:NAME[:P]   only looks it up
 *   info:QUERY[:SIZE]    clGetICDLoaderInfoOCLICD               unload           clUnloadCompiler
 *   queue:P:NAME:VALUE   clCreateCommandQueueWithProperties, and what the driver got
 *   divide:P:ADDRESS     makes a sub-device at an address ("heap" is one reused block), and uses it
 *   patch:P              puts a function of ours, which returns 99, in clFinish's slot, and calls it
 *   repeat:FUNCTION:P    calls it 1,000 times, and says whether all results were the same
 *   data:P:HOW           makes an ICD 2 object's dispatch data "null", "freed" or "unmapped", or "patched" or "wiped" in place
 *   stray                clFinish on a number that happens to be an address in this program
 *   recycle:P            clFinish through a copy of P's table on the heap, and again once that holds something else
 *   swap:OLD:FILE:NAME   removes the file OLD, and renames FILE to NAME
 *   tableless            clFinish on an object whose first word is NULL */
#include "api.h"
#include <sys/mman.h>

enum { MAX_PLATFORMS = 5000 };
static cl_platform_id platforms[MAX_PLATFORMS];
static cl_uint platform_count;

static int is(const char *word, const char *text) { return word && !strcmp(word, text); }

static cl_platform_id foreign_platform(int index) {
    static cl_platform_id list[8];
    if (!list[0]) {
        char *ours = getenv("OCL_ICD_VENDORS");
        setenv("OCL_ICD_VENDORS", getenv("OTHER_VENDORS"), 1);
        ((clGetPlatformIDs_type)dlsym(dlopen(getenv("OTHER_LOADER"), RTLD_NOW), "clGetPlatformIDs"))(8, list, NULL);
        setenv("OCL_ICD_VENDORS", ours, 1);
    }
    if (!list[index]) printf("no platform f%d\n", index), exit(1);
    return list[index];
}

static cl_platform_id platform_at(const char *index) {
    static void *wild[4];
    if (is(index, "null")) return NULL;
    if (is(index, "wild")) return (cl_platform_id)wild;
    if (is(index, "unmapped")) return (cl_platform_id)0x10008;
    if (*index == 'f') return foreign_platform(atoi(index + 1));
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if ((cl_uint)atoi(index) >= platform_count) printf("no platform %s\n", index), exit(1);
    return platforms[atoi(index)];
}

static struct control *control_at(const char *index) {
    static struct control nulls;
    struct control *control = &nulls;
    if (!is(index, "null") && clGetPlatformInfo(platform_at(index), MOCK_CONTROL, sizeof control, &control, NULL)) abort();
    return control;
}

static void print_platform(cl_platform_id platform, const char *before) {
    char name[256];
    cl_int status = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    status ? printf("%s%d", before, status) : printf("%s%s", before, name);
}

static void print_devices(const cl_device_id *devices, cl_uint count) {
    for (cl_uint i = 0; i < count; i++) {
        char name[256] = "?";
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        printf("%s%s", i ? " " : "", name);
    }
}

/* One caller for each function. It leaves in `words` the values as they were passed. */
#define A(index, type, name) (words[index] = WORD(FROM_WORD(type, words[index])), FROM_WORD(type, words[index]))
#define STATUS(call) call
#define POINTER(call) (intptr_t)call
#define NOTHING(call) (call, 0)
#define X(name, result, kind, parameters, arguments) \
    static intptr_t call_##name(void *function, uint64_t *words) { return kind(((name##_type)function)arguments); }
EACH_FUNCTION(X)
#undef X
#define X(name, ...) call_##name,
static intptr_t (*const callers[])(void *, uint64_t *) = {EACH_FUNCTION(X)};
#undef X

static int is_routed(int slot) { return facts[slot].version && facts[slot].key >= 0; }

/* Calls a function on one of the mock's objects, with a distinct value in every other argument.
 * Gives the status, or failing that the result; says in `is_intact` whether nothing was changed. */
static intptr_t call(int slot, struct control *control, int *is_intact) {
    const struct facts *function = &facts[slot];
    void *address = dlsym(RTLD_DEFAULT, function->name);
    if (!address) return printf("%s is not exported: ", function->name), -9999;
    void *handle = is(function->routing, "Platform") ? control->platform : is(function->routing, "Device") ? control->device : control->object;
    static const char text[] = "text";
    static const cl_context_properties no_properties[] = {0};
    cl_int status = 12345;
    cl_uint made = 0;
    uint64_t words[MAX_ARGUMENTS];
    for (int i = 0; i < function->count; i++) words[i] = 0x8142638400000000u + 0x81000101u * (i + 1) + (slot << 16);
    words[function->key] = function->key_is_list ? (uintptr_t)&handle : (uintptr_t)handle;
    if (function->status >= 0) words[function->status] = (uintptr_t)&status;
    /* The few pointers that a loader or its trace may follow. */
    if (slot == SLOT_clCreateContext) words[0] = (uintptr_t)no_properties;
    if (slot == SLOT_clCreateCommandQueueWithProperties) words[2] = 0;
    if (slot == SLOT_clCreateSubDevices || slot == SLOT_clCreateSubDevicesEXT) words[4] = (uintptr_t)&made;
    if (slot == SLOT_clCreateKernel) words[1] = (uintptr_t)text;
    if (slot == SLOT_clBuildProgram || slot == SLOT_clCompileProgram || slot == SLOT_clLinkProgram || slot == SLOT_clCreateProgramWithBuiltInKernels) words[3] = (uintptr_t)text;

    control->is_recording = 1, control->slot = -1;
    intptr_t result = callers[slot](address, words);
    control->is_recording = 0;
    int was_reached = control->slot == slot;
    if (slot == SLOT_clSVMFree && was_reached) result = control->id;
    *is_intact = was_reached && result == control->id && !memcmp(words, control->arguments, function->count * sizeof *words);
    if (function->status < 0) return result;
    *is_intact &= status == control->id;
    return status < 0 && result ? -9998 : status;
}

static const cl_context_properties *properties_for(const char *which) {
    static cl_context_properties list[3];
    list[0] = is(which, "other") ? CL_CONTEXT_INTEROP_USER_SYNC : CL_CONTEXT_PLATFORM;
    list[1] = is(which, "other") || is(which, "none") ? 0 : (cl_context_properties)platform_at(which);
    return is(which, "none") ? NULL : list;
}

static void *look_up(const char *name, const char *index) {
    return index ? clGetExtensionFunctionAddressForPlatform(platform_at(index), name) : clGetExtensionFunctionAddress(name);
}

static cl_int profiled_finish(cl_command_queue queue) { return 99; }

static void *spoilt_data(const char *how) {
    /* A freed block holds the allocator's pointers, and whatever has been allocated there since. */
    static void *block[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) block[slot] = slot % 2 ? (void *)block : (void *)(uintptr_t)0xa5a5a5a5a5a5a5a5;
    block[SLOT_clFlush] = profiled_finish;
    return is(how, "freed") ? block : is(how, "unmapped") ? mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : NULL;
}

static void step(const char *verb, const char *a, const char *b, const char *c) {
    cl_int status = 12345;
    cl_uint count = 12345;
    int is_intact;
    if (is(verb, "platforms")) {
        status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
        if (status) printf("%d with %u", status, count);
        for (cl_uint i = 0; !status && i < count; i++) print_platform(platforms[i], i ? " " : "");
    } else if (is(verb, "default")) {
        print_platform(NULL, "");
    } else if (is(verb, "ids")) {
        cl_platform_id list[8];
        memset(list, 0x55, sizeof list);
        status = is(a, "nowhere") ? clGetPlatformIDs(1, NULL, NULL) : clGetPlatformIDs(atoi(a), list, &count);
        int written = 0;
        for (int i = 0; i < 8; i++) written += (uint8_t)(uintptr_t)list[i] != 0x55;
        status ? printf("%d", status) : printf("%u, wrote %d", count, written);
    } else if (is(verb, "devices")) {
        cl_device_id devices[16];
        status = clGetDeviceIDs(platform_at(a), strtoull(b, NULL, 0), 16, devices, &count);
        status ? (void)printf("%d", status) : print_devices(devices, count);
    } else if (is(verb, "report")) {
        cl_int (*get_report)(size_t, char *, size_t *) = clGetExtensionFunctionAddress("clmuxGetReport");
        size_t size;
        if (!get_report || get_report(0, NULL, &size)) exit(1);
        char *text = malloc(size);
        if (get_report(size - 1, text, NULL) != CL_INVALID_VALUE || get_report(size, text, NULL)) exit(1);
        printf("%.*s", (int)size - 2, text);
        free(text);
    } else if (is(verb, "call")) {
        printf("%d", (int)call(slot_named(a), control_at(b), &is_intact));
    } else if (is(verb, "each") || is(verb, "verify")) {
        int intact = 0, printed = 0;
        for (int slot = 0; slot < SLOTS; slot++) {
            if (!is_routed(slot) || (is(a, "null") && is(facts[slot].routing, "Platform") && !clGetPlatformIDs(0, NULL, &count))) continue;
            /* Twice, since a function's first call takes a route of its own. */
            int first = call(slot, control_at(a), &is_intact), was_intact = is_intact;
            int second = call(slot, control_at(a), &is_intact);
            if (is(verb, "each")) printf("%s%s %d", printed++ ? "\n" : "", facts[slot].name, first == second ? first : -9997);
            else if (was_intact && is_intact) intact++;
            else if (first != CL_INVALID_OPERATION) printf("%s changed; ", facts[slot].name);
        }
        if (is(verb, "verify")) printf("%d intact", intact);
    } else if (is(verb, "from_type")) {
        clCreateContextFromType(properties_for(a), b ? strtoull(b, NULL, 0) : CL_DEVICE_TYPE_ALL, NULL, NULL, &status);
        printf("%d", status);
    } else if (is(verb, "gl")) {
        /* Programs look it up, since the Khronos loader doesn't export it. */
        clGetGLContextInfoKHR_type found = look_up("clGetGLContextInfoKHR", NULL), exported = dlsym(RTLD_DEFAULT, "clGetGLContextInfoKHR");
        status = found(properties_for(a), CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, NULL, NULL);
        printf("%d", exported && exported(properties_for(a), CL_DEVICES_FOR_GL_CONTEXT_KHR, 0, NULL, NULL) != status ? -9997 : status);
    } else if (is(verb, "context")) {
        int has_device = !is(a, "none") && !is(a, "shared") && !is(a, "unlisted");
        cl_device_id device = has_device ? control_at(a)->device : NULL;
        const cl_context_properties share_group[] = {0x10000000, 1, 0};
        clCreateContext(is(a, "shared") ? share_group : properties_for(b), has_device || is(a, "unlisted"), has_device ? &device : NULL, NULL, NULL, &status);
        printf("%d", status);
    } else if (is(verb, "wait")) {
        printf("%d", clWaitForEvents(atoi(a), is(b, "none") ? NULL : (cl_event *)&control_at(b)->object));
    } else if (is(verb, "extension")) {
        cl_int (*function)(void) = look_up(a, b);
        function ? printf("%d", function()) : printf("NULL");
    } else if (is(verb, "found")) {
        void *function = look_up(is(a, "null") ? NULL : a, b);
        Dl_info where, loader;
        dladdr(dlsym(RTLD_NEXT, "clFinish"), &loader);
        printf(!function ? "NULL" : dladdr(function, &where) && where.dli_fbase == loader.dli_fbase ? "loader's" : "driver's");
    } else if (is(verb, "info")) {
        cl_int (*get_info)(cl_uint, size_t, void *, size_t *) = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
        char text[128];
        size_t size = 0;
        status = get_info(atoi(a), b ? (size_t)atoi(b) : sizeof text, text, &size);
        status ? printf("%d", status) : printf("%s", size == strlen(text) + 1 ? text : "wrong size");
    } else if (is(verb, "unload")) {
        printf("%d %d", clUnloadCompiler(), clUnloadPlatformCompiler(NULL));
    } else if (is(verb, "queue")) {
        struct control *control = control_at(a);
        control->slot = -1;
        clCreateCommandQueueWithProperties(control->object, control->device, (cl_queue_properties[]){strtoul(b, NULL, 0), strtoul(c, NULL, 0), 0}, &status);
        control->slot == SLOT_clCreateCommandQueue ? printf("%d with flags %d", status, (int)control->arguments[2]) : printf("%d", status);
    } else if (is(verb, "divide")) {
        static void *block[2];
        cl_device_partition_property address[] = {is(b, "heap") ? (intptr_t)block : (intptr_t)strtoul(b, NULL, 0), is(b, "heap"), 0};
        cl_device_id device;
        status = clCreateSubDevices(control_at(a)->device, address, 1, &device, NULL);
        printf("%d", status ? status : clReleaseDevice(device));
    } else if (is(verb, "patch")) {
        void ***object = control_at(a)->object;
        (*object)[SLOT_clFinish] = profiled_finish;
        printf("%d", clFinish((cl_command_queue)object));
    } else if (is(verb, "repeat")) {
        struct control *control = control_at(b);
        int first = call(slot_named(a), control, &is_intact), is_same = 1;
        for (int i = 1; i < 1000; i++) is_same &= call(slot_named(a), control, &is_intact) == first;
        printf("%d%s", first, is_same ? "" : " at first");
    } else if (is(verb, "data")) {
        void ***object = control_at(a)->object;
        if (is(b, "patched")) object[1][SLOT_clFlush] = profiled_finish;
        else if (is(b, "wiped")) object[1][SLOT_clGetPlatformInfo] = object[1][SLOT_clFlush] = NULL;
        else object[1] = spoilt_data(b);
        printf("%s", b);
    } else if (is(verb, "stray")) {
        static void *word = &word;
        printf("%d", clFinish((cl_command_queue)&word));
    } else if (is(verb, "recycle")) {
        void **object[] = {memcpy(malloc(SLOTS * sizeof(void *)), *(void **)control_at(a)->object, SLOTS * sizeof(void *))};
        printf("%d ", clFinish((cl_command_queue)object));
        for (int slot = 0; slot < SLOTS; slot++) (*object)[slot] = profiled_finish;
        printf("%d", clFinish((cl_command_queue)object));
        free(*object);
    } else if (is(verb, "swap")) {
        printf("%d", remove(a) || rename(b, c));
    } else if (is(verb, "tableless")) {
        printf("%d", clFinish((cl_command_queue)(void *[2]){NULL}));
    } else {
        printf("unknown step %s\n", verb), exit(1);
    }
    printf("\n");
}

int main(int count, char **arguments) {
#ifdef TAKES_ADDRESSES
    if ((void *)clFinish != dlsym(RTLD_DEFAULT, "clFinish") || (void *)clFinish == dlsym(RTLD_NEXT, "clFinish")) abort();
#endif
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        char *rest = arguments[i], *verb = strsep(&rest, ":"), *a = strsep(&rest, ":"), *b = strsep(&rest, ":");
        step(verb, a, b, rest);
    }
    print_loader(RTLD_DEFAULT);
}
