/* The mock driver, with just enough more to do the work of doctor's kernel, and more ways to fail.
 *
 * Options        vendor=ID   its devices' vendor;  no_compiler;  marks=FILE  made when it is loaded
 *                noisy       prints half a line and a control character, and closes standard input
 *                forks=FILE  leaves a process behind, which holds a lock on that file
 *                does=crash | hang | exit | wrong | error    at=load | list | build | run | exit
 *                device=N    only on that device;  beside=NAME  only once that mock or library is loaded too
 * No device      without_file=FILE  while that is absent;  with_variable=NAME  while that is set
 *                without_variable=NAME  while that is unset
 *                -DHELPER="libx.so"  while that library, which it opens late, doesn't load
 * Other          -DCOMPILER="libx.so"  builds fail while that library doesn't load
 *                small_bar   prints Intel's warning of that
 *                -DRELEASE="25.1.30000"  a string in its file, as Intel's runtime has */
#include "../c/mock_driver.c"
#include <fcntl.h>
#include <sys/file.h>

static cl_uint numbers[1024];
static cl_device_id chosen;

static int is_loaded(const char *name) { return getenv(name) || dlopen(name, RTLD_LAZY | RTLD_NOLOAD); }

/* Whether the call should fail, if the process lives on. */
static int misbehaves(const char *at) {
    if (!IS("at", at) || (HAS("beside") && !is_loaded(TEXT("beside", "")))) return 0;
    if (HAS("device") && chosen != device_handle(0, NUMBER("device", 0))) return 0;
    fprintf(stderr, "last words of %s\n", TEXT("name", ""));
    if (IS("does", "crash")) abort();
    if (IS("does", "exit")) exit(0);
    while (IS("does", "hang")) pause();
    return IS("does", "wrong") || IS("does", "error");
}

static void *create(void) { return &platforms[0].object; }

static void *choose_device(void *properties, cl_uint count, cl_device_id *devices) { return chosen = *devices, create(); }

static void *create_buffer(void *context, cl_mem_flags flags, size_t size, void *data) { return memcpy(numbers, data, size), create(); }

static cl_int build(void) {
#ifdef COMPILER
    if (!dlopen(COMPILER, RTLD_NOW)) return CL_BUILD_PROGRAM_FAILURE;
#endif
    return misbehaves("build") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build_log(void *program, void *device, cl_uint name, size_t size, void *value, size_t *size_ret) {
    cl_build_status status = CL_BUILD_ERROR;
    if (name == CL_PROGRAM_BUILD_STATUS) return answer(&status, sizeof status, size, value, size_ret);
    return answer_text("error: no back end", size, value, size_ret);
}

static cl_int program_devices(void *program, cl_uint name, size_t size, void *value, size_t *size_ret) {
    return name == CL_PROGRAM_DEVICES ? answer(&chosen, sizeof chosen, size, value, size_ret) : CL_INVALID_VALUE;
}

static cl_int run(void *queue, void *kernel, cl_uint dimensions, size_t *offset, size_t *items) {
    for (cl_uint i = 0; i < *items; i++) numbers[i] = numbers[i] * 3 + i;
    numbers[*items - 1] += misbehaves("run");
    return CL_SUCCESS;
}

static cl_int read_buffer(void *queue, void *buffer, cl_bool blocks, size_t offset, size_t size, void *data) {
    return memcpy(data, numbers, size), CL_SUCCESS;
}

#ifdef RELEASE
const char release[] = "\0" RELEASE;
#endif

static int has_no_device(void) {
#ifdef HELPER
    if (!dlopen(HELPER, RTLD_NOW)) return 1;
#endif
    return (HAS("without_file") && access(TEXT("without_file", ""), R_OK | W_OK))
        || (HAS("with_variable") && getenv(TEXT("with_variable", "")))
        || (HAS("without_variable") && !getenv(TEXT("without_variable", "")));
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint entries, cl_device_id *list, cl_uint *count_ret) {
    if (has_no_device()) return CL_DEVICE_NOT_FOUND;
    return misbehaves("list") ? CL_OUT_OF_RESOURCES : get_device_ids(platform, type, entries, list, count_ret);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_ret) {
    cl_uint number = name == CL_DEVICE_VENDOR_ID ? NUMBER("vendor", 0) : !HAS("no_compiler");
    if (name != CL_DEVICE_VENDOR_ID && name != CL_DEVICE_COMPILER_AVAILABLE) return get_device_info(device, name, size, value, size_ret);
    return answer(&number, sizeof number, size, value, size_ret);
}

__attribute__((destructor)) static void leave(void) { misbehaves("exit"); }

/* Runs after the mock's own constructor, which comes first in the file. */
__attribute__((constructor)) static void extend(void) {
    void **table = static_table;
    table[SLOT_clCreateCommandQueue] = table[SLOT_clCreateProgramWithSource] = table[SLOT_clCreateKernel] = create;
    table[SLOT_clCreateContext] = choose_device;
    table[SLOT_clCreateBuffer] = create_buffer;
    table[SLOT_clBuildProgram] = build;
    table[SLOT_clGetProgramInfo] = program_devices;
    table[SLOT_clGetProgramBuildInfo] = build_log;
    table[SLOT_clEnqueueNDRangeKernel] = run;
    table[SLOT_clEnqueueReadBuffer] = read_buffer;
    table[SLOT_clGetDeviceIDs] = device_ids;
    table[SLOT_clGetDeviceInfo] = device_info;

    setenv(TEXT("name", "mock"), "loaded", 1);
    if (HAS("noisy")) printf("{\"half a line\033[2J"), fflush(stdout), close(0);
    if (HAS("forks")) {
        flock(open(TEXT("forks", ""), O_RDWR | O_CREAT, 0666), LOCK_SH);
        if (!fork()) sleep(60), _exit(0);
    }
    if (HAS("small_bar")) fputs("WARNING: Small BAR detected for device 0000:03:00.0\n", stderr);
    if (HAS("marks")) close(creat(TEXT("marks", ""), 0666));
    misbehaves("load");
}
