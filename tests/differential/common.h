/* What the client and the drivers agree on. */
#include "prototypes.h"
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define UNWRAP(...) __VA_ARGS__

typedef uintptr_t word;

enum { SLOTS = 150, MAX_DRIVERS = 10, MAX_PLATFORMS = 4 };

/* The objects that a driver can return. */
enum kind { USUAL, WITH_SECOND_TABLE, WITHOUT_DISPATCH_DATA, KINDS };

/* Every handle points to one of these. The first two members are the specification's. */
struct object {
    void **table, *dispatch_data;
    int driver, platform, kind;
};

/* A driver tells the client of each call, and which of its two copies of the function took it.
 * If it is the call that the client is making, the answer is the kind of object to return. If it
 * is a loader's own, the answer is -1. */
typedef int hear_type(int driver, int copy, int slot, const word *arguments);
