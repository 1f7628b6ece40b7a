/* The functions that Qualcomm's libOpenCL.so exports beyond the standard ones. A mock driver that is
 * compiled with -includeandroid_qualcomm.h defines them, and android_qualcomm.c calls them.
 *
 * A row has a name, the kind of the first argument, and the arguments after that: W is a pointer or a
 * size, U has 32 bits and L has 64. A MAKES function returns an object, and ends with a status.
 * The mock's functions give 5 if every argument has the value that the client passes, and -5 if not. */
#include "api.h"
#include <stdarg.h>

#define INFO U(20) W(21) W(22) W(23)
#define EVENTS U(30) W(31) W(32)
#define RECORDING W(1) W(2) W(3) W(4) W(5) W(6) W(7) W(8) W(9)
#define EACH_QUALCOMM                                                                       \
    MAKES(clCreateBufferFromImageQCOM, buffer, L(1))                                        \
    MAKES(clCreateFromEGLImageIMG, context, L(1) W(2) W(3))                                 \
    MAKES(clCreatePerfMonitorQCOM, context, W(1) U(2) W(3))                                 \
    MAKES(clDataExtensionQCOM, context, U(1) W(2) W(3) U(4) W(5) W(6) W(7))                 \
    MAKES(clNewRecordingQCOM, queue, )                                                      \
    ANSWERS(clEndRecordingQCOM, other, )                                                    \
    ANSWERS(clEnqueueBeginPerfMonitorQCOM, queue, W(1) EVENTS)                              \
    ANSWERS(clEnqueueEndPerfMonitorQCOM, queue, W(1) EVENTS)                                \
    ANSWERS(clEnqueueReadPerfMonitorQCOM, queue, W(1) U(2) W(3) EVENTS)                     \
    ANSWERS(clEnqueueRecordingQCOM, queue, RECORDING EVENTS)                                \
    ANSWERS(clEnqueueRecordingSVMQCOM, queue, RECORDING W(10) W(11) W(12) W(13) EVENTS)     \
    ANSWERS(clEnqueueXNDRangeKernelQCOM, queue, W(1) U(2) W(3) W(4) W(5) W(6) W(7) W(8))    \
    ANSWERS(clEventWaitForSubmissionQCOM, event, )                                          \
    ANSWERS(clGetDeviceImageInfoQCOM, device, W(1) W(2) W(3) INFO)                          \
    ANSWERS(clGetImageRequirementsInfoEXT, context, W(1) L(2) W(3) W(4) INFO)               \
    ANSWERS(clGetMLInterfaceQCOM, other, U(1) U(2))                                         \
    ANSWERS(clGetPerfMonitorCounterInfoQCOM, device, W(1) INFO)                             \
    ANSWERS(clGetPerfMonitorGroupInfoQCOM, device, W(1) INFO)                               \
    ANSWERS(clGetPerfMonitorInfoQCOM, other, INFO)                                          \
    ANSWERS(clGetSyncObjFromCLEventQCOM, event, W(1))                                       \
    ANSWERS(clQueryImageInfoQCOM, device, L(1) W(2) W(3) INFO)                              \
    ANSWERS(clQueryMLInterfaceVersionsQCOM, other, W(1) U(2) W(3))                          \
    ANSWERS(clReleasePerfMonitorQCOM, other, )                                              \
    ANSWERS(clReleaseRecordingQCOM, other, )                                                \
    ANSWERS(clRetainPerfMonitorQCOM, other, )                                               \
    ANSWERS(clRetainRecordingQCOM, other, )                                                 \
    ANSWERS(clSetPerfHintQCOM, context, U(1))

/* A value with bits in both halves of its type, so that a wrong width shows. */
#define VALUE(type, n) ((type)(0x8100000082000000u + n))
#define W(n) ARGUMENT(uintptr_t, n)
#define U(n) ARGUMENT(cl_uint, n)
#define L(n) ARGUMENT(cl_ulong, n)

/* On Android's processors, variable arguments are passed as fixed ones are. Khronos's headers declare
 * some of the names, so the functions have other names in C. */
#define ANSWERS(name, ...) intptr_t qualcomm_##name(void *handle, ...) __asm__(#name);
#define MAKES ANSWERS
EACH_QUALCOMM
#undef ANSWERS
#undef MAKES

#ifndef QUALCOMM_CLIENT
#define ARGUMENT(type, n) && va_arg(list, type) == VALUE(type, n)
#define DEFINE(name, arguments, ending)           \
    intptr_t qualcomm_##name(void *handle, ...) { \
        va_list list;                             \
        va_start(list, handle);                   \
        cl_int result = 1 arguments ? 5 : -5;     \
        ending;                                   \
        va_end(list);                             \
        return result;                            \
    }
#define ANSWERS(name, kind, arguments) DEFINE(name, arguments, )
#define MAKES(name, kind, arguments) DEFINE(name, arguments, *va_arg(list, cl_int *) = result)
EACH_QUALCOMM
#endif
