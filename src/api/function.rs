//! Function pointers without their types, and tables of them.

use std::ffi::c_void;
use std::mem::{transmute, transmute_copy};
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicPtr, Ordering};

use super::{SLOTS, Slot};

/// The address of a C function. Calling it takes an unsafe cast to its signature.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Function(unsafe extern "system" fn());

impl Function {
    #[inline(always)]
    #[allow(clippy::not_unsafe_ptr_arg_deref, reason = "the address is only kept")]
    pub const fn new(pointer: *const c_void) -> Option<Self> {
        // SAFETY: a function pointer may hold any address but NULL, which becomes `None`.
        unsafe { transmute::<*const c_void, Option<Self>>(pointer) }
    }

    /// # Safety
    /// `F` is a function pointer type.
    #[inline(always)]
    pub const unsafe fn erase<F: Copy>(function: F) -> Self {
        // SAFETY: all function pointers share one layout.
        unsafe { transmute_copy(&function) }
    }

    /// # Safety
    /// `F` is the function's own pointer type.
    #[inline(always)]
    pub unsafe fn cast<F: Copy>(self) -> F {
        // SAFETY: all function pointers share one layout.
        unsafe { transmute_copy(&self) }
    }

    pub const fn pointer(self) -> *mut c_void {
        self.0 as *mut c_void
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
    }
}

/// One value for each slot. With the default `T` it is `cl_icd_dispatch`, every slot filled.
#[repr(transparent)]
#[derive(Clone)]
pub struct Table<T = Function>([T; SLOTS]);

pub type PartialTable = Table<Option<Function>>;

impl<T> Table<T> {
    pub const fn new(values: [T; SLOTS]) -> Self {
        Self(values)
    }

    pub fn from_fn(value: impl FnMut(Slot) -> T) -> Self {
        Self(Slot::ALL.map(value))
    }
}

impl PartialTable {
    /// Fills the table where it lies, since the first call may come on a very small stack.
    #[inline(never)]
    pub fn boxed(function: &mut dyn FnMut(Slot) -> Option<Function>) -> Box<Self> {
        let mut table = Box::new(Self([None; SLOTS]));
        Slot::ALL.iter().for_each(|&slot| table[slot] = function(slot));
        table
    }
}

impl<T> Index<Slot> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self.0[slot as usize]
    }
}

impl<T> IndexMut<Slot> for Table<T> {
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot as usize]
    }
}

/// A `cl_icd_dispatch` whose slots can be replaced while other threads call through it.
#[repr(transparent)]
pub struct LiveTable(Table<AtomicPtr<c_void>>);

impl LiveTable {
    /// # Safety
    /// Each function has its slot's signature.
    pub unsafe fn new(table: &Table) -> Self {
        Self(Table::from_fn(|slot| AtomicPtr::new(table[slot].pointer())))
    }

    /// # Safety
    /// The function has the slot's signature.
    pub unsafe fn set(&self, slot: Slot, function: Function) {
        self.0[slot].store(function.pointer(), Ordering::Release);
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Function {
        // SAFETY: only functions are ever stored.
        unsafe { Function::new(self.0[slot].load(Ordering::Acquire)).unwrap_unchecked() }
    }
}
