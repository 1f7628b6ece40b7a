//! Knows when a thread is inside one of the program's event callbacks.
//!
//! A driver may hold an event's lock while it runs the callback, as rusticl 22 does. If the program
//! makes any call from there, and the trace then asks for that event's status, the thread waits for
//! itself. So the trace uses the status that the callback was given.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use super::call::{Call, Pass};
use super::caller::{self, MAX_THREADS};
use super::entry::Word;
use crate::api::status::CL_SUCCESS;
use crate::api::types::*;

/// By thread: the event whose callback it is in, or 0, and that event's status.
static RUNNING: [(AtomicUsize, AtomicI32); MAX_THREADS + 1] =
    [const { (AtomicUsize::new(0), AtomicI32::new(0)) }; _];

type Notify = unsafe extern "system" fn(cl_event, cl_int, *mut c_void);
/// The program's function, and its `user_data`.
type Callback = (Notify, *mut c_void);

/// The event whose callback this thread is in, and its status.
pub fn running() -> Option<(u64, cl_int)> {
    let (event, status) = &RUNNING[caller::thread() as usize];
    Some((event.load(Relaxed) as u64, status.load(Relaxed))).filter(|&(event, _)| event != 0)
}

/// Passes on a call to `clSetEventCallback`, with [`relay`] in place of the program's function.
pub unsafe fn set(call: &Call, pass: Pass) -> u64 {
    let mut changed = call.passed;
    let [_, _, function @ (1..), data, ..] = &mut changed else { return pass(&call.passed) };
    // SAFETY: the caller's contract, and a callback is freed here only if the driver refused it.
    unsafe {
        let notify = std::mem::transmute::<usize, Notify>(*function as usize);
        let callback: *mut Callback = Box::into_raw(Box::new((notify, Word::from_word(*data))));
        (*function, *data) = (relay as *const () as u64, callback.into_word());
        let result = pass(&changed);
        if result as cl_int != CL_SUCCESS {
            drop(Box::from_raw(callback));
        }
        result
    }
}

unsafe extern "system" fn relay(event: cl_event, status: cl_int, callback: *mut Callback) {
    // SAFETY: the driver calls this once, with the box that `set` gave it.
    let (function, data) = *unsafe { Box::from_raw(callback) };
    let thread = caller::thread() as usize;
    let running = &RUNNING[thread];
    // A callback can cause others, as by ending a user event, while its own event stays locked.
    // The threads that have no number share 0, and are left out.
    let is_outermost = thread != 0 && running.0.load(Relaxed) == 0;
    if is_outermost {
        running.0.store(event.into_word() as usize, Relaxed);
        running.1.store(status, Relaxed);
    }
    // SAFETY: the program asked for this call.
    unsafe { function(event, status, data) };
    if is_outermost {
        running.0.store(0, Relaxed);
    }
}
