/* Stands in for the process of an app: app_process FOLDER GRANTED ARGUMENT...
 *
 * It makes an isolated namespace for the app's libraries in FOLDER, as Android's libnativeloader does,
 * and links it to the vendor's for the names in GRANTED. Then it runs `main` in FOLDER/libmain.so. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "android_dlext.h"

enum { ISOLATED = 1 };

static void *check(void *result) {
    if (!result) puts(dlerror()), exit(1);
    return result;
}

int main(int count, char **arguments) {
    /* An app's standard error goes nowhere. The linker complains there of each library that isn't public. */
    freopen("/dev/null", "w", stderr);
    void *linker = check(dlopen("libdl_android.so", RTLD_LAZY));
    void *(*create)(const char *, const char *, const char *, uint64_t, const char *, void *) = dlsym(linker, "android_create_namespace");
    void (*link)(void *, void *, const char *) = dlsym(linker, "android_link_namespaces");
    void *(*exported)(const char *) = dlsym(linker, "android_get_exported_namespace");

    struct dlextinfo options = {USE_NAMESPACE};
    options.namespace = check(create("classloader-namespace", NULL, arguments[1], ISOLATED, "/data:/mnt/expand", NULL));
    link(options.namespace, NULL, "libc.so:libdl.so:libm.so:liblog.so");
    if (*arguments[2]) link(options.namespace, check(exported("sphal")), arguments[2]);

    /* This is System.loadLibrary("OpenCL"), and then the app's own library. */
    check(android_dlopen_ext("libOpenCL.so", RTLD_LAZY, &options));
    int (*run)(int, char **) = check(dlsym(check(android_dlopen_ext("libmain.so", RTLD_LAZY, &options)), "main"));
    return run(count - 2, arguments + 2);
}
