/* Prints what the first platform and its GPU say of themselves, and what a few calls give.
 *
 * With a path, it opens that vendor library as Android's own components do, with no clmux between.
 * The two outputs must be the same. */
#include "api.h"

static void *library;

#define CALL(name, ...) ((name##_type)dlsym(library, #name))(__VA_ARGS__)

static void print_bytes(const char *what, unsigned name, cl_int status, const unsigned char *bytes, size_t size) {
    printf("%s %#x: %d ", what, name, status);
    for (size_t i = 0; !status && i < size; i++) printf(bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\%o", bytes[i]);
    printf("\n");
}

/* The last three arguments of every query are added. */
#define QUERY(function, name, ...)                                         \
    do {                                                                   \
        unsigned char value[8192] = {0};                                   \
        size_t size = 0;                                                   \
        cl_int status = (function)(__VA_ARGS__, name, sizeof value, value, &size); \
        print_bytes(#function, name, status, value, size);                 \
    } while (0)

/* Those of Qualcomm's functions that work without a context, if the vendor's library has them. */
static void ask_qualcomm(cl_device_id device, const char *extensions) {
    cl_int (*device_image)(cl_device_id, size_t, size_t, void *, cl_uint, size_t, void *, size_t *) = dlsym(library, "clGetDeviceImageInfoQCOM");
    cl_int (*image)(cl_device_id, cl_mem_flags, void *, void *, cl_uint, size_t, void *, size_t *) = dlsym(library, "clQueryImageInfoQCOM");
    cl_int (*counters)(cl_device_id, size_t, cl_uint, size_t, void *, size_t *) = dlsym(library, "clGetPerfMonitorGroupInfoQCOM");
    cl_int (*versions)(cl_int *, cl_int *, cl_uint, cl_uint *) = dlsym(library, "clQueryMLInterfaceVersionsQCOM");
    cl_int (*hint)(cl_context, cl_uint) = dlsym(library, "clSetPerfHintQCOM");
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 100, 50};
    QUERY(device_image, CL_IMAGE_ROW_PITCH, device, 100, 50, &format);
    if (strstr(extensions, "cl_qcom_extended_query_image_info"))
        QUERY(image, CL_IMAGE_ROW_PITCH, device, CL_MEM_READ_ONLY, &format, &description);
    QUERY(counters, 0, device, 0);
    cl_uint count = 0;
    cl_int status = versions(NULL, NULL, 0, &count);
    printf("versions: %d, %u\nhint: %d\n", status, count, hint(NULL, 0));
}

int main(int count, char **arguments) {
    void *ours = library = dlopen("libOpenCL.so", RTLD_LAZY);
    if (count > 1) {
        void *(*open_in_sphal)(const char *, int) = dlsym(dlopen("libvndksupport.so", RTLD_LAZY), "android_load_sphal_library");
        if (!(library = open_in_sphal(arguments[1], RTLD_LAZY))) return puts("the vendor's library didn't open"), 1;
    }
    clGetPlatformInfo_type platform_info = dlsym(library, "clGetPlatformInfo");
    clGetDeviceInfo_type device_info = dlsym(library, "clGetDeviceInfo");
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    if ((status = CALL(clGetPlatformIDs, 1, &platform, NULL))) return printf("no platform: %d\n", status), 1;
    /* On the mock of the kernel's driver, the newer Adreno finds its GPU only from the second call. */
    CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    for (int name = CL_PLATFORM_PROFILE; name <= CL_PLATFORM_EXTENSIONS; name++) QUERY(platform_info, name, platform);
    if ((status = CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL))) return printf("no GPU: %d\n", status), 1;
    for (int name = CL_DEVICE_TYPE; name <= CL_DEVICE_EXTENSIONS; name++) QUERY(device_info, name, device);
    printf("retain: %d\n", CALL(clRetainDevice, device));
    CALL(clCreateContext, NULL, 1, &device, NULL, NULL, &status);
    printf("context: %d\n", status);

    char extensions[8192] = "";
    device_info(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    if (strstr(extensions, "cl_qcom_")) ask_qualcomm(device, extensions);
    if (count > 1) puts("loader: the vendor's");
    else print_loader(ours);
}
