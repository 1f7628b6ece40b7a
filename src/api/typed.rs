//! Typed calls: each slot's signature, a method that calls it, and a thunk that forwards it.

use super::status::CL_INVALID_OPERATION;
use super::types::*;
use super::{Function, LiveTable, SLOTS, Slot, refusal};

/// The given function as a [`Function`], after checking it against its slot's signature.
macro_rules! erase {
    ($slot:ident, $function:expr) => {{
        let typed: $crate::api::signature::$slot = $function;
        // SAFETY: `typed` is a function pointer.
        unsafe { $crate::api::Function::erase(typed) }
    }};
}

/// For a slot among those listed, the function of the same name that is in scope.
macro_rules! written_by_hand {
    ($slot:expr => $($name:ident),* $(,)?) => {
        match $slot {
            $($crate::api::Slot::$name => Some(erase!($name, $name)),)*
            _ => None,
        }
    };
}

/// The handle that a call routes on, as an address; 0 if it has none.
macro_rules! routing_key {
    () => {
        0
    };
    ($handle:ident) => {
        $handle.address()
    };
    ($count:ident, $list:ident) => {
        if $count == 0 || $list.is_null() { 0 } else { (*$list).address() }
    };
}

/// A way to choose the function that a call jumps to.
///
/// # Safety
/// The function that it chooses has the slot's signature.
pub unsafe trait Route {
    /// `handle` is the call's routing key, under the caller's contract.
    unsafe fn target(slot: Slot, handle: usize) -> Function;
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    pub mod signature {
        use super::*;
        $(pub type $name = unsafe extern "system" fn($($type),*) -> $returned;)*
    }

    /// Anything that has a function for every slot.
    ///
    /// # Safety
    /// Each function has its slot's signature.
    pub unsafe trait Calls {
        fn function(&self, slot: Slot) -> Function;

        $(#[inline(always)]
        unsafe fn $name(&self, $($argument: $type),*) -> $returned {
            // SAFETY: slots are typed; the caller's contract.
            unsafe { self.function(Slot::$name).cast::<signature::$name>()($($argument),*) }
        })*
    }

    /// A thunk asks a route where to go, and jumps there with its arguments untouched. Having only
    /// one call site is what lets the compiler make that a jump.
    mod thunks {
        use super::*;
        $(pub unsafe extern "system" fn $name<R: Route>($($argument: $type),*) -> $returned {
            // SAFETY: slots are typed; the caller's contract.
            unsafe {
                let target = R::target(Slot::$name, routing_key!($($key),*));
                target.cast::<signature::$name>()($($argument),*)
            }
        })*
    }

    /// No program can reach a Direct3D slot, so those get a refusal and take no code.
    const fn all_thunks<R: Route>() -> [Function; SLOTS] {
        [$(if const { Slot::$name.is_exported() } {
            erase!($name, thunks::$name::<R>)
        } else {
            erase!($name, refusal::$name::<CL_INVALID_OPERATION>)
        }),*]
    }
}

/// The function that forwards a call of `slot` along `R`.
#[inline(always)]
pub const fn thunk<R: Route>(slot: Slot) -> &'static Function {
    let all = const { &all_thunks::<R>() };
    &all[slot as usize]
}

// SAFETY: whoever fills such a table vouches for the signatures.
unsafe impl Calls for LiveTable {
    #[inline(always)]
    fn function(&self, slot: Slot) -> Function {
        self.get(slot)
    }
}
