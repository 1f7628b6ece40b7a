/* Opens the loader by the one name that development packages add, as some programs do. */
#include <dlfcn.h>

int main(void) { return !dlopen("libOpenCL.so", RTLD_NOW); }
