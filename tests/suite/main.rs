//! The quick tests, all through the built library's C ABI.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

/// One test for each `name: check;`.
macro_rules! cases {
    ($($name:ident: $check:expr;)*) => {$(
        #[test]
        fn $name() {
            $check;
        }
    )*};
}

mod abi;
mod android;
mod calls;
mod clients;
mod devices;
mod direct;
mod discovery;
mod dispatch;
mod drivers;
mod files;
mod first_call;
mod handles;
mod header;
mod layers;
mod macos;
mod process;
mod selection;
#[cfg(target_arch = "x86_64")]
mod shortcuts;
mod trace;
