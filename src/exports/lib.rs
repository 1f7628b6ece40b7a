//! The library's symbols. The pointer rules are those that `clmux_core` states.

#![allow(non_snake_case, non_camel_case_types, clippy::too_many_arguments)]
#![allow(clippy::missing_safety_doc)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod clmux;
#[cfg(all(target_os = "linux", panic = "abort", not(target_arch = "arm")))]
mod no_unwinder;
#[cfg(any(target_os = "android", feature = "simulation"))]
mod qualcomm;

use clmux_core::api::thunks;
use clmux_core::api::types::*;
use clmux_core::loader::entry::Gate;

macro_rules! export {
    ("" $($direct3d:tt)*) => {};
    ($version:tt $name:ident ($($argument:ident: $type:ty),*) -> $returned:ty) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($($argument: $type),*) -> $returned {
            // SAFETY: the caller's contract.
            unsafe { thunks::$name::<Gate>($($argument),*) }
        }

        // rustc's own version script wins over ours, unless the symbol itself names its version.
        // The directive works only in the module that defines the function.
        #[cfg(target_os = "linux")]
        std::arch::global_asm!(concat!(".symver ", stringify!($name), ", ", stringify!($name), "@@@OPENCL_", $version));
    };
}

macro_rules! exports {
    ($($name:ident $version:tt $arguments:tt -> $returned:ty, on $routing:ident $key:tt $(, fails $status:ident)?;)*) => {
        $(export!($version $name $arguments -> $returned);)*
    };
}
clmux_core::opencl_functions!(exports);
