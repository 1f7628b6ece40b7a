//! Doing something once, in a process that may fork, cancel the thread or throw an exception.
//!
//! Rust's own locks would stay held after any of those, and ThreadSanitizer can't see them. glibc's
//! `pthread_once` starts afresh in a forked child, and when its routine is unwound. Other C
//! libraries do less, but every other loader relies on the same call.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_int;
use std::mem;
use std::ptr::NonNull;

use once_cell::race::OnceBox;

cfg_select! {
    // The libc crate lacks these on Android.
    target_os = "android" => {
        use c_int as pthread_once_t;

        const PTHREAD_ONCE_INIT: pthread_once_t = 0;
    }
    _ => {
        use libc::{PTHREAD_ONCE_INIT, pthread_once_t};
    }
}

// The libc crate gives this function another signature on macOS.
unsafe extern "C" {
    fn pthread_once(control: *mut pthread_once_t, routine: extern "C" fn()) -> c_int;
}

/// A value that one thread makes while the others wait.
pub struct Once<T> {
    control: UnsafeCell<pthread_once_t>,
    value: OnceBox<T>,
}

// SAFETY: only `pthread_once` touches the control word.
unsafe impl<T: Send + Sync> Sync for Once<T> {}

impl<T> Once<T> {
    #[allow(clippy::new_without_default, reason = "statics need a constant")]
    pub const fn new() -> Self {
        Self { control: UnsafeCell::new(PTHREAD_ONCE_INIT), value: OnceBox::new() }
    }

    /// Never waits for a value that is still being made.
    #[inline(always)]
    pub fn get(&self) -> Option<&T> {
        extern "C" fn nothing() {}
        // This call does nothing, but shows ThreadSanitizer that the value was made before.
        // SAFETY: the control word is ours.
        self.value.get().inspect(|_| unsafe {
            pthread_once(self.control.get(), nothing);
        })
    }

    /// `make` must not ask for this same value.
    pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
        let mut make = Some(make);
        run_once(&self.control, &mut || {
            if let Some(make) = make.take() {
                self.value.get_or_init(|| Box::new(make()));
            }
        });
        // SAFETY: `pthread_once` returns only after some thread's routine has set the value.
        unsafe { self.value.get().unwrap_unchecked() }
    }
}

/// Work that a thread must not start again from within, for use in a thread-local variable.
/// A plain flag would stay set when an exception passes.
pub struct Scope(UnsafeCell<pthread_once_t>);

impl Scope {
    #[allow(clippy::new_without_default, reason = "thread-local variables need a constant")]
    pub const fn new() -> Self {
        Self(UnsafeCell::new(PTHREAD_ONCE_INIT))
    }

    /// Does the work, unless this thread is already inside it.
    pub fn unless_inside(&self, work: impl FnOnce()) {
        // SAFETY: the type can't be shared, so no other thread touches the control word.
        if bytes(unsafe { *self.0.get() }) == bytes(PTHREAD_ONCE_INIT) {
            let mut work = Some(work);
            run_once(&self.0, &mut || work.take().map_or((), |work| work()));
            // SAFETY: as above.
            unsafe { *self.0.get() = PTHREAD_ONCE_INIT };
        }
    }
}

/// On macOS the control word is a structure, which can't be compared as it is.
fn bytes(control: pthread_once_t) -> [u8; size_of::<pthread_once_t>()] {
    // SAFETY: it has no padding.
    unsafe { mem::transmute_copy(&control) }
}

fn run_once(control: &UnsafeCell<pthread_once_t>, routine: &mut dyn FnMut()) {
    thread_local! {
        /// `pthread_once` passes no argument to its routine.
        static ROUTINE: Cell<Option<NonNull<()>>> = const { Cell::new(None) };
    }
    extern "C" fn call_routine() {
        if let Some(routine) = ROUTINE.take() {
            // SAFETY: `run_once` has just stored this, and is waiting below us.
            unsafe { routine.cast::<&mut dyn FnMut()>().as_mut()() };
        }
    }
    let mut routine = routine;
    ROUTINE.set(Some(NonNull::from(&mut routine).cast()));
    // SAFETY: the control word is used for nothing else.
    unsafe { pthread_once(control.get(), call_routine) };
}
