//! Runs an x86-64 macOS program on Linux: `macos_runner PROGRAM ARGUMENT...`
//!
//! The two systems share a calling convention, so only two things are missing: a dynamic linker
//! for Mach-O files, and macOS's C library. This program stands in for both. It copies what dyld's
//! source says where the tests depend on it, but it is not a Mac: it checks no signature, and it
//! can't unwind or cancel a thread through Mach-O code.
//!
//! `RUNNER_FRAMEWORK` names a library that takes the place of Apple's `OpenCL.framework`.

// Rust's own start-up would change the signal settings that the program should inherit.
#![no_main]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "every unsafe function here has the contract of the C function that it stands in for"
)]

mod dyld;
mod image;
mod search;
mod system;
mod thread_local;
mod translation;

use std::ffi::{CStr, c_int};

use translation::Arguments;

#[unsafe(no_mangle)]
unsafe extern "C" fn main(count: c_int, arguments: Arguments, variables: Arguments) -> c_int {
    if count < 2 {
        eprintln!("usage: macos_runner PROGRAM ARGUMENT...");
        return 2;
    }
    let (count, arguments) = (count - 1, arguments.add(1));
    system::process::set_arguments(count, arguments);
    match dyld::launch(CStr::from_ptr(*arguments)) {
        Ok(entry) => {
            let main: extern "C" fn(c_int, Arguments, Arguments) -> c_int =
                std::mem::transmute(entry);
            main(count, arguments, variables)
        }
        Err(message) => {
            eprintln!("dyld: {message}");
            std::process::abort()
        }
    }
}
