/* Makes its last call from a destructor function of the program itself. */
#include "api.h"

static struct control *control;

__attribute__((destructor)) static void end(void) { printf("destructor: %d\n", clFinish(control->object)), fflush(stdout); }

int main(void) {
    cl_platform_id platform;
    if (clGetExtensionFunctionAddress("clmuxGetReport")) puts("loader: clmux");
    return clGetPlatformIDs(1, &platform, NULL) || clGetPlatformInfo(platform, MOCK_CONTROL, sizeof control, &control, NULL);
}
