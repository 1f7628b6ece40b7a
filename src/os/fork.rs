//! Work that a forked child does first.

/// The handler must be safe to run in the child of a process with many threads.
pub fn after_fork(child: extern "C" fn()) {
    type Handler = Option<extern "C" fn()>;
    cfg_select! {
        // Bionic has `pthread_atfork` only in the NDK's start-up files.
        target_os = "android" => {
            unsafe extern "C" {
                safe fn __register_atfork(_: Handler, _: Handler, child: Handler, library: usize) -> i32;
            }
            __register_atfork(None, None, Some(child), 0);
        }
        _ => {
            unsafe extern "C" {
                safe fn pthread_atfork(_: Handler, _: Handler, child: Handler) -> i32;
            }
            pthread_atfork(None, None, Some(child));
        }
    }
}
