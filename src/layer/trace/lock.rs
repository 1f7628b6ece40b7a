//! A lock that is safe in someone else's process.
//!
//! It is the C library's mutex, which ThreadSanitizer can see. It is never held during a driver's
//! call, so an exception or a cancelled thread can't leave it held. A `fork` can, and
//! [`Lock::recover`] mends that.

use std::cell::UnsafeCell;

use libc::{PTHREAD_MUTEX_INITIALIZER, pthread_mutex_t};

pub struct Lock<T> {
    /// Boxed, because a mutex must not move.
    mutex: Box<UnsafeCell<pthread_mutex_t>>,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only under the mutex.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T: Default> Default for Lock<T> {
    fn default() -> Self {
        Self { mutex: Box::new(PTHREAD_MUTEX_INITIALIZER.into()), value: UnsafeCell::default() }
    }
}

impl<T: Default> Lock<T> {
    /// `work` must not call a driver, and may reach a cancellation point only in `os::undisturbed`.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: the mutex is ours, and it guards the value.
        unsafe {
            if libc::pthread_mutex_lock(self.mutex.get()) != 0 {
                std::process::abort();
            }
            let result = work(&mut *self.value.get());
            libc::pthread_mutex_unlock(self.mutex.get());
            result
        }
    }

    /// Frees the lock from a thread that `fork` didn't copy. That thread may have left the value
    /// half changed, so the value then starts afresh.
    ///
    /// # Safety
    /// This is the only thread of a new child process, and it is not inside [`Self::with`].
    pub unsafe fn recover(&self) {
        // SAFETY: no other thread exists.
        unsafe {
            if libc::pthread_mutex_trylock(self.mutex.get()) == 0 {
                libc::pthread_mutex_unlock(self.mutex.get());
            } else {
                self.mutex.get().write(PTHREAD_MUTEX_INITIALIZER);
                self.value.get().write(T::default());
            }
        }
    }
}
