/* What every Android library gets from the NDK's start file, for builds without the NDK. */
#pragma GCC visibility push(hidden)

/* Bionic has no atexit of its own. */
__attribute__((visibility("default"))) int __cxa_atexit(void (*)(void *), void *, void *);
void *__dso_handle = &__dso_handle;

static void run(void *handler) { ((void (*)(void))handler)(); }

int atexit(void (*handler)(void)) { return __cxa_atexit(run, handler, &__dso_handle); }

/* Tells tools the API level. */
__attribute__((used, section(".note.android.ident"), aligned(4))) static const struct {
    int name_size, description_size, kind;
    char name[8];
    int level;
} identity = {8, 4, 1, "Android", __ANDROID_MIN_SDK_VERSION__};
