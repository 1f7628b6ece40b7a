//! The variables that switch on the trace of a program's calls.

use super::variables::Variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    Calls,
    Errors,
}

/// `debug_asks_for_calls` is true where `OCL_ICD_DEBUG` has the bit with which ocl-icd traces calls.
pub fn read(variables: &mut Variables, debug_asks_for_calls: bool) -> Option<Trace> {
    let chosen = variables.parsed("CLMUX_TRACE", "calls or errors", |word| match word {
        "calls" | "1" => Some(Some(Trace::Calls)),
        "errors" => Some(Some(Trace::Errors)),
        "off" | "0" => Some(None),
        _ => None,
    });
    chosen.unwrap_or(debug_asks_for_calls.then_some(Trace::Calls))
}
