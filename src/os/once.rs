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

use super::format::Image;
use crate::address_map::AddressMap;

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
        if let Some(value) = self.get() {
            return value;
        }
        run_once(&self.control, || _ = self.value.get_or_init(|| Box::new(make())));
        // SAFETY: `pthread_once` returns only after some thread's routine has set the value.
        unsafe { self.value.get().unwrap_unchecked() }
    }
}

/// Whether a tool such as ThreadSanitizer may have put its own `pthread_once` in place of the system's.
pub fn is_once_watched() -> bool {
    // SAFETY: we link that library, so it stays loaded.
    let system_s = unsafe { Image::containing(libc::pthread_key_create as *const () as usize) };
    // A program's own stub for that function may lie beside a tool that is linked into it.
    system_s == Image::program()
        || system_s.is_some_and(|library| !library.contains(pthread_once as *const () as usize))
}

/// Does the work, unless this thread is already inside such work. A plain flag couldn't tell,
/// because it would stay set when an exception passes.
pub fn unless_reentered(work: impl FnOnce()) {
    let control = &Thread::current().inside;
    // SAFETY: only this thread touches the control word.
    if bytes(unsafe { *control.get() }) == bytes(PTHREAD_ONCE_INIT) {
        run_once(control, work);
        // SAFETY: as above.
        unsafe { *control.get() = PTHREAD_ONCE_INIT };
    }
}

/// On macOS the control word is a structure, which can't be compared as it is.
fn bytes(control: pthread_once_t) -> [u8; size_of::<pthread_once_t>()] {
    // SAFETY: it has no padding.
    unsafe { mem::transmute_copy(&control) }
}

fn run_once(control: &UnsafeCell<pthread_once_t>, routine: impl FnOnce()) {
    extern "C" fn call_routine() {
        if let Some(routine) = Thread::current().routine.take() {
            // SAFETY: `run_once` has just stored this, and is waiting for us.
            unsafe { routine.cast::<&mut dyn FnMut()>().as_mut()() };
        }
    }
    let mut routine = Some(routine);
    let mut routine: &mut dyn FnMut() = &mut || routine.take().map_or((), |routine| routine());
    Thread::current().routine.set(Some(NonNull::from(&mut routine).cast()));
    // SAFETY: the control word is used for nothing else.
    unsafe { pthread_once(control.get(), call_routine) };
}

/// What we keep for a thread that takes part in start-up. Thread-local variables would crash in a
/// library that a statically linked program has opened.
struct Thread {
    inside: UnsafeCell<pthread_once_t>,
    /// `pthread_once` passes no argument to its routine.
    routine: Cell<Option<NonNull<()>>>,
}

// SAFETY: each is used only by the one live thread that has its key.
unsafe impl Send for Thread {}
unsafe impl Sync for Thread {}

impl Thread {
    fn current() -> &'static Self {
        static THREADS: AddressMap<2, Thread> = AddressMap::new();
        // A forked child can reuse the name of a thread that the parent had in start-up.
        // SAFETY: takes no argument.
        let key = [std::process::id() as usize, unsafe { libc::pthread_self() } as usize];
        let new = || Self { inside: UnsafeCell::new(PTHREAD_ONCE_INIT), routine: Cell::new(None) };
        THREADS.get(key).unwrap_or_else(|| THREADS.get_or_insert(key, new()))
    }
}
