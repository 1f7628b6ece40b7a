//! The built-in layer behind `CLMUX_TRACE`: one line for each call.

use std::any::TypeId;
use std::ffi::CStr;
use std::fmt::{self, Display, Write};
use std::time::Instant;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::Layer;
use crate::api::status::{CL_SUCCESS, Status};
use crate::api::types::*;
use crate::api::{Calls, Function, LiveTable, Slot};
use crate::logging::Output;
use crate::settings::Trace;

const MAX_STRING: usize = 200;

struct Tracer {
    beneath: &'static LiveTable,
    mode: Trace,
    /// Locked only to write a finished line, never during a call.
    output: Mutex<Output>,
}

static TRACER: OnceCell<Tracer> = OnceCell::new();

pub fn start(beneath: &'static LiveTable, mode: Trace, output: Output) -> Layer {
    TRACER.get_or_init(|| Tracer { beneath, mode, output: Mutex::new(output) });
    Layer::built_in(|slot| Some(traced(slot)))
}

/// An argument or a result.
#[derive(Clone, Copy)]
enum Value {
    Nothing,
    Signed(i32),
    Count(usize),
    Word(u32),
    Bits(u64),
    Address(usize),
    String(*const c_char),
}

macro_rules! values {
    ($([$($generics:tt)*] $type:ty, $value:pat => $made:expr;)*) => {
        $(impl<$($generics)*> From<$type> for Value {
            fn from($value: $type) -> Self {
                $made
            }
        })*
    };
}

values! {
    [] (), () => Self::Nothing;
    [] i32, number => Self::Signed(number);
    [] u32, number => Self::Word(number);
    [] u64, flags => Self::Bits(flags);
    [] usize, size => Self::Count(size);
    [T: Opaque] T, handle => Self::Address(handle.address());
    [T] *mut T, pointer => Self::Address(pointer as usize);
    [T: 'static] *const T, pointer => match TypeId::of::<T>() == TypeId::of::<c_char>() {
        true if !pointer.is_null() => Self::String(pointer.cast()),
        _ => Self::Address(pointer as usize),
    };
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Nothing => f.write_str("void"),
            Self::Signed(number) => number.fmt(f),
            Self::Count(size) => size.fmt(f),
            Self::Word(number) => number.fmt(f),
            Self::Bits(flags) => write!(f, "{flags:#x}"),
            Self::Address(0) => f.write_str("NULL"),
            Self::Address(address) => write!(f, "{address:#x}"),
            Self::String(text) => {
                // SAFETY: the caller's contract: every `const char *` argument is a C string.
                let text = unsafe { CStr::from_ptr(text) }.to_bytes();
                let (shown, rest) = text.split_at(text.len().min(MAX_STRING));
                write!(
                    f,
                    "\"{}\"{}",
                    shown.escape_ascii(),
                    if rest.is_empty() { "" } else { "..." }
                )
            }
        }
    }
}

impl Tracer {
    /// Failures are rare, so only `calls` pays for the clock.
    fn clock(&self) -> Option<Instant> {
        (self.mode == Trace::Calls).then(Instant::now)
    }

    fn shows(&self, result: Value, errcode: Option<cl_int>, slot: Slot) -> bool {
        self.mode == Trace::Calls
            || match result {
                Value::Signed(status) => status != CL_SUCCESS,
                // clSVMAlloc alone fails with no status.
                Value::Address(0) if slot == Slot::clSVMAlloc => true,
                _ => errcode.is_some_and(|status| status != CL_SUCCESS),
            }
    }

    /// `names` has the arguments' names, each followed by a blank.
    #[inline(never)]
    fn print(
        &self,
        slot: Slot,
        names: &str,
        arguments: &[Value],
        result: Value,
        errcode: Option<cl_int>,
        began: Option<Instant>,
    ) {
        let took = began.map(|began| began.elapsed().as_nanos() as u64);
        let mut line = String::with_capacity(512);
        let mut compose = || -> fmt::Result {
            write!(line, "clmux: {}(", slot.name())?;
            for (index, (name, &value)) in names.split(' ').zip(arguments).enumerate() {
                let value = match value {
                    // The headers spell these in hexadecimal.
                    Value::Word(query) if name == "param_name" => Value::Bits(query.into()),
                    _ => value,
                };
                write!(line, "{}{name}={value}", if index == 0 { "" } else { ", " })?;
            }
            match (result, errcode) {
                (Value::Signed(status), _) => write!(line, ") = {}", Status(status)),
                (_, Some(status)) => write!(line, ") = {result}, {}", Status(status)),
                (_, None) => write!(line, ") = {result}"),
            }?;
            match took {
                Some(nanos) => writeln!(line, " [{}.{:03} us]", nanos / 1000, nanos % 1000),
                None => writeln!(line),
            }
        };
        if compose().is_ok() {
            // A trace that can't be written must not change what the program does.
            let _ = self.output.lock().write_all(line.as_bytes());
        }
    }
}

macro_rules! tracers {
    ($($name:ident $version:tt ($($argument:ident: $type:ty),*) -> $returned:ty, on $routing:ident $key:tt $(, fails $status:ident)?;)*) => {
        $(unsafe extern "system" fn $name($($argument: $type),*) -> $returned {
            // SAFETY: `start` sets the tracer before it hands these out; the caller's contract.
            unsafe {
                let tracer = TRACER.get_unchecked();
                let arguments: &[Value] = &[$($argument.into()),*];
                $(
                    // The status is wanted even where the program doesn't ask for it.
                    let mut spare = CL_SUCCESS;
                    let $status = if $status.is_null() { &raw mut spare } else { $status };
                )?
                let began = tracer.clock();
                let result = tracer.beneath.$name($($argument),*);
                let errcode = None $(.or(Some(*$status)))?;
                if tracer.shows(result.into(), errcode, Slot::$name) {
                    let names = concat!($(stringify!($argument), " "),*);
                    tracer.print(Slot::$name, names, arguments, result.into(), errcode, began);
                }
                result
            }
        })*

        fn traced(slot: Slot) -> Function {
            match slot { $(Slot::$name => erase!($name, $name)),* }
        }
    };
}
opencl_functions!(tracers);
