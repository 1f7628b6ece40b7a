/* Takes the steps in its arguments, and prints what each achieved after the step's own text.
 * A step that achieves nothing prints nothing. `Step` in scenario.rs describes them. */
#define _GNU_SOURCE
#include "common.h"

enum { MAX_ARGUMENTS = 14, LIST_LENGTH = 8 };
enum route { EXPORTED, LOOKED_UP, LOOKED_UP_FOR_PLATFORM };
/* A call's `form` has these bits. The rest of it seeds the arguments. */
enum { NULL_PLATFORM = 1, NULL_STATUS = 2 };

static void *loaders[2];
static struct handles { void *platform, *device, *objects[KINDS]; } known[MAX_DRIVERS][MAX_PLATFORMS];
static const char *step;

static word words[MAX_ARGUMENTS];
static struct { int slot, kind, times, driver, copy; } awaited = {-1};
EXPORT int layers_passed;

#define DEFINE(name, slot, returned, classes, parameters, as_words, from_words) \
    static word call_##name(void *function) { return (word)((returned(*) parameters)function)from_words; }
EACH_FUNCTION(DEFINE)

#define DESCRIBE(name, slot, returned, classes, ...) [slot] = {#name, classes, call_##name},
static const struct { const char *name, *classes; word (*call)(void *); } functions[SLOTS] = {EACH_FUNCTION(DESCRIBE)};

/* A loader may put the default platform in place of a NULL one, and may copy context properties. */
static int is_passed_on(char class, word given, word received) {
    if (strchr("pP", class) && !given) return 1;
    return class == 'P' ? received && !memcmp((void *)given, (void *)received, 3 * sizeof(word)) : given == received;
}

EXPORT int hear(int driver, int copy, int slot, const word *arguments) {
    if (slot != awaited.slot) return -1;
    for (int i = 0; functions[slot].classes[i + 1]; i++)
        if (!is_passed_on(functions[slot].classes[i + 1], words[i], arguments[i])) return -1;
    awaited.times++, awaited.driver = driver, awaited.copy = copy;
    return awaited.kind;
}

#define IN(loader, name) ((__typeof__(&name))dlsym(loaders[loader], #name))

static void *look_up(int loader, const char *name) {
    return ((void *(*)(const char *))dlsym(loaders[loader], "clGetExtensionFunctionAddress"))(name);
}

static void list(int loader) {
    cl_platform_id platforms[64];
    cl_uint count = 0;
    if (IN(loader, clGetPlatformIDs)(64, platforms, &count) != CL_SUCCESS) return;
    for (cl_uint i = 0; i < count; i++) {
        char name[64] = "";
        int d, p;
        IN(loader, clGetPlatformInfo)(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (sscanf(name, "%d.%d", &d, &p) != 2) continue;
        cl_device_id device = NULL;
        cl_int status = IN(loader, clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
        known[d][p].platform = platforms[i], known[d][p].device = device;
        printf("%s => platform %s, whose devices give %d\n", step, name, status);
    }
}

static void call(int loader, int route, int slot, struct handles *handles, int kind, int kind_returned, unsigned form) {
    const char *name = functions[slot].name, *classes = functions[slot].classes;
    if (!handles->platform) return;
    void *function = route == EXPORTED    ? dlsym(loaders[loader], name)
                     : route == LOOKED_UP ? look_up(loader, name)
                                          : IN(loader, clGetExtensionFunctionAddressForPlatform)(handles->platform, name);
    if (!function) return;

    static word zeros[MAX_ARGUMENTS][32];
    void *devices[LIST_LENGTH], *objects[LIST_LENGTH];
    for (int i = 0; i < LIST_LENGTH; i++) devices[i] = handles->device, objects[i] = handles->objects[kind];
    word properties[] = {CL_CONTEXT_PLATFORM, (word)handles->platform, 0};
    cl_int status = 1;
    srandom(form);
    for (int i = 0; classes[i + 1]; i++) {
        char class = classes[i + 1];
        if ((strchr("dD", class) && !devices[0]) || (strchr("oO", class) && !objects[0])) return;
        switch (class) {
        case 'p': words[i] = form & NULL_PLATFORM ? 0 : (word)handles->platform; break;
        case 'P': words[i] = form & NULL_PLATFORM ? 0 : (word)properties; break;
        case 'd': words[i] = (word)devices[0]; break;
        case 'D': words[i] = (word)devices; break;
        case 'o': words[i] = (word)objects[0]; break;
        case 'O': words[i] = (word)objects; break;
        case 'e': words[i] = form & NULL_STATUS ? 0 : (word)&status; break;
        case 's': words[i] = (word) "clSomethingMOCK"; break;
        case 'c': words[i] = 1 + random() % LIST_LENGTH; break;
        case 'n': words[i] = (word)random() * random() * 5; break;
        default: words[i] = (word)zeros[i];
        }
    }

    awaited.slot = slot, awaited.kind = kind_returned, awaited.times = layers_passed = 0;
    word result = functions[slot].call(function);
    awaited.slot = -1;
    if (!awaited.times && getenv("CLMUX_LOG")) fprintf(stderr, "%s: %s reached no driver: %d, %d\n", step, name, (int)result, status);
    if (!awaited.times) return;
    if (classes[0] == 'o' && result) {
        struct object *object = handles->objects[kind_returned] = (void *)result;
        result = object->driver * 100 + object->platform * 10 + object->kind;
    }
    printf("%s => %s reached copy %d in driver %d, %d times, and gave %ld with status %d\n", step, name,
           awaited.copy, awaited.driver, awaited.times, classes[0] == 'v' ? 0 : (long)result, status);
    if (layers_passed) printf("%s => it passed the layer %d times\n", step, layers_passed);
}

/* As a profiler does, puts the second table's function in the first table. */
static void patch(struct handles *handles, int slot) {
    struct object *usual = handles->objects[USUAL], *second = handles->objects[WITH_SECOND_TABLE];
    if (!usual || !second) return;
    usual->table[slot] = second->table[slot];
    printf("%s => patched\n", step);
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        int loader, route, slot, d, p, kind, kind_returned, at;
        unsigned form;
        step = arguments[i];
        const char *text = strchr(step, ' ') + 1;
        if (!strncmp(text, "set ", 4)) {
            putenv(strdup(text + 4));
        } else if (sscanf(text, "open %d %n", &loader, &at) == 1) {
            loaders[loader] = dlopen(strchr(text + at, ' ') + 1, RTLD_NOW | (text[at] == 'l' ? RTLD_LOCAL : RTLD_GLOBAL));
            if (!loaders[loader]) abort();
        } else if (sscanf(text, "close %d", &loader) == 1) {
            dlclose(loaders[loader]);
        } else if (sscanf(text, "list %d", &loader) == 1) {
            list(loader);
        } else if (sscanf(text, "call %d %d %d %d.%d %d %d %u", &loader, &route, &slot, &d, &p, &kind, &kind_returned, &form) == 8) {
            call(loader, route, slot, &known[d][p], kind, kind_returned, form);
        } else if (sscanf(text, "patch %d %d.%d", &slot, &d, &p) == 3) {
            patch(&known[d][p], slot);
        } else if (sscanf(text, "extension %d %d", &loader, &d) == 2) {
            char name[32];
            sprintf(name, "clWhoD%d", d);
            int (*who)(void) = look_up(loader, name);
            if (who) printf("%s => driver %d\n", step, who());
        } else {
            abort();
        }
    }
    char name[64];
    enum { CL_ICDL_NAME = 3 };
    ((cl_int(*)(cl_uint, size_t, void *, size_t *))look_up(0, "clGetICDLoaderInfoOCLICD"))(CL_ICDL_NAME, sizeof name, name, NULL);
    printf("loader: %s\n", name);
}
