//! The functions that the program calls. Each one only turns its arguments into plain words, so
//! that a single function can trace them all and the library stays small.

use super::names::Names;
use super::shape::{Declared, MAX_ARGUMENTS, Shape};
use crate::api::types::*;
use crate::api::{Function, Slot, signature};

/// Calls a function of one particular slot, with arguments and a result that are words.
pub type Invoke = unsafe fn(Function, &[u64; MAX_ARGUMENTS]) -> u64;

/// What receives the calls.
pub trait Receiver {
    unsafe fn receive(slot: Slot, words: &[u64], invoke: Invoke) -> u64;
}

pub trait Word {
    /// The size of what the value points at, if it is a pointer.
    const POINTEE_SIZE: u8 = 0;
    fn into_word(self) -> u64;
    fn from_word(word: u64) -> Self;
}

macro_rules! words {
    ($([$($pointee:ident)?] $type:ty;)*) => {
        $(impl<$($pointee)?> Word for $type {
            $(const POINTEE_SIZE: u8 = size_of::<$pointee>() as u8;)?
            fn into_word(self) -> u64 {
                self as u64
            }
            fn from_word(word: u64) -> Self {
                word as Self
            }
        })*
    };
}

words! { [] i32; [] u32; [] usize; [] u64; [T] *mut T; [T] *const T; }

impl<T: Opaque> Word for T {
    fn into_word(self) -> u64 {
        self.address() as u64
    }
    fn from_word(word: u64) -> Self {
        T::at(word as usize)
    }
}

impl Word for () {
    fn into_word(self) -> u64 {
        0
    }
    fn from_word(_: u64) {}
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    /// For each slot: "result;name:type;name:type|". One string needs no relocations.
    const ROWS: &str = concat!($(
        stringify!($returned), $(";", stringify!($argument), ":", stringify!($type),)* "|"
    ),*);
    const POINTEE_SIZES: &[u8] = &[$($(<$type>::POINTEE_SIZE,)*)*];

    $(unsafe extern "system" fn $name<R: Receiver>($($argument: $type),*) -> $returned {
        let invoke: Invoke = |function, &[$($argument,)* ..]| {
            // SAFETY: slots are typed; the caller's contract.
            unsafe { function.cast::<signature::$name>()($(Word::from_word($argument)),*) }
                .into_word()
        };
        // SAFETY: the caller's contract.
        Word::from_word(unsafe { R::receive(Slot::$name, &[$($argument.into_word()),*], invoke) })
    })*

    pub fn function<R: Receiver>(slot: Slot) -> Option<Function> {
        match slot {
            $(Slot::$name if const { Slot::$name.is_exported() } => Some(erase!($name, $name::<R>)),)*
            _ => None,
        }
    }
}

/// One for each slot, in the table's order.
pub fn shapes(names: &Names) -> Vec<Shape<'_>> {
    let mut sizes = POINTEE_SIZES.iter();
    let shape = |(&slot, row): (&Slot, &'static str)| {
        let mut parts = row.split(';');
        let returned = parts.next().unwrap_or_default();
        let declared = parts.filter_map(|part| part.split_once(':')).zip(&mut sizes);
        let declared: Vec<_> = declared
            .map(|((name, type_name), &size)| Declared::new(name, type_name, size.into()))
            .collect();
        Shape::new(slot, &declared, returned, names)
    };
    Slot::ALL.iter().zip(ROWS.split('|')).map(shape).collect()
}
