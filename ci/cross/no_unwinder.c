/* Takes the place of the NDK's unwinder where there is no NDK. The library aborts on a panic, so
 * Rust only ever asks for a backtrace, and gets an empty one. */
#pragma GCC visibility push(hidden)

enum { END_OF_STACK = 5 };
int _Unwind_Backtrace(void) { return END_OF_STACK; }

#define UNREACHED(name) void name(void) { __builtin_trap(); }
UNREACHED(_Unwind_GetDataRelBase)
UNREACHED(_Unwind_GetIP)
UNREACHED(_Unwind_GetIPInfo)
UNREACHED(_Unwind_GetLanguageSpecificData)
UNREACHED(_Unwind_GetRegionStart)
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
