/* Lets a C program throw an exception, and catch it. */
extern "C" void throw_exception() { throw 7; }

extern "C" int catches(int (*function)()) {
    try {
        function();
    } catch (int) {
        return 1;
    }
    return 0;
}
