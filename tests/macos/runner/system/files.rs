//! Files, folders and sockets.

use std::cell::UnsafeCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::{mem, ptr};

use crate::translation::{Constants, Flags, Symbols};

const OPEN: Flags = Flags(&[
    (0x1, libc::O_WRONLY),
    (0x2, libc::O_RDWR),
    (0x4, libc::O_NONBLOCK),
    (0x8, libc::O_APPEND),
    (0x100, libc::O_NOFOLLOW),
    (0x200, libc::O_CREAT),
    (0x400, libc::O_TRUNC),
    (0x800, libc::O_EXCL),
    (0x2_0000, libc::O_NOCTTY),
    (0x10_0000, libc::O_DIRECTORY),
    (0x100_0000, libc::O_CLOEXEC),
]);
const AT: Flags = Flags(&[(0x20, libc::AT_SYMLINK_NOFOLLOW), (0x80, libc::AT_REMOVEDIR)]);
const FOLDER: Constants = Constants(&[(-2, libc::AT_FDCWD)]);
const FCNTL: Constants = Constants(&[(67, libc::F_DUPFD_CLOEXEC)]);
const IOCTL: Constants = Constants(&[
    (0x2000_6601, libc::FIOCLEX as _),
    (0x4008_7468, libc::TIOCGWINSZ as _),
    (0x8004_667E_u32 as _, libc::FIONBIO as _),
]);
const SOCKET_OPTION: Constants =
    Constants(&[(0x1005, libc::SO_SNDTIMEO), (0x1006, libc::SO_RCVTIMEO)]);

/// macOS's `struct stat`.
#[repr(C)]
struct Stat {
    device: u32,
    mode: u16,
    links: u16,
    inode: u64,
    user: u32,
    group: u32,
    special_device: u32,
    /// Read, written, changed and created, each in seconds and nanoseconds.
    times: [[i64; 2]; 4],
    size: i64,
    blocks: i64,
    block_size: u32,
    rest: [u32; 7],
}

/// macOS's `struct dirent`.
#[repr(C)]
struct Entry {
    inode: u64,
    position: u64,
    length: u16,
    name_length: u16,
    kind: u8,
    name: [c_char; 1024],
}

unsafe extern "C" {
    static stdin: usize;
    static stdout: usize;
    static stderr: usize;
}

pub fn symbols() -> Symbols {
    crate::symbols! {
        open, openat, unlinkat, fcntl, ioctl, stat, lstat, fstat, fstatat, readdir, setsockopt,
        socketpair = libc::socketpair, shutdown = libc::shutdown, recv = libc::read, send,
        __stdinp = &raw const stdin, __stdoutp = &raw const stdout, __stderrp = &raw const stderr,
    }
}

unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    openat(libc::AT_FDCWD, path, flags, mode)
}

unsafe extern "C" fn openat(from: c_int, path: *const c_char, flags: c_int, mode: c_int) -> c_int {
    libc::openat(FOLDER.to_linux(from), path, OPEN.to_linux(flags), mode)
}

unsafe extern "C" fn unlinkat(from: c_int, path: *const c_char, flags: c_int) -> c_int {
    libc::unlinkat(FOLDER.to_linux(from), path, AT.to_linux(flags))
}

unsafe extern "C" fn fcntl(file: c_int, action: c_int, value: c_int) -> c_int {
    match action {
        libc::F_GETFL => match libc::fcntl(file, action) {
            -1 => -1,
            flags => OPEN.to_macos(flags),
        },
        libc::F_SETFL => libc::fcntl(file, action, OPEN.to_linux(value)),
        _ => libc::fcntl(file, FCNTL.to_linux(action), value),
    }
}

unsafe extern "C" fn ioctl(file: c_int, request: c_int, value: usize) -> c_int {
    libc::ioctl(file, IOCTL.to_linux(request) as _, value)
}

unsafe extern "C" fn stat(path: *const c_char, into: *mut Stat) -> c_int {
    translate(into, |found| libc::stat(path, found))
}

unsafe extern "C" fn lstat(path: *const c_char, into: *mut Stat) -> c_int {
    translate(into, |found| libc::lstat(path, found))
}

unsafe extern "C" fn fstat(file: c_int, into: *mut Stat) -> c_int {
    translate(into, |found| libc::fstat(file, found))
}

unsafe extern "C" fn fstatat(
    from: c_int,
    path: *const c_char,
    into: *mut Stat,
    flags: c_int,
) -> c_int {
    translate(into, |found| libc::fstatat(FOLDER.to_linux(from), path, found, AT.to_linux(flags)))
}

unsafe fn translate(into: *mut Stat, ask: impl FnOnce(&mut libc::stat) -> c_int) -> c_int {
    let mut it: libc::stat = mem::zeroed();
    let status = ask(&mut it);
    let changed = [it.st_ctime, it.st_ctime_nsec];
    into.write(Stat {
        device: it.st_dev as _,
        mode: it.st_mode as _,
        links: it.st_nlink as _,
        inode: it.st_ino,
        user: it.st_uid,
        group: it.st_gid,
        special_device: it.st_rdev as _,
        times: [[it.st_atime, it.st_atime_nsec], [it.st_mtime, it.st_mtime_nsec], changed, changed],
        size: it.st_size,
        blocks: it.st_blocks,
        block_size: it.st_blksize as _,
        rest: [0; 7],
    });
    status
}

unsafe extern "C" fn readdir(folder: *mut libc::DIR) -> *mut Entry {
    thread_local! { static ENTRY: UnsafeCell<Entry> = const { unsafe { mem::zeroed() } } }
    let found = libc::readdir(folder);
    if found.is_null() {
        return ptr::null_mut();
    }
    let (entry, name) = (&mut *ENTRY.with(UnsafeCell::get), (&raw const (*found).d_name).cast());
    (entry.inode, entry.kind) = ((*found).d_ino, (*found).d_type);
    entry.name_length = CStr::from_ptr(name).count_bytes() as u16;
    libc::strcpy(entry.name.as_mut_ptr(), name);
    entry
}

unsafe extern "C" fn send(socket: c_int, data: *const c_void, size: usize) -> isize {
    libc::send(socket, data, size, libc::MSG_NOSIGNAL)
}

unsafe extern "C" fn setsockopt(
    socket: c_int,
    _: c_int,
    option: c_int,
    time: *const [i32; 4],
) -> c_int {
    // `send` does the job of this option.
    const SO_NOSIGPIPE: c_int = 0x1022;
    if option == SO_NOSIGPIPE {
        return 0;
    }
    // The other options are time limits, whose microseconds have only 32 bits on macOS.
    let time = libc::timeval { tv_sec: (*time)[0].into(), tv_usec: (*time)[2].into() };
    let (option, size) = (SOCKET_OPTION.to_linux(option), size_of_val(&time) as _);
    libc::setsockopt(socket, libc::SOL_SOCKET, option, (&raw const time).cast(), size)
}
