//! Functions that only fail, each in the way that its signature allows.

use super::status::CL_INVALID_OPERATION;
use super::types::*;
use super::{Function, Slot};

/// What a function returns when it fails.
pub trait Failure {
    fn failure(status: cl_int) -> Self;
}

impl Failure for cl_int {
    fn failure(status: cl_int) -> Self {
        status
    }
}

impl Failure for () {
    fn failure(_: cl_int) {}
}

impl Failure for *mut c_void {
    fn failure(_: cl_int) -> Self {
        std::ptr::null_mut()
    }
}

impl<T: Opaque> Failure for T {
    fn failure(_: cl_int) -> Self {
        T::NULL
    }
}

/// Fails a call that reports through `errcode_ret`.
pub unsafe fn fail<T: Failure>(status: cl_int, errcode_ret: *mut cl_int) -> T {
    // SAFETY: the caller's contract.
    unsafe { super::query::put(errcode_ret, status) };
    T::failure(status)
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    $(#[allow(unused_variables)]
    pub(super) unsafe extern "system" fn $name<const STATUS: cl_int>($($argument: $type),*) -> $returned {
        // SAFETY: the caller's contract.
        $(unsafe { super::query::put($status, STATUS) };)?
        Failure::failure(STATUS)
    })*

    /// Stands in for a function that the driver lacks.
    pub fn unsupported(slot: Slot) -> Function {
        match slot { $(Slot::$name => erase!($name, $name::<CL_INVALID_OPERATION>)),* }
    }

    /// Answers with the error of the handle type that `slot` routes on.
    pub fn invalid_handle(slot: Slot) -> Function {
        match slot {
            $(Slot::$name => erase!($name, $name::<{ super::HandleKind::$kind.invalid_handle() }>)),*
        }
    }
}
