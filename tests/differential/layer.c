/* A layer with a short table, which tells the client when a call to clFinish passes through it. */
#define _GNU_SOURCE
#include "common.h"

static const cl_icd_dispatch *below;

static cl_int finish(cl_command_queue queue) {
    ++*(int *)dlsym(RTLD_DEFAULT, "layers_passed");
    return below->clFinish(queue);
}

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_ret) {
    enum { CL_LAYER_API_VERSION = 0x4240 };
    if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (value) *(cl_uint *)value = 100;
    if (size_ret) *size_ret = sizeof(cl_uint);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **own) {
    static const cl_icd_dispatch table = {.clFinish = finish};
    below = target, *own = &table;
    *own_count = offsetof(cl_icd_dispatch, clFinish) / sizeof(void *) + 1;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
                                        const cl_icd_dispatch **own, const void *properties) {
    return clInitLayer(count, target, own_count, own);
}
