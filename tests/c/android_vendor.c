/* The vendor libraries that only lead to a driver. Its path is the option `to`.
 *
 * -DSHIM    the Pixel and automotive shim
 * -DLOADER  a vendor's own ICD loader
 * neither   a forwarder with no functions, to be linked to the driver */
#include "api.h"
#include "options.h"

#ifdef SHIM
static void *driver;
void enableOpenCL(void) { driver = dlopen(TEXT("to", ""), RTLD_LAZY); }
void *loadOpenCLPointer(const char *name) { return driver ? dlsym(driver, name) : NULL; }
#endif

#ifdef LOADER
cl_int clGetPlatformIDs(cl_uint entries, cl_platform_id *list, cl_uint *count) {
    /* The real ones hang here, on loading themselves as a driver. */
    if (strstr(getenv("OCL_ICD_FILENAMES") ?: "", "libOpenCL.so")) abort();
    void *driver = dlopen(TEXT("to", ""), RTLD_LAZY);
    if (!driver) return CL_PLATFORM_NOT_FOUND_KHR;
    clGetExtensionFunctionAddress_type look_up = dlsym(driver, "clGetExtensionFunctionAddress");
    return ((clGetPlatformIDs_type)look_up("clIcdGetPlatformIDsKHR"))(entries, list, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_ret) {
    return (*(cl_icd_dispatch **)platform)->clGetPlatformInfo(platform, name, size, value, size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint entries, cl_device_id *list, cl_uint *count) {
    return (*(cl_icd_dispatch **)platform)->clGetDeviceIDs(platform, type, entries, list, count);
}

cl_int clFinish(cl_command_queue queue) { return (*(cl_icd_dispatch **)queue)->clFinish(queue); }
void *clGetExtensionFunctionAddress(const char *name) { return NULL; }
#endif
