//! Threads and their locks. macOS's locks start with a signature, which leaves room behind it.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{mem, ptr, thread};

use super::errno::ERRORS;
use crate::translation::{Symbols, succeed};

#[repr(C)]
struct Mutex {
    signature: usize,
    linux: libc::pthread_mutex_t,
}

/// Linux's condition variable doesn't fit, so it is allocated at its first use.
#[repr(C)]
struct Condition {
    signature: usize,
    linux: AtomicPtr<libc::pthread_cond_t>,
}

#[repr(C)]
struct Once {
    signature: AtomicUsize,
    /// 0 at first, then the thread that is running the function, and at last all ones.
    state: AtomicUsize,
}

unsafe extern "C" {
    fn __cxa_thread_atexit_impl(function: usize, data: usize, owner: *const c_void) -> c_int;
    fn sem_clockwait(semaphore: *mut libc::sem_t, clock: c_int, until: &libc::timespec) -> c_int;
    #[link_name = "pthread_setcancelstate"]
    fn set_cancel_state(state: c_int, old: &mut c_int) -> c_int;
}

pub fn symbols() -> Symbols {
    crate::symbols! {
        pthread_mutex_init, pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_unlock,
        pthread_mutex_destroy = succeed, pthread_mutexattr_init = succeed,
        pthread_mutexattr_settype = succeed, pthread_mutexattr_destroy = succeed,
        pthread_cond_wait, pthread_cond_timedwait, pthread_cond_timedwait_relative_np,
        pthread_cond_signal, pthread_cond_broadcast, pthread_cond_destroy = succeed,
        pthread_once, pthread_setcancelstate, pthread_key_create, pthread_threadid_np,
        pthread_setname_np = succeed, pthread_get_stackaddr_np, pthread_get_stacksize_np,
        _tlv_atexit, dispatch_time, dispatch_semaphore_create, dispatch_semaphore_wait,
        dispatch_semaphore_signal = libc::sem_post, dispatch_release = libc::free,
    }
}

unsafe extern "C" fn pthread_mutex_init(mutex: *mut Mutex) -> c_int {
    libc::pthread_mutex_init(&raw mut (*mutex).linux, ptr::null())
}

unsafe extern "C" fn pthread_mutex_lock(mutex: *mut Mutex) -> c_int {
    libc::pthread_mutex_lock(&raw mut (*mutex).linux)
}

unsafe extern "C" fn pthread_mutex_trylock(mutex: *mut Mutex) -> c_int {
    libc::pthread_mutex_trylock(&raw mut (*mutex).linux)
}

unsafe extern "C" fn pthread_mutex_unlock(mutex: *mut Mutex) -> c_int {
    libc::pthread_mutex_unlock(&raw mut (*mutex).linux)
}

impl Condition {
    fn linux(&self) -> *mut libc::pthread_cond_t {
        let new = || Box::into_raw(Box::new(libc::PTHREAD_COND_INITIALIZER));
        let _ = self.linux.try_update(SeqCst, SeqCst, |old| old.is_null().then(new));
        self.linux.load(SeqCst)
    }
}

unsafe extern "C" fn pthread_cond_wait(condition: &Condition, mutex: *mut Mutex) -> c_int {
    libc::pthread_cond_wait(condition.linux(), &raw mut (*mutex).linux)
}

unsafe extern "C" fn pthread_cond_timedwait(
    condition: &Condition,
    mutex: *mut Mutex,
    until: &libc::timespec,
) -> c_int {
    ERRORS.to_macos(libc::pthread_cond_timedwait(condition.linux(), &raw mut (*mutex).linux, until))
}

unsafe extern "C" fn pthread_cond_timedwait_relative_np(
    condition: &Condition,
    mutex: *mut Mutex,
    wait: &libc::timespec,
) -> c_int {
    let until = now(libc::CLOCK_REALTIME).saturating_add(nanoseconds(wait));
    pthread_cond_timedwait(condition, mutex, &timespec(until))
}

unsafe extern "C" fn pthread_cond_signal(condition: &Condition) -> c_int {
    libc::pthread_cond_signal(condition.linux())
}

unsafe extern "C" fn pthread_cond_broadcast(condition: &Condition) -> c_int {
    libc::pthread_cond_broadcast(condition.linux())
}

/// Like Apple's, and unlike glibc's, it does not notice that a fork has left the running thread behind.
unsafe extern "C" fn pthread_once(once: &Once, function: extern "C" fn()) -> c_int {
    const FINISHED: usize = u32::from_be_bytes(*b"ONCE") as usize;
    let thread = libc::gettid() as usize;
    loop {
        match once.state.compare_exchange(0, thread, SeqCst, SeqCst) {
            Ok(_) => {
                function();
                once.signature.store(FINISHED, SeqCst);
                once.state.store(usize::MAX, SeqCst);
            }
            Err(usize::MAX) => return 0,
            Err(running) => {
                assert_ne!(running, thread, "pthread_once was called from its own function");
                thread::sleep(Duration::from_millis(1));
            }
        }
    }
}

/// macOS has 1 for enabled and 0 for disabled, and Linux the opposite.
unsafe extern "C" fn pthread_setcancelstate(state: c_int, old: *mut c_int) -> c_int {
    let mut was = 0;
    let status = set_cancel_state(1 - state, &mut was);
    if !old.is_null() {
        old.write(1 - was);
    }
    status
}

/// A key has 64 bits on macOS.
unsafe extern "C" fn pthread_key_create(
    key: *mut usize,
    destructor: Option<unsafe extern "C" fn(*mut c_void)>,
) -> c_int {
    key.write(0);
    libc::pthread_key_create(key.cast(), destructor)
}

unsafe extern "C" fn pthread_threadid_np(_thread: usize, id: *mut u64) -> c_int {
    id.write(libc::gettid() as u64);
    0
}

/// The stack's lowest address and its size.
unsafe fn stack(thread: libc::pthread_t) -> (usize, usize) {
    let (mut attributes, mut bottom, mut size) = (mem::zeroed(), ptr::null_mut(), 0);
    libc::pthread_getattr_np(thread, &mut attributes);
    libc::pthread_attr_getstack(&attributes, &mut bottom, &mut size);
    (bottom as usize, size)
}

unsafe extern "C" fn pthread_get_stackaddr_np(thread: libc::pthread_t) -> usize {
    let (bottom, size) = stack(thread);
    bottom + size
}

unsafe extern "C" fn pthread_get_stacksize_np(thread: libc::pthread_t) -> usize {
    stack(thread).1
}

unsafe extern "C" fn _tlv_atexit(function: usize, data: usize) {
    __cxa_thread_atexit_impl(function, data, _tlv_atexit as _);
}

unsafe extern "C" fn dispatch_time(_from_now: u64, nanoseconds: i64) -> u64 {
    now(libc::CLOCK_MONOTONIC).saturating_add_signed(nanoseconds)
}

unsafe extern "C" fn dispatch_semaphore_create(count: u32) -> *mut libc::sem_t {
    let semaphore = libc::malloc(size_of::<libc::sem_t>()).cast();
    libc::sem_init(semaphore, 0, count);
    semaphore
}

unsafe extern "C" fn dispatch_semaphore_wait(semaphore: *mut libc::sem_t, until: u64) -> isize {
    sem_clockwait(semaphore, libc::CLOCK_MONOTONIC, &timespec(until)) as isize
}

const BILLION: u64 = 1_000_000_000;

unsafe fn now(clock: c_int) -> u64 {
    let mut time = timespec(0);
    libc::clock_gettime(clock, &mut time);
    nanoseconds(&time)
}

fn nanoseconds(time: &libc::timespec) -> u64 {
    (time.tv_sec as u64).saturating_mul(BILLION).saturating_add(time.tv_nsec as u64)
}

fn timespec(nanoseconds: u64) -> libc::timespec {
    libc::timespec { tv_sec: (nanoseconds / BILLION) as _, tv_nsec: (nanoseconds % BILLION) as _ }
}
