/* Enough of Android's linker and log to show, on Linux, which route a library is opened by. It is
 * preloaded, and is also found as libdl.so, libvndksupport.so and liblog.so.
 *
 * Options: namespace  there is a `sphal`, given out by the Android 8 function with -DOLD_LOOKUP;
 *          helper     there is a libvndksupport.so;
 *          isolated   plain dlopen refuses the vendor's files, as from Android 10;
 *          denied     reading them is forbidden, as by SELinux;   chatty   prints the route taken */
#include "api.h"
#include "android_dlext.h"
#include "options.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static char sphal, refusal[1024];
static int is_refused;

static int is_vendor_s(const char *path) { return path && strstr(path, "/root/vendor/lib") && !access(path, F_OK); }

static void *refuse(const char *path, const char *why) {
    snprintf(refusal, sizeof refusal, "dlopen failed: library \"%s\" %s", path, why);
    is_refused = 1;
    return NULL;
}

static void *open_by(const char *route, const char *path, int flags) {
    if (is_vendor_s(path) && HAS("denied")) return refuse(path, "not found");
    if (is_vendor_s(path) && HAS("chatty")) printf("route: %s\n", route);
    is_refused = 0;
    return ((void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}

void *dlopen(const char *path, int flags) {
    if (path && !strcmp(path, "libvndksupport.so") && !HAS("helper")) return refuse(path, "not found");
    if (is_vendor_s(path) && HAS("isolated")) return refuse(path, "needed or dlopened by \"x\" is not accessible for the namespace \"y\"");
    return open_by("dlopen", path, flags);
}

char *dlerror(void) { return is_refused ? is_refused = 0, refusal : ((char *(*)(void))dlsym(RTLD_NEXT, "dlerror"))(); }

int open64(const char *path, int flags, ...) {
    return is_vendor_s(path) && HAS("denied") ? errno = EACCES, -1 : openat(AT_FDCWD, path, flags, 0600);
}

#ifdef OLD_LOOKUP
void *android_get_exported_namespace(const char *name)
#else
void *__loader_android_get_exported_namespace(const char *name)
#endif
{
    return HAS("namespace") && !strcmp(name, "sphal") ? &sphal : NULL;
}

void *android_dlopen_ext(const char *path, int flags, const struct dlextinfo *info) {
    if (info->flags != USE_NAMESPACE || info->namespace != &sphal) abort();
    return open_by("namespace", path, flags);
}

void *android_load_sphal_library(const char *path, int flags) { return open_by("helper", path, flags); }

int __android_log_write(int priority, const char *tag, const char *text) { return printf("logcat %s: %s\n", tag, text); }
