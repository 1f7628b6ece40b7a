//! Follows what the library logs and traces inside a running program.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::Serialize;

/// How many failed calls are kept, and how many lines of explanation for each.
const KEPT_FAILURES: usize = 5;
const KEPT_EXPLANATION: usize = 8;
/// Past this many objects, new ones are no longer traced back to their platform.
const KEPT_HANDLES: usize = 1 << 20;

#[derive(Default, Serialize)]
pub struct Transcript {
    /// Whether the program reached clmux at all.
    pub started: bool,
    /// The report's line about each driver that exists.
    pub drivers: Vec<String>,
    pub platforms: Vec<String>,
    pub calls: u64,
    pub failed_calls: u64,
    pub first_failures: Vec<Failure>,
    /// The last call that failed, if it isn't among the first.
    pub last_failure: Option<Failure>,
    /// The library that start-up is busy with, and in which process.
    #[serde(skip)]
    starting: Option<(String, u32)>,
    /// For each thread, the calls that it has entered and not left.
    #[serde(skip)]
    unfinished: BTreeMap<String, Vec<Call>>,
    /// The index of the platform that each handle belongs to.
    #[serde(skip)]
    owners: HashMap<u64, usize>,
}

#[derive(Serialize)]
pub struct Failure {
    pub call: String,
    /// What the trace added, such as a build log.
    pub explanation: Vec<String>,
}

struct Call {
    text: String,
    platform: Option<usize>,
    /// Its place among all calls.
    number: u64,
}

/// Where the program is, while it is inside OpenCL.
pub enum Inside<'a> {
    Library(&'a str),
    Call { text: &'a str, platform: Option<&'a str> },
}

impl fmt::Display for Inside<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Library(path) => write!(f, "starting {path}"),
            Self::Call { text, .. } => write!(f, "in {}", text.split('(').next().unwrap_or(text)),
        }
    }
}

impl Transcript {
    /// Takes one line, without the `clmux: ` that starts it.
    pub fn read(&mut self, line: &str) {
        self.started = true;
        match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
            [_, thread, mark, text] if thread.starts_with('[') => self.traced(thread, mark, text),
            _ => self.logged(line),
        }
    }

    fn logged(&mut self, line: &str) {
        match line.split_once(' ') {
            // "process 7 is opening LIBRARY", or "process 7 is asking LIBRARY for its devices".
            Some(("process", step)) => {
                if let [process, _, _, library] = step.splitn(4, ' ').collect::<Vec<_>>()[..] {
                    let library = library.trim_suffix(" for its devices").into();
                    self.starting = process.parse().ok().map(|process| (library, process));
                }
            }
            // The report's first line. Of several processes, the last one counts.
            Some(("clmux", _)) => {
                (self.starting, self.drivers, self.platforms) = Default::default()
            }
            Some(("driver", entry)) if !entry.ends_with("not installed") => {
                self.drivers.push(entry.into())
            }
            Some(("platform", rest)) => {
                let name = rest.split_once(": ").and_then(|(_, rest)| rest.rsplit_once(" ("));
                self.platforms.extend(name.map(|(name, _)| name.into()));
            }
            _ => {}
        }
    }

    fn traced(&mut self, thread: &str, mark: &str, text: &str) {
        match mark {
            ">" => {
                self.calls += 1;
                let only_platform = (self.platforms.len() == 1).then_some(0);
                let platform = handles(text).find_map(|it| self.owners.get(&it).copied());
                let call = Call {
                    text: text.into(),
                    platform: platform.or(only_platform),
                    number: self.calls,
                };
                self.unfinished.entry(thread.into()).or_default().push(call);
            }
            "<" => {
                let platform = self.leave(thread).and_then(|call| call.platform);
                // The platforms are listed in order. Any other object belongs where its maker does.
                let lists_platforms = text.starts_with("clGetPlatformIDs(");
                for (position, handle) in handles(text).enumerate() {
                    let owner = if lists_platforms { Some(position) } else { platform };
                    if let Some(owner) = owner.filter(|_| self.owners.len() < KEPT_HANDLES) {
                        self.owners.insert(handle, owner);
                    }
                }
            }
            "!" => {
                self.leave(thread);
                self.failed_calls += 1;
                let call =
                    text.rsplit_once(" [").filter(|_| text.ends_with(']')).map_or(text, |it| it.0);
                let failure = Failure { call: call.into(), explanation: Vec::new() };
                match self.first_failures.len() {
                    ..KEPT_FAILURES => self.first_failures.push(failure),
                    _ => self.last_failure = Some(failure),
                }
            }
            "|" => {
                let latest = self.last_failure.as_mut().or(self.first_failures.last_mut());
                if let Some(failure) = latest.filter(|it| it.explanation.len() < KEPT_EXPLANATION) {
                    failure.explanation.push(text.into());
                }
            }
            _ => {}
        }
    }

    fn leave(&mut self, thread: &str) -> Option<Call> {
        let calls = self.unfinished.get_mut(thread)?;
        let call = calls.pop();
        if calls.is_empty() {
            self.unfinished.remove(thread);
        }
        call
    }

    /// The library that is being started, or else the latest call that hasn't returned.
    pub fn inside(&self) -> Option<Inside<'_>> {
        self.inside_a_live_process(|_| false)
    }

    /// The same, without the places that a script's earlier programs were in when they ended.
    pub fn inside_a_live_process(&self, has_ended: impl Fn(u32) -> bool) -> Option<Inside<'_>> {
        let process = |thread: &str| thread.strip_prefix('[')?.split_once('.')?.0.parse().ok();
        let live =
            self.unfinished.iter().filter(|(thread, _)| !process(thread).is_some_and(&has_ended));
        let latest = live.flat_map(|(_, calls)| calls).max_by_key(|call| call.number);
        let call = latest.map(|call| Inside::Call {
            text: &call.text,
            platform: call.platform.and_then(|index| self.platforms.get(index)).map(String::as_str),
        });
        let starting = self.starting.as_ref().filter(|&&(_, process)| !has_ended(process));
        starting.map(|(path, _)| Inside::Library(path)).or(call)
    }
}

/// The addresses in a traced call. Numbers too small to be addresses are flags or sizes.
fn handles(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let numbers = words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
    numbers.filter(|&number| number > 0xffff)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_is_being_started_only_while_its_process_lives() {
        let mut transcript = Transcript::default();
        transcript.read("process 7 is asking /this is it.so for its devices");
        let place =
            |ended| transcript.inside_a_live_process(|id| id == ended).map(|it| it.to_string());
        assert_eq!(place(8).unwrap(), "starting /this is it.so");
        assert_eq!(place(7), None);
    }

    #[test]
    fn the_unfinished_call_is_found_however_threads_interleave() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut transcript = Transcript::default();
            let mut open: Vec<(usize, String)> = Vec::new();
            for number in 0..random.usize(..30) {
                let thread = random.usize(..3);
                let innermost = open.iter().rposition(|(its, _)| *its == thread);
                let line = match innermost.filter(|_| random.bool()) {
                    Some(position) => format!(
                        "{} {} = X",
                        random.choice(['<', '!']).unwrap(),
                        open.remove(position).1
                    ),
                    None => format!("> {}", open.push_mut((thread, format!("clCall{number}()"))).1),
                };
                transcript.read(&format!("0.1 [7.{thread}] {line}"));
                let noise: String = (0..random.usize(..9))
                    .map(|_| random.choice([' ', 'é', '>', '0']).unwrap())
                    .collect();
                transcript.read(&noise);
            }
            let found = match transcript.inside() {
                Some(Inside::Call { text, .. }) => Some(text),
                _ => None,
            };
            assert_eq!(found, open.last().map(|(_, text)| text.as_str()));
        }
    }
}
