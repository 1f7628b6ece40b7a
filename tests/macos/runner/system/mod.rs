//! macOS's C library, made of Linux's. Each module translates the functions of one kind whose
//! constants or structures differ. A function that is in no list stops the program with its name.

mod errno;
mod files;
pub mod memory;
pub mod process;
mod signals;
mod threads;

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::sync::LazyLock;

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
