/* The least that a program can do with a loader that it links. */
#include "api.h"

int main(void) {
    cl_uint count = 0;
    char name[128];
    clGetPlatformIDs(0, NULL, &count);
    cl_int (*get_info)(cl_uint, size_t, void *, size_t *) = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    get_info(3, sizeof name, name, NULL);
    printf("%u\nloader: %s\n", count, name);
}
