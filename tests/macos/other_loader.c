/* Just enough of a loader that is not clmux for a program to ask it its name. */
#include "api.h"
#include "options.h"

static cl_int about(cl_uint query, size_t size, void *value, size_t *size_ret) {
    return answer_text(query == 3 ? "another loader" : "Khronos OpenCL ICD Loader", size, value, size_ret);
}

void *clGetExtensionFunctionAddress(const char *name) { return about; }

cl_int clGetPlatformIDs(cl_uint entries, cl_platform_id *list, cl_uint *count) { return CL_PLATFORM_NOT_FOUND_KHR; }
