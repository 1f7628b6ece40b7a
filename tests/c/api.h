/* The function table, for the mocks and clients. functions.h is generated from src/api/table.rs.
 *
 * EACH_FUNCTION(X) gives X(name, result type, kind, (parameters), (A(index, type, name), ...)),
 * where kind is STATUS, POINTER or NOTHING, and the user defines A.
 * EACH_EXPORT(X) gives the exported ones; with EXPORTS defined as 12, those of Apple's 1.2. */
#ifndef API_H
#define API_H
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "functions.h"

typedef void (*context_callback)(cl_context, void *);
typedef void (*error_callback)(const char *, const void *, size_t, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);
typedef void (*mem_callback)(cl_mem, void *);
typedef void (*native_kernel)(void *);
typedef void (*program_callback)(cl_program, void *);
typedef void (*svm_free_callback)(cl_command_queue, cl_uint, void **, void *);

#define X(name, ...) SLOT_##name,
enum { EACH_FUNCTION(X) SLOTS, MAX_ARGUMENTS = 16 };
#undef X

#define X(name, result, kind, parameters, arguments) typedef result(*name##_type) parameters;
EACH_FUNCTION(X)
#undef X

static const struct facts {
    const char *name;
    int version; /* of the symbol: 12 for OPENCL_1.2, 0 if not exported */
    const char *routing;
    int count;       /* of arguments */
    int key;         /* the argument that it routes on, or -1 */
    int key_is_list; /* if so, the argument before it is its length */
    int status;      /* the errcode_ret argument, or -1 */
} facts[SLOTS] = {FUNCTION_FACTS};

static inline int slot_named(const char *name) {
    for (int slot = 0; slot < SLOTS; slot++)
        if (!strcmp(facts[slot].name, name)) return slot;
    return -1;
}

#define SPREAD(...) __VA_ARGS__

/* Any argument as 64 bits, and back, without losing half of a cl_ulong on a 32-bit processor. */
#define WORD(value) _Generic(value, cl_ulong: (value), default: (uintptr_t)(value))
#define FROM_WORD(type, word) ((type)_Generic((type)0, cl_ulong: (word), default: (uintptr_t)(word)))

/* What a client gets from clGetPlatformInfo(MOCK_CONTROL) on a mock driver. */
enum { MOCK_CONTROL = 0x7001 };
struct control {
    void *platform, *device, *object;
    int id; /* what its functions return */
    int is_recording, slot;
    uint64_t arguments[MAX_ARGUMENTS];
};

static inline cl_int answer(const void *data, size_t length, size_t size, void *value, size_t *size_ret) {
    if (value && size < length) return CL_INVALID_VALUE;
    if (value) memcpy(value, data, length);
    if (size_ret) *size_ret = length;
    return CL_SUCCESS;
}

static inline cl_int answer_text(const char *text, size_t size, void *value, size_t *size_ret) {
    return answer(text, strlen(text) + 1, size, value, size_ret);
}

/* Every client prints this, so that no test can pass on the wrong loader. */
static inline void print_loader(void *library) {
    clGetExtensionFunctionAddress_type look_up = dlsym(library, "clGetExtensionFunctionAddress");
    cl_int (*get_info)(cl_uint, size_t, void *, size_t *) = look_up("clGetICDLoaderInfoOCLICD");
    char name[128] = "unknown";
    if (get_info) get_info(3, sizeof name, name, NULL);
    printf("loader: %s\n", name);
}
#endif
