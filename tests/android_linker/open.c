/* Opens its argument with plain dlopen, and prints "opened" or the linker's refusal. */
#include "api.h"

int main(int count, char **arguments) {
    puts(dlopen(arguments[1], RTLD_LAZY) ? "opened" : dlerror());
    print_loader(RTLD_DEFAULT);
}
