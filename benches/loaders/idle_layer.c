/* A layer that only passes every call on. */
#include "api.h"

static void *const *beneath;

#define A(index, type, name) name
#define X(name, result, kind, parameters, arguments) \
    static result pass_##name parameters { return ((name##_type)beneath[SLOT_##name])arguments; }
EACH_FUNCTION(X)
#undef X
#define X(name, ...) pass_##name,
static void *table[] = {EACH_FUNCTION(X)};

cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_ret) {
    return answer(&(cl_uint){100}, sizeof(cl_uint), size, value, size_ret);
}

cl_int clInitLayer(cl_uint entries, void *const *target, cl_uint *entries_ret, void ***table_ret) {
    beneath = target, *table_ret = table, *entries_ret = entries < SLOTS ? entries : SLOTS;
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint entries, void *const *target, cl_uint *entries_ret, void ***table_ret, void *properties) {
    return clInitLayer(entries, target, entries_ret, table_ret);
}
