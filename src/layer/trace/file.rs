//! A file that the trace writes to. Each write goes straight to the system, so nothing is lost in
//! a crash, and the writes of several threads or processes don't mix.

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};

use super::caller;
use super::lock::Lock;
use crate::os;
use crate::os::Output;
use crate::settings::trace::{anchored, expand};
use crate::text::Printable;

const UNOPENED: i32 = -1;
const UNUSABLE: i32 = -2;
/// Programs expect to get the low descriptors themselves, above all a standard one that they closed.
const HIGH_DESCRIPTOR: i32 = 200;

#[derive(Clone, Copy)]
pub enum Sharing {
    /// Every process adds to the end of the file.
    Append,
    /// The file is one process's. It is emptied, and then begins with what this function gives.
    Own(fn() -> String),
}

pub struct TraceFile {
    /// `%p` stands for the process's number.
    pattern: PathBuf,
    sharing: Sharing,
    /// Where to say that the file can't be opened.
    complaints: Output,
    descriptor: AtomicI32,
    is_in_child: AtomicBool,
    opening: Lock<()>,
}

impl TraceFile {
    pub fn new(pattern: &Path, sharing: Sharing, complaints: Output) -> Self {
        let file = Self {
            // A forked child opens its own file, perhaps from another working directory.
            pattern: anchored(pattern),
            sharing,
            complaints,
            descriptor: UNOPENED.into(),
            is_in_child: false.into(),
            opening: Lock::default(),
        };
        file.write(b"");
        file
    }

    /// Gives false if the file is not open.
    pub fn write(&self, bytes: &[u8]) -> bool {
        os::undisturbed(|| {
            if self.descriptor.load(Ordering::Acquire) == UNOPENED {
                self.opening.with(|()| self.open_once());
            }
            let descriptor @ 0.. = self.descriptor.load(Ordering::Acquire) else { return false };
            // SAFETY: the descriptor is ours, and is never closed.
            let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
            // A full disk must not disturb the program.
            let _ = file.write_all(bytes);
            true
        })
    }

    /// Later writes are dropped.
    pub fn stop(&self) {
        self.descriptor.store(UNUSABLE, Ordering::Release);
    }

    pub fn is_open(&self) -> bool {
        self.descriptor.load(Ordering::Acquire) >= 0
    }

    /// # Safety
    /// As for [`Lock::recover`].
    pub unsafe fn restart_in_child(&self) {
        // SAFETY: as above.
        unsafe { self.opening.recover() };
        self.is_in_child.store(true, Ordering::Relaxed);
        if matches!(self.sharing, Sharing::Own(_)) || self.is_for_each_process() {
            self.descriptor.store(UNOPENED, Ordering::Release);
        }
    }

    fn is_for_each_process(&self) -> bool {
        expand(&self.pattern, 0) != expand(&self.pattern, 1)
    }

    fn open_once(&self) {
        if self.descriptor.load(Ordering::Acquire) == UNOPENED {
            let path = expand(&self.pattern, caller::process());
            let descriptor = self.open(&path).map(move_out_of_the_way).unwrap_or_else(|error| {
                let path = Printable(path.display());
                self.complaints
                    .write(format!("clmux: can't write to {path}: {error}\n").as_bytes());
                UNUSABLE
            });
            self.descriptor.store(descriptor, Ordering::Release);
        }
    }

    fn open(&self, path: &Path) -> io::Result<File> {
        let open = |path: &Path| File::options().create(true).append(true).open(path);
        let mut file = open(path)?;
        let Sharing::Own(beginning) = self.sharing else { return Ok(file) };
        if file.metadata()?.is_file() {
            let is_parent_s =
                self.is_in_child.load(Ordering::Relaxed) && !self.is_for_each_process();
            if is_parent_s || matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                file = open(&path.with_added_extension(caller::process().to_string()))?;
            }
            file.set_len(0)?;
        }
        file.write_all(beginning().as_bytes())?;
        Ok(file)
    }
}

fn move_out_of_the_way(file: File) -> i32 {
    // SAFETY: only copies a descriptor of ours.
    let copy =
        |lowest: i32| unsafe { libc::fcntl(file.as_raw_fd(), libc::F_DUPFD_CLOEXEC, lowest) };
    let moved = [HIGH_DESCRIPTOR, 3].into_iter().map(copy).find(|&descriptor| descriptor >= 0);
    moved.unwrap_or_else(|| file.into_raw_fd())
}
