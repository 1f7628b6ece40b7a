//! The variables that switch on the trace of a program's calls.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::variables::Variables;

/// What the trace should produce. At least one thing is asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// Print every call, when it begins and when it returns.
    pub calls: bool,
    /// Print and explain each call that fails. This is always set where `calls` is.
    pub errors: bool,
    pub summary: bool,
    /// Where the text goes in place of standard error.
    pub file: Option<PathBuf>,
    pub timeline: Option<PathBuf>,
}

/// `debug_asks_for_calls` is true where `OCL_ICD_DEBUG` has the bit with which ocl-icd traces calls.
pub fn read(variables: &mut Variables, debug_asks_for_calls: bool) -> Option<Trace> {
    let expected = "calls, errors or summary, or several of them with commas";
    let mut trace = (variables.parsed("CLMUX_TRACE", expected, parse))
        .unwrap_or_else(|| Trace { calls: debug_asks_for_calls, ..Trace::default() });
    trace.errors |= trace.calls;
    trace.file = variables.path("CLMUX_TRACE_FILE");
    trace.timeline = variables.path("CLMUX_TIMELINE");
    (trace.errors || trace.summary || trace.timeline.is_some()).then_some(trace)
}

fn parse(list: &str) -> Option<Trace> {
    let mut trace = Trace::default();
    for word in list.split(',').map(str::trim) {
        match word {
            "calls" | "1" => trace.calls = true,
            "errors" => trace.errors = true,
            "summary" => trace.summary = true,
            "off" | "0" | "" => {}
            _ => return None,
        }
    }
    Some(trace)
}

/// Makes a file's name absolute, without giving a `%` in the working directory any meaning.
pub fn anchored(pattern: &Path) -> PathBuf {
    let folder = std::env::current_dir().unwrap_or_default().into_os_string().into_vec();
    let folder = folder.split(|&byte| byte == b'%').collect::<Vec<_>>().join(&b"%%"[..]);
    PathBuf::from(OsString::from_vec(folder)).join(pattern)
}

/// In a file's name, replaces `%p` with the process's number, and `%%` with `%`.
pub fn expand(pattern: &Path, process: u32) -> PathBuf {
    let (mut rest, mut path) = (pattern.as_os_str().as_bytes(), Vec::new());
    loop {
        rest = match rest {
            [b'%', b'p', rest @ ..] => {
                path.extend(process.to_string().bytes());
                rest
            }
            [byte @ b'%', b'%', rest @ ..] | [byte, rest @ ..] => {
                path.push(*byte);
                rest
            }
            [] => return OsString::from_vec(path).into(),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_combine_in_any_order_and_one_unknown_word_spoils_the_list() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..1000 {
            let all = ["calls", "errors", "summary", "", "call"];
            let words: Vec<_> = (0..random.usize(..5)).map(|_| all[random.usize(..5)]).collect();
            let [calls, errors, summary, _, is_spoilt] = all.map(|word| words.contains(&word));
            let expected = Trace { calls, errors, summary, ..Trace::default() };
            assert_eq!(parse(&words.join(" , ")), (!is_spoilt).then_some(expected));
        }
    }

    #[test]
    fn a_name_expands_piece_by_piece() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = [("%p", "42"), ("%%", "%"), ("p", "p"), ("%x", "%x"), ("é", "é")];
        for _ in 0..2000 {
            let (pattern, expected): (String, String) =
                (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).unzip();
            assert_eq!(expand(pattern.as_ref(), 42), Path::new(&expected));
        }
    }
}
