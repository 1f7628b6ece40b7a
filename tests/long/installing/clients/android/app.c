/* An app's native library, which uses both of the module's headers. */
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <clmux.h>

int is_on_clmux(void) { return clGetExtensionFunctionAddress(CLMUX_GET_REPORT) != NULL; }
