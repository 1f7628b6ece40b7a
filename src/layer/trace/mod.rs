//! The built-in layer behind `CLMUX_TRACE`: one line for each call.

mod word;

use std::fmt::{self, Write};
use std::time::{Duration, Instant};

use once_cell::race::OnceBox;

use super::Layer;
use crate::api::status::{CL_SUCCESS, Status};
use crate::api::types::*;
use crate::api::{Calls, Function, LiveTable, Slot, signature};
use crate::logging::Output;
use crate::settings::Trace;
use word::{Style, Styled, Word};

struct Tracer {
    beneath: &'static LiveTable,
    mode: Trace,
    output: Output,
}

static TRACER: OnceBox<Tracer> = OnceBox::new();

pub fn is_wanted(settings: &crate::settings::Settings) -> bool {
    settings.trace.is_some()
}

pub fn start(
    beneath: &'static LiveTable,
    settings: &crate::settings::Settings,
    output: Output,
) -> Layer {
    let mode = settings.trace.unwrap_or(Trace::Errors);
    TRACER.get_or_init(|| Box::new(Tracer { beneath, mode, output }));
    Layer::built_in(traced)
}

/// All that differs between the functions.
struct Shape {
    slot: Slot,
    /// The arguments' names, each followed by a blank.
    names: &'static str,
    styles: &'static [Style],
    result: Style,
    /// Whether the last argument is `errcode_ret`.
    has_errcode: bool,
    call: unsafe fn(Function, &[u64]) -> u64,
}

/// Passes a call on, and prints it if it is wanted.
#[inline(never)]
unsafe fn trace(shape: &Shape, arguments: &mut [u64]) -> u64 {
    // SAFETY: `start` sets the tracer before it hands out any function that calls this.
    let tracer = unsafe { TRACER.get().unwrap_unchecked() };
    // The status is wanted even where the program doesn't ask for it.
    let (mut spare, mut errcode_ret) = (CL_SUCCESS, std::ptr::null_mut());
    let last = arguments.last_mut().filter(|_| shape.has_errcode);
    let given = last.map(|last| {
        errcode_ret = if *last == 0 { &raw mut spare } else { Word::from_word(*last) };
        std::mem::replace(last, errcode_ret.into_word())
    });
    // Failures are rare, so only `calls` pays for the clock.
    let began = (tracer.mode == Trace::Calls).then(Instant::now);
    // SAFETY: slots are typed; the caller's contract.
    let (result, status) = unsafe {
        let result = (shape.call)(tracer.beneath.function(shape.slot), arguments);
        let returned = (shape.result == Style::Signed).then_some(result as cl_int);
        (result, returned.or(errcode_ret.as_ref().copied()))
    };
    // clSVMAlloc alone fails with no status.
    let has_failed =
        status.map_or(shape.slot == Slot::clSVMAlloc && result == 0, |status| status != CL_SUCCESS);
    if began.is_some() || has_failed {
        if let Some((last, given)) = arguments.last_mut().zip(given) {
            *last = given;
        }
        let took = began.map(|began| began.elapsed());
        if let Ok(line) = shape.line(arguments, result, status.map(Status), took) {
            tracer.output.write(line.as_bytes());
        }
    }
    result
}

impl Shape {
    #[inline(never)]
    fn line(
        &self,
        arguments: &[u64],
        result: u64,
        status: Option<Status>,
        took: Option<Duration>,
    ) -> Result<String, fmt::Error> {
        let mut line = String::with_capacity(512);
        write!(line, "clmux: {}(", self.slot.name())?;
        let named = self.names.split(' ').zip(self.styles).zip(arguments);
        for (index, ((name, &style), &word)) in named.enumerate() {
            // The headers spell these in hexadecimal.
            let value = Styled(if name == "param_name" { Style::Bits } else { style }, word);
            write!(line, "{}{name}={value}", if index == 0 { "" } else { ", " })?;
        }
        match (Styled(self.result, result), status) {
            (Styled(Style::Signed, _), Some(status)) => write!(line, ") = {status}"),
            (result, Some(status)) => write!(line, ") = {result}, {status}"),
            (result, None) => write!(line, ") = {result}"),
        }?;
        match took.map(|took| took.as_nanos() as u64) {
            Some(nanos) => writeln!(line, " [{}.{:03} us]", nanos / 1000, nanos % 1000),
            None => writeln!(line),
        }?;
        Ok(line)
    }
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    $(unsafe extern "system" fn $name($($argument: $type),*) -> $returned {
        const SHAPE: Shape = Shape {
            slot: Slot::$name,
            names: concat!($(stringify!($argument), " "),*),
            styles: &[$(<$type>::STYLE),*],
            result: <$returned>::STYLE,
            has_errcode: !stringify!($($status)?).is_empty(),
            call: |function, words| {
                let &[$($argument),*] = words else { return 0 };
                // SAFETY: slots are typed; the caller's contract.
                unsafe { function.cast::<signature::$name>()($(Word::from_word($argument)),*) }
                    .into_word()
            },
        };
        // SAFETY: the caller's contract.
        Word::from_word(unsafe { trace(&SHAPE, &mut [$($argument.into_word()),*]) })
    })*

    fn traced(slot: Slot) -> Option<Function> {
        match slot {
            $(Slot::$name if const { Slot::$name.is_exported() } => Some(erase!($name, $name)),)*
            _ => None,
        }
    }
}
