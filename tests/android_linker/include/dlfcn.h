/* The constants in which 32-bit bionic differs from glibc. */
#include_next <dlfcn.h>

#ifndef __LP64__
#undef RTLD_DEFAULT
#undef RTLD_NEXT
#define RTLD_DEFAULT ((void *)0xffffffff)
#define RTLD_NEXT ((void *)0xfffffffe)
#endif
