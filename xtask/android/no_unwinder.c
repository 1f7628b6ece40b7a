/* Takes the place of the NDK's unwinder, since Android has none for other libraries to link.
 * A panic aborts, so Rust never unwinds by itself: it only asks for a backtrace, and gets an empty one.
 * A driver's exception is carried by the driver's own unwinder, which may ask Rust's standard library
 * about one of its frames. With these answers, the frame has nothing to clean up and lets it pass. */
#pragma GCC visibility push(hidden)

enum { END_OF_STACK = 5 };
int _Unwind_Backtrace(void) { return END_OF_STACK; }

#define NOTHING(name) void *name(void) { return 0; }
NOTHING(_Unwind_GetIPInfo)
NOTHING(_Unwind_GetLanguageSpecificData)
NOTHING(_Unwind_GetRegionStart)

#define UNREACHED(name) void name(void) { __builtin_trap(); }
UNREACHED(_Unwind_GetDataRelBase)
UNREACHED(_Unwind_GetIP)
UNREACHED(_Unwind_GetTextRelBase)
UNREACHED(_Unwind_Resume)
UNREACHED(_Unwind_SetGR)
UNREACHED(_Unwind_SetIP)
#ifdef __arm__
UNREACHED(_Unwind_VRS_Get)
UNREACHED(_Unwind_VRS_Set)
UNREACHED(__aeabi_unwind_cpp_pr0)
UNREACHED(__aeabi_unwind_cpp_pr1)
UNREACHED(__gnu_unwind_frame)
#endif
