//! Stands in for the unwinder that Rust's standard library names. Nothing here unwinds, and
//! loading libgcc_s would take longer than the rest of start-up.

/// As an answer, 0 gives an empty backtrace, and lets another language's exception pass our frames.
extern "C" fn nothing() -> usize {
    0
}

// Only a directive can name a symbol without exporting it.
macro_rules! hidden_aliases {
    ($($name:ident)*) => {
        std::arch::global_asm!(
            $(concat!(".globl ", stringify!($name)),
            concat!(".hidden ", stringify!($name)),
            concat!(".set ", stringify!($name), ", {nothing}"),)*
            nothing = sym nothing,
        );
    };
}

hidden_aliases! {
    _Unwind_Backtrace _Unwind_GetDataRelBase _Unwind_GetIP _Unwind_GetIPInfo
    _Unwind_GetLanguageSpecificData _Unwind_GetRegionStart _Unwind_GetTextRelBase _Unwind_Resume
    _Unwind_SetGR _Unwind_SetIP
}
