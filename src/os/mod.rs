//! What the loader needs from the operating system.
//!
//! This is the only place that knows which system the library is built for. Each system has one
//! module, known here as `system`, and all of them offer the same items.

cfg_select! {
    target_os = "linux" => {
        mod elf;
        mod kernel;
        mod linux;
        use {elf as format, linux as system};
    }
    target_os = "android" => {
        mod android;
        mod elf;
        mod kernel;
        use {android as system, elf as format};
    }
    target_os = "macos" => {
        mod macho;
        mod macos;
        use {macho as format, macos as system};
    }
    _ => {
        compile_error!("clmux supports Linux, Android and macOS; another system needs a module in src/os");
    }
}

mod before_main;
mod dyld;
mod ending;
mod fork;
mod library;
mod library_file;
mod logcat;
pub mod memory;
mod once;
mod open;
mod open_error;
mod output;
mod own_program;
pub mod profile;
mod sphal;
mod systems;
mod thread;

pub use ending::at_end;
pub use fork::after_fork;
pub use format::Image;
pub use library::Library;
pub use once::{Once, is_once_watched, unless_reentered};
pub use open::{Access, open_library};
pub use open_error::OpenError;
pub use output::Output;
pub use own_program::{is_replaced, own_command, own_file};
pub use system::{SYSTEM, is_privileged, pin_library, program_path, started_path};
pub use systems::System;
pub use thread::undisturbed;

pub fn effective_user() -> u32 {
    // SAFETY: takes no argument and cannot fail.
    unsafe { libc::geteuid() }
}
