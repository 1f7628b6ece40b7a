//! The library's symbols.

pub mod clmux;
#[cfg(any(target_os = "android", feature = "simulation"))]
mod qualcomm;

use crate::api::types::*;
use crate::api::{Slot, signature};
use crate::dispatch::gate;
use crate::loader::Starting;

macro_rules! export {
    ("" $($direct3d:tt)*) => {};
    ($version:tt $name:ident ($($argument:ident: $type:ty),*) -> $returned:ty, $key:tt) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "system" fn $name($($argument: $type),*) -> $returned {
            // SAFETY: the caller's contract.
            unsafe { gate::<Starting>(Slot::$name, routing_key! $key).cast::<signature::$name>()($($argument),*) }
        }
    };
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    $(export!($version $name ($($argument: $type),*) -> $returned, ($($key),*));)*
}
