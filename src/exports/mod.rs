//! The library's symbols.

pub mod clmux;
#[cfg(any(target_os = "android", feature = "simulation"))]
mod qualcomm;

use crate::api::thunks;
use crate::api::types::*;
use crate::loader::entry::Gate;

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

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    $(export!($version $name ($($argument: $type),*) -> $returned);)*
}
