/* Links all of Qualcomm's functions, and calls each on an object of the platform whose index is its
 * argument. It prints each function's name and status on a line. */
#define QUALCOMM_CLIENT
#include "android_qualcomm.h"

int main(int count, char **arguments) {
    cl_platform_id platforms[4], platform;
    cl_device_id device;
    if (clGetPlatformIDs(4, platforms, NULL)) return 1;
    platform = platforms[atoi(arguments[1])];
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 1;

    /* A mock has one object that serves as every kind. */
    struct control *mock = NULL;
    void *context, *queue, *buffer, *event, *other = &other;
    if (!clGetPlatformInfo(platform, MOCK_CONTROL, sizeof mock, &mock, NULL)) {
        context = queue = buffer = event = mock->object;
    } else {
        context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
        queue = clCreateCommandQueue(context, device, 0, NULL);
        buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
        event = clCreateUserEvent(context, NULL);
    }

    cl_int status;
#define ARGUMENT(type, n) , VALUE(type, n)
#define ANSWERS(name, kind, ...) printf(#name " %d\n", (cl_int)qualcomm_##name(kind __VA_ARGS__));
#define MAKES(name, kind, ...) status = 0, qualcomm_##name(kind __VA_ARGS__, &status), printf(#name " %d\n", status);
    EACH_QUALCOMM
    print_loader(RTLD_DEFAULT);
}
