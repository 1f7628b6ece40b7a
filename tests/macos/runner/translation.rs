//! What the stand-ins for macOS's functions have in common.

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub type Arguments = *const *const c_char;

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

/// Stands in for the functions that have nothing to do here.
pub extern "C" fn succeed() -> usize {
    0
}

pub fn to_path(name: &CStr) -> &Path {
    OsStr::from_bytes(name.to_bytes()).as_ref()
}

/// Pairs of a constant's value on macOS and on Linux. One that is not listed is the same on both.
pub struct Constants(pub &'static [(c_int, c_int)]);

impl Constants {
    pub fn to_linux(&self, value: c_int) -> c_int {
        self.0.iter().find(|pair| pair.0 == value).map_or(value, |pair| pair.1)
    }

    pub fn to_macos(&self, value: c_int) -> c_int {
        self.0.iter().find(|pair| pair.1 == value).map_or(value, |pair| pair.0)
    }
}

/// Pairs of a flag's bit on macOS and on Linux. One that is not listed is dropped.
pub struct Flags(pub &'static [(c_int, c_int)]);

impl Flags {
    pub fn to_linux(&self, flags: c_int) -> c_int {
        self.0.iter().filter(|pair| flags & pair.0 != 0).fold(0, |all, pair| all | pair.1)
    }

    pub fn to_macos(&self, flags: c_int) -> c_int {
        self.0.iter().filter(|pair| flags & pair.1 != 0).fold(0, |all, pair| all | pair.0)
    }
}
