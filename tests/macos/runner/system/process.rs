//! The process: what it knows about itself, and how it starts others.

use std::ffi::{CStr, CString, c_char, c_int, c_short, c_void};
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::{fs, mem, ptr};

use libc::{posix_spawn_file_actions_t as Actions, posix_spawnattr_t as Attributes};

use super::errno::ERRORS;
use crate::translation::{Arguments, Constants, Symbols, succeed, to_path};

const SYSCONF: Constants = Constants(&[(29, libc::_SC_PAGESIZE), (58, libc::_SC_NPROCESSORS_ONLN)]);
const LIMITS: Constants = Constants(&[(5, libc::RLIMIT_AS as _), (8, libc::RLIMIT_NOFILE as _)]);
const CLOCKS: Constants = Constants(&[(6, libc::CLOCK_MONOTONIC), (8, libc::CLOCK_MONOTONIC)]);

static mut COUNT: c_int = 0;
static mut ARGUMENTS: Arguments = ptr::null();

unsafe extern "C" {
    static mut environ: Arguments;
    fn __cxa_atexit(function: usize, data: usize, owner: usize) -> c_int;
}

pub fn symbols() -> Symbols {
    crate::symbols! {
        _NSGetArgc = count, _NSGetArgv = arguments, _NSGetEnviron = environment,
        environ = &raw const environ, _NSGetExecutablePath = program_path, issetugid = succeed,
        atexit = libc::atexit, pthread_atfork = libc::pthread_atfork,
        getpwuid_r = no_account, getgrgid_r = no_account,
        __cxa_atexit, sysconf, confstr, getrlimit, setrlimit, clock_gettime,
        newlocale, getentropy = libc::getentropy, CCRandomGenerateBytes = libc::getentropy,
        execvp, posix_spawnp,
        posix_spawn_file_actions_init, posix_spawn_file_actions_adddup2,
        posix_spawn_file_actions_addchdir_np, posix_spawn_file_actions_destroy = succeed,
        posix_spawnattr_init, posix_spawnattr_setflags, posix_spawnattr_setpgroup,
        posix_spawnattr_setsigdefault = succeed, posix_spawnattr_destroy = succeed,
    }
}

/// # Safety
/// No other thread is running yet.
pub unsafe fn set_arguments(count: c_int, arguments: Arguments) {
    (COUNT, ARGUMENTS) = (count, arguments);
}

extern "C" fn count() -> *const c_int {
    &raw const COUNT
}

extern "C" fn arguments() -> *const Arguments {
    &raw const ARGUMENTS
}

extern "C" fn environment() -> *const Arguments {
    &raw const environ
}

/// As on macOS, this is the path by which the program was started, with its links not followed.
unsafe extern "C" fn program_path(into: *mut c_char, size: &mut u32) -> c_int {
    let needed = libc::strlen(*ARGUMENTS) as u32 + 1;
    if *size < needed {
        *size = needed;
        return -1;
    }
    libc::strcpy(into, *ARGUMENTS);
    0
}

unsafe extern "C" fn sysconf(name: c_int) -> i64 {
    libc::sysconf(SYSCONF.to_linux(name))
}

/// It is only ever asked for the user's temporary folder.
unsafe extern "C" fn confstr(_name: c_int, into: *mut c_char, size: usize) -> usize {
    libc::snprintf(into, size, c"/tmp/".as_ptr()) as usize + 1
}

unsafe extern "C" fn getrlimit(kind: c_int, limit: *mut libc::rlimit) -> c_int {
    libc::getrlimit(LIMITS.to_linux(kind) as _, limit)
}

unsafe extern "C" fn setrlimit(kind: c_int, limit: *const libc::rlimit) -> c_int {
    libc::setrlimit(LIMITS.to_linux(kind) as _, limit)
}

unsafe extern "C" fn clock_gettime(clock: c_int, time: *mut libc::timespec) -> c_int {
    libc::clock_gettime(CLOCKS.to_linux(clock), time)
}

/// The records differ, and no test needs one.
unsafe extern "C" fn no_account(
    _id: u32,
    _: usize,
    _: usize,
    _: usize,
    found: *mut usize,
) -> c_int {
    found.write(0);
    0
}

/// The systems number the parts of a locale differently, so all of them are taken.
unsafe extern "C" fn newlocale(_parts: c_int, name: *const c_char) -> *mut c_void {
    libc::newlocale(
        libc::LC_ALL_MASK,
        if name.is_null() { c"C".as_ptr() } else { name },
        ptr::null_mut(),
    )
}

/// A program and its arguments, with this runner put in front if it is a Mach-O file.
unsafe fn command_line(name: *const c_char, given: Arguments) -> (CString, Vec<*const c_char>) {
    let mut words: Vec<_> = (0..).map(|at| *given.add(at)).take_while(|it| !it.is_null()).collect();
    words.push(ptr::null());
    let name = CStr::from_ptr(name);
    let file = which::which(to_path(name)).unwrap_or_default();
    let mut magic = [0; 4];
    let _ = fs::File::open(&file).and_then(|mut file| file.read_exact(&mut magic));
    if !matches!(u32::from_be_bytes(magic), 0xCFFA_EDFE | 0xCAFE_BABE) {
        return (name.into(), words);
    }
    let file = CString::new(file.into_os_string().into_vec()).unwrap();
    words.splice(..1, [c"macos_runner".as_ptr(), file.into_raw()]);
    (c"/proc/self/exe".into(), words)
}

unsafe extern "C" fn execvp(name: *const c_char, arguments: Arguments) -> c_int {
    let (program, words) = command_line(name, arguments);
    libc::execvp(program.as_ptr(), words.as_ptr())
}

unsafe extern "C" fn posix_spawnp(
    child: *mut c_int,
    name: *const c_char,
    actions: &*const Actions,
    attributes: &*const Attributes,
    arguments: Arguments,
    variables: *const *mut c_char,
) -> c_int {
    let (program, words) = command_line(name, arguments);
    let (program, words) = (program.as_ptr(), words.as_ptr().cast());
    ERRORS.to_macos(libc::posix_spawnp(child, program, *actions, *attributes, words, variables))
}

// On macOS, a spawn's actions and attributes are pointers to what Linux keeps in place.

unsafe extern "C" fn posix_spawn_file_actions_init(actions: *mut *mut Actions) -> c_int {
    actions.write(Box::into_raw(Box::new(mem::zeroed())));
    libc::posix_spawn_file_actions_init(*actions)
}

unsafe extern "C" fn posix_spawn_file_actions_adddup2(
    it: &*mut Actions,
    from: c_int,
    to: c_int,
) -> c_int {
    libc::posix_spawn_file_actions_adddup2(*it, from, to)
}

unsafe extern "C" fn posix_spawn_file_actions_addchdir_np(
    it: &*mut Actions,
    to: *const c_char,
) -> c_int {
    libc::posix_spawn_file_actions_addchdir_np(*it, to)
}

unsafe extern "C" fn posix_spawnattr_init(attributes: *mut *mut Attributes) -> c_int {
    attributes.write(Box::into_raw(Box::new(mem::zeroed())));
    libc::posix_spawnattr_init(*attributes)
}

unsafe extern "C" fn posix_spawnattr_setflags(it: &*mut Attributes, flags: c_short) -> c_int {
    libc::posix_spawnattr_setflags(*it, flags & libc::POSIX_SPAWN_SETPGROUP as c_short)
}

unsafe extern "C" fn posix_spawnattr_setpgroup(it: &*mut Attributes, group: c_int) -> c_int {
    libc::posix_spawnattr_setpgroup(*it, group)
}
