/* Prints the name of the loader that answers: the one it links, or the one that dlopen gives for its argument. */
#include "api.h"

int main(int count, char **arguments) {
    void *library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : RTLD_DEFAULT;
    if (count > 1 && !library) return puts(dlerror()), 1;
    void *(*look_up)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
    cl_int (*about)(cl_uint, size_t, void *, size_t *) = look_up("clGetICDLoaderInfoOCLICD");
    char name[100];
    return about(3, sizeof name, name, NULL) || puts(name) < 0;
}
