//! Arguments and results as plain words, so that one function can hold and print any of them.

use std::ffi::CStr;
use std::fmt::{self, Display};

use crate::api::types::*;

const MAX_STRING: usize = 200;

/// How a word is printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Nothing,
    Signed,
    Count,
    Bits,
    Address,
    String,
}

pub trait Word {
    const STYLE: Style;
    fn into_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

/// What a `const` argument can point at.
pub trait Pointee {
    const STYLE: Style = Style::Address;
}

impl Pointee for c_char {
    const STYLE: Style = Style::String;
}
impl Pointee for c_void {}
impl Pointee for isize {}
impl Pointee for usize {}
impl Pointee for u64 {}
impl<T: Opaque> Pointee for T {}

macro_rules! words {
    ($([$($generics:tt)*] $type:ty: $style:expr;)*) => {
        $(impl<$($generics)*> Word for $type {
            const STYLE: Style = $style;
            fn into_word(self) -> u64 {
                self as u64
            }
            fn from_word(word: u64) -> Self {
                word as Self
            }
        })*
    };
}

words! {
    [] i32: Style::Signed;
    [] u32: Style::Count;
    [] usize: Style::Count;
    [] u64: Style::Bits;
    [T] *mut T: Style::Address;
    [T: Pointee] *const T: T::STYLE;
}

impl<T: Opaque> Word for T {
    const STYLE: Style = Style::Address;
    fn into_word(self) -> u64 {
        self.address() as u64
    }
    fn from_word(word: u64) -> Self {
        T::at(word as usize)
    }
}

impl Word for () {
    const STYLE: Style = Style::Nothing;
    fn into_word(self) -> u64 {
        0
    }
    fn from_word(_: u64) {}
}

/// A word of a call that is under way, and its type's style.
pub struct Styled(pub Style, pub u64);

impl Display for Styled {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self(Style::Nothing, _) => f.write_str("void"),
            Self(Style::Signed, number) => (number as i32).fmt(f),
            Self(Style::Count, number) => number.fmt(f),
            Self(Style::Address | Style::String, 0) => f.write_str("NULL"),
            Self(Style::Bits | Style::Address, bits) => write!(f, "{bits:#x}"),
            Self(Style::String, address) => {
                // SAFETY: the caller's contract: every `const char *` argument is a C string.
                let text = unsafe { CStr::from_ptr(Word::from_word(address)) }.to_bytes();
                let (shown, rest) = text.split_at(text.len().min(MAX_STRING));
                let more = if rest.is_empty() { "" } else { "..." };
                write!(f, "\"{}\"{more}", shown.escape_ascii())
            }
        }
    }
}
