//! What the summary adds up. It grows only with the number of different kernels and errors.

use crate::api::status::Status;
use crate::api::{SLOTS, Slot};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub time: u64,
    pub longest: u64,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, time: u64) {
        self.count += 1;
        self.time = self.time.saturating_add(time);
        self.longest = self.longest.max(time);
    }
}

/// All commands of one function, or all launches of the kernels that have one name.
#[derive(Clone, Default)]
pub struct Work {
    pub name: String,
    pub enqueued: u64,
    pub bytes: u64,
    /// The commands that were seen to finish, in nanoseconds, and their bytes.
    pub timed: Tally,
    pub timed_bytes: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    Call(Slot, Option<Status>),
    /// A command failed on the device. It has this index in [`Totals::work`].
    Command(usize, Status),
}

pub struct Totals {
    /// By slot, in ticks of the trace's clock.
    pub calls: Vec<Tally>,
    /// First one for each slot, and then the kernels.
    pub work: Vec<Work>,
    /// With their counts, in the order of their first appearance.
    pub failures: Vec<(Failure, u64)>,
}

impl Default for Totals {
    fn default() -> Self {
        let work = |slot: &Slot| Work::named(slot.name().trim_start_matches("clEnqueue"));
        Self {
            calls: vec![Tally::default(); SLOTS],
            work: Slot::ALL.iter().map(work).collect(),
            failures: Vec::new(),
        }
    }
}

impl Work {
    fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Totals {
    /// The index in `work` for kernels of this name.
    pub fn kernel(&mut self, name: &str) -> usize {
        let known = self.work[SLOTS..].iter().position(|work| work.name == name);
        SLOTS
            + known.unwrap_or_else(|| {
                self.work.push(Work::named(name));
                self.work.len() - 1 - SLOTS
            })
    }

    pub fn name(&self, work: usize) -> &str {
        self.work.get(work).map_or("", |work| &work.name)
    }

    pub fn fail(&mut self, failure: Failure) {
        match self.failures.iter_mut().find(|(known, _)| *known == failure) {
            Some((_, count)) => *count += 1,
            None => self.failures.push((failure, 1)),
        }
    }

    /// Keeps the kernels' names, to which objects refer.
    pub fn restart(&mut self) {
        self.calls.fill(Tally::default());
        self.failures.clear();
        for work in &mut self.work {
            *work = Work::named(std::mem::take(&mut work.name));
        }
    }
}
