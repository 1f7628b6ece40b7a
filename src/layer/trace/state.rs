//! Everything that the trace remembers. One lock guards all of it.

use std::collections::VecDeque;

use super::ask::HeldEvent;
use super::objects::Objects;
use super::totals::Totals;

#[derive(Default)]
pub struct State {
    pub objects: Objects,
    pub totals: Totals,
    /// The queues that the program holds and whose commands can be timed.
    pub queues: Vec<Queue>,
    pub queues_ever: u32,
    /// For each device that has been tried, whether it gives times for a queue that doesn't profile.
    pub always_profiles: Vec<(u64, bool)>,
}

#[derive(Default)]
pub struct Queue {
    pub handle: u64,
    /// Counts from 1. Unlike a handle, it is never used again.
    pub number: u32,
    pub device_name: String,
    pub is_in_order: bool,
    /// Set where the queue profiles only because the trace asked it to. It holds the property list
    /// that the program gave, which is empty if it gave none.
    pub disguise: Option<Vec<u64>>,
    /// Oldest first.
    pub pending: VecDeque<Command>,
    /// How many commands have been added since the driver was last asked about them.
    pub unchecked: usize,
    pub track: Track,
}

/// A command whose time is not yet in the totals.
pub struct Command {
    /// It is released as soon as `end` is known.
    pub event: Option<HeldEvent>,
    /// Its index in the totals.
    pub work: usize,
    pub bytes: u64,
    /// When the call that enqueued it began and ended, in ticks of the trace's clock.
    pub call: [u64; 2],
    pub end: End,
}

#[derive(Clone, Copy)]
pub enum End {
    /// The command has not finished, or the driver won't give its times.
    Unknown,
    Failed(i32),
    /// In nanoseconds of the device's clock. `queued` is asked for only for the timeline.
    Timed {
        queued: u64,
        start: u64,
        end: u64,
    },
}

/// Where a queue's commands go in the timeline.
#[derive(Default)]
pub struct Track {
    /// What to add to the device's clock to get the trace's.
    pub offset: Option<i64>,
    /// When the last command in each row ends. Commands that overlap need different rows.
    pub rows: Vec<u64>,
}

impl State {
    pub fn queue(&mut self, handle: u64) -> Option<&mut Queue> {
        self.queues.iter_mut().find(|queue| queue.handle == handle)
    }

    /// A forked child counts only what it does itself, and leaves its parent's events alone.
    pub fn restart(&mut self) {
        self.totals.restart();
        for queue in &mut self.queues {
            queue.pending.clear();
            queue.track = Track::default();
        }
    }
}
