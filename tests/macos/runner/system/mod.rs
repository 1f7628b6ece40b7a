//! macOS's C library, made of Linux's. Each module translates the functions of one kind whose
//! constants or structures differ. A function that is in no list stops the program with its name.

mod errno;
mod files;
pub mod memory;
pub mod process;
mod signals;
mod threads;

use std::collections::HashMap;
use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

pub type Symbols = Vec<(&'static str, usize)>;

/// Lists functions under their own names, or as `name = function`.
#[macro_export]
macro_rules! symbols {
    (@ $name:ident) => { $name as *const () as usize };
    (@ $name:ident $address:expr) => { $address as *const () as usize };
    ($($name:ident $(= $address:expr)?),* $(,)?) => {
        vec![$((stringify!($name), $crate::symbols!(@ $name $($address)?))),*]
    };
}

/// The functions that take and give the same on both systems.
const ALIKE: &str = "
    abort atoi atol atoll bsearch bzero calloc exit _exit free getenv malloc posix_memalign qsort
    realloc setenv strtol strtoll strtoul strtoull unsetenv __cxa_finalize __stack_chk_fail
    memchr memcmp memcpy memmem memmove memset strcat strchr strcmp strcpy strcspn strdup strlen
    strncmp strncpy strndup strnlen strrchr strsep strspn strstr strtok strtok_r
    fclose fflush fgetc fgets fopen fprintf fputc fputs fwrite getchar perror printf putchar puts
    setvbuf snprintf sprintf sscanf vfprintf vsnprintf
    access chdir chmod close closedir dirfd dup dup2 fchmod fdopendir flock fsync ftruncate getcwd isatty
    lseek mkdir opendir pipe poll pread read readlink readv realpath rename rmdir symlink umask
    unlink write writev mprotect munmap
    alarm fork getegid geteuid getgid getpgid getpid getppid getuid gettimeofday nanosleep pause
    sched_yield setpgid setsid sleep usleep
    pthread_attr_destroy pthread_attr_init pthread_attr_setstacksize pthread_create
    pthread_detach pthread_equal pthread_getspecific pthread_join pthread_self pthread_setspecific
    freelocale uselocale ceil exp floor log pow round trunc
    mallinfo2";

/// The address of one of the C library's symbols.
pub fn symbol(name: &str) -> Option<usize> {
    static TRANSLATED: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        let lists = [
            crate::dyld::symbols(),
            errno::symbols(),
            files::symbols(),
            memory::symbols(),
            process::symbols(),
            signals::symbols(),
            threads::symbols(),
        ];
        lists.concat().into_iter().collect()
    });
    // A suffix such as `$INODE64` picks a function's modern form, which is the only one here.
    let name = name.split('$').next()?;
    TRANSLATED.get(name).copied().or_else(|| {
        let name = CString::new(ALIKE.split_whitespace().find(|&alike| alike == name)?).ok()?;
        // SAFETY: the name is a C string.
        Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) } as usize)
    })
}

/// Makes a function that stops the program and names the symbol that it stands for.
pub fn trap(name: &str) -> usize {
    unsafe extern "C" fn stop(name: *const c_char) {
        eprintln!("macos_runner: {:?} was called, and is not defined", CStr::from_ptr(name));
        std::process::abort()
    }
    let (name, stop) =
        (CString::new(name).unwrap().into_raw() as usize, stop as *const () as usize);
    let (mov_rdi, mov_rax, jmp_rax) = (&[0x48, 0xBF][..], &[0x48, 0xB8], &[0xFF, 0xE0]);
    let code = [mov_rdi, &name.to_le_bytes(), mov_rax, &stop.to_le_bytes(), jmp_rax].concat();
    let start = memory::allocate(code.len(), libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC);
    // SAFETY: the mapping is new, and that long.
    unsafe { code.as_ptr().copy_to(start as _, code.len()) };
    start
}

/// Stands in for the functions that have nothing to do here.
pub extern "C" fn succeed() -> usize {
    0
}

pub fn to_path(name: &CStr) -> &Path {
    OsStr::from_bytes(name.to_bytes()).as_ref()
}

/// Pairs of a constant's value on macOS and on Linux. One that is not listed is the same on both.
struct Constants(&'static [(c_int, c_int)]);

impl Constants {
    fn to_linux(&self, value: c_int) -> c_int {
        self.0.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1)
    }

    fn to_macos(&self, value: c_int) -> c_int {
        self.0.iter().find(|pair| pair.1 == value).map_or(value, |pair| pair.0)
    }
}

/// Pairs of a flag's bit on macOS and on Linux. One that is not listed is dropped.
struct Flags(&'static [(c_int, c_int)]);

impl Flags {
    fn to_linux(&self, flags: c_int) -> c_int {
        self.0.iter().filter(|pair| flags & pair.0 != 0).fold(0, |all, pair| all | pair.1)
    }

    fn to_macos(&self, flags: c_int) -> c_int {
        self.0.iter().filter(|pair| flags & pair.1 != 0).fold(0, |all, pair| all | pair.0)
    }
}
