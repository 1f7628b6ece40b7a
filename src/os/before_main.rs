//! Work that the `clmux` command must do before Rust's own start-up changes the process.

/// Has the system call an `extern "C" fn()` before `main`.
#[macro_export]
macro_rules! before_main {
    ($function:path) => {
        #[used]
        #[cfg_attr(
            target_os = "macos",
            unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
        )]
        #[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
        static BEFORE_MAIN: extern "C" fn() = $function;
    };
}
