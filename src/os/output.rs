//! Where diagnostics go when they are asked for.

use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use super::logcat::Logcat;
use super::thread::undisturbed;

/// Standard error, or Android's log. It takes no lock, so that a `fork` can't leave one held.
#[derive(Clone, Copy)]
pub struct Output(Option<Logcat>);

impl Output {
    /// An Android app has no standard error that anyone sees.
    pub fn new(is_android_app: bool) -> Self {
        Self(is_android_app.then(Logcat::open).flatten())
    }

    /// Writes whole lines at once, so that those of several threads don't mix.
    pub fn write(&self, lines: &[u8]) {
        undisturbed(|| match self.0 {
            Some(logcat) => logcat.write(lines),
            None => {
                // SAFETY: the descriptor is only written to, and never closed.
                let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
                // There is nowhere to report that diagnostics can't be written.
                let _ = file.write_all(lines);
            }
        });
    }
}
