//! One call that is passing through the trace.

use std::cell::Cell;

use super::entry::Word;
use super::peek::Peek;
use super::shape::{Form, MAX_ARGUMENTS, Returned, Shape};
use crate::api::Slot;
use crate::api::status::{CL_SUCCESS, Status};
use crate::api::types::*;

pub struct Call<'a> {
    pub shape: &'a Shape<'a>,
    /// The arguments as the program gave them.
    pub given: &'a [u64],
    /// The arguments as the driver gets them. An output that the program left NULL, but that the
    /// trace needs, points into [`Spares`].
    pub passed: [u64; MAX_ARGUMENTS],
}

/// Makes the call with the given arguments.
pub type Pass<'a> = &'a dyn Fn(&[u64; MAX_ARGUMENTS]) -> u64;

#[derive(Default)]
pub struct Spares {
    status: Cell<cl_int>,
    length: Cell<u64>,
    event: Cell<usize>,
}

pub struct Outcome {
    pub result: u64,
    pub status: Option<Status>,
    pub has_failed: bool,
    /// In ticks of the trace's clock.
    pub began: u64,
    pub ended: u64,
}

impl Outcome {
    pub fn duration(&self) -> u64 {
        self.ended.saturating_sub(self.began)
    }
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn new(shape: &'a Shape, given: &'a [u64], spares: &'a Spares, wants_event: bool) -> Self {
        let mut passed = [0; MAX_ARGUMENTS];
        passed[..given.len()].copy_from_slice(given);
        let mut fill_in = |index: Option<usize>, spare: u64| {
            if let Some(index) = index.filter(|&index| given[index] == 0) {
                passed[index] = spare;
            }
        };
        fill_in(shape.errcode, spares.status.as_ptr().into_word());
        fill_in(shape.event.filter(|_| wants_event), spares.event.as_ptr().into_word());
        // With no list either, the call is an error, and must stay one.
        let length = shape.filled.filter(|&list| given[list] != 0).map(|list| list + 1);
        fill_in(length, spares.length.as_ptr().into_word());
        Self { shape, given, passed }
    }

    pub fn peek(&self) -> Peek<'a> {
        Peek(self.given)
    }

    #[inline(never)]
    pub fn get(&self, name: &str) -> Option<u64> {
        Some(self.given[self.shape.index_of(name)?])
    }

    /// The call has just returned `result`.
    #[inline(always)]
    pub unsafe fn outcome(&self, result: u64, began: u64, ended: u64) -> Outcome {
        let status = match self.shape.errcode {
            // SAFETY: the caller's contract, or it is our spare.
            Some(index) => Some(unsafe { <*const cl_int>::from_word(self.passed[index]).read() }),
            None => (self.shape.result == Returned::Status).then_some(result as cl_int),
        };
        // clSVMAlloc alone fails with no status.
        let has_failed = status
            .map_or(self.shape.slot == Slot::clSVMAlloc && result == 0, |code| code != CL_SUCCESS);
        Outcome { result, status: status.map(Status), has_failed, began, ended }
    }

    /// The event that the call made. It has succeeded.
    pub unsafe fn event(&self) -> Option<u64> {
        let place = <*const cl_event>::from_word(self.passed[self.shape.event?]);
        // SAFETY: the caller's contract, or it is our spare.
        unsafe { place.as_ref() }.map(|event| event.into_word()).filter(|&event| event != 0)
    }

    /// How many items of its list, or bytes of its answer, the call wrote. It has succeeded.
    pub unsafe fn filled_length(&self) -> Option<u64> {
        let list = self.shape.filled.filter(|&list| self.given[list] != 0)?;
        let Form::One(_, width) = self.shape.arguments[list + 1].form else { return None };
        // SAFETY: the caller's contract, or it is our spare.
        Some(
            unsafe { self.peek().item(self.passed[list + 1], 0, width) }?.min(self.given[list - 1]),
        )
    }
}
