//! Shields our own work from the state of the calling thread, and that state from our work.

use once_cell::race::OnceBox;

use c_library::{errno, set_cancellation};

/// The names that differ between C libraries.
mod c_library {
    use std::ffi::c_int;

    cfg_select! {
        target_os = "android" => {
            pub use libc::__errno as errno;

            /// Bionic can't cancel threads.
            pub fn set_cancellation(_: Option<c_int>) -> c_int {
                0
            }
        }
        _ => {
            #[cfg(target_os = "linux")]
            pub use libc::__errno_location as errno;
            #[cfg(target_os = "macos")]
            pub use libc::__error as errno;

            /// Takes a state that it gave earlier, or `None` to forbid cancellation.
            pub fn set_cancellation(state: Option<c_int>) -> c_int {
                const PTHREAD_CANCEL_DISABLE: c_int = if cfg!(target_os = "macos") { 0 } else { 1 };
                unsafe extern "C" {
                    safe fn pthread_setcancelstate(state: c_int, old: &mut c_int) -> c_int;
                }
                let mut old = 0;
                pthread_setcancelstate(state.unwrap_or(PTHREAD_CANCEL_DISABLE), &mut old);
                old
            }
        }
    }
}

/// Runs `work` in the C locale, where the thread can't be cancelled, and restores `errno`.
///
/// The C library translates its messages, and Rust's standard library can't be cancelled in the
/// middle of a system call. `work` must not call a driver, which expects the program's own state.
pub fn undisturbed<T>(work: impl FnOnce() -> T) -> T {
    keeping_errno(|| {
        let (cancellation, locale) = (set_cancellation(None), use_locale(c_locale()));
        let result = work();
        use_locale(locale);
        set_cancellation(Some(cancellation));
        result
    })
}

pub(super) fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the address is this thread's, for its whole life.
    let (place, value) = unsafe { (errno(), *errno()) };
    let result = work();
    // SAFETY: as above.
    unsafe { *place = value };
    result
}

/// A locale that the C library has given us, or NULL, which changes nothing.
#[derive(Clone, Copy)]
struct Locale(usize);

fn c_locale() -> Locale {
    static LOCALE: OnceBox<Locale> = OnceBox::new();
    // With no base locale, the categories that aren't named are those of C too.
    // SAFETY: the name is a C string.
    let new =
        || unsafe { libc::newlocale(libc::LC_MESSAGES_MASK, c"C".as_ptr(), std::ptr::null_mut()) };
    *LOCALE.get_or_init(|| Box::new(Locale(new() as usize)))
}

/// Gives the locale that the thread had.
fn use_locale(Locale(locale): Locale) -> Locale {
    // SAFETY: neither our locale nor the one that this thread is using gets freed.
    Locale(unsafe { libc::uselocale(locale as libc::locale_t) } as usize)
}
