//! Times commands on the device, through their events.
//!
//! The trace holds each command's event until it has seen the command finish. It looks during the
//! program's own calls: after one that waits, and now and then after one that enqueues. It never
//! waits itself, and has no thread or callback of its own.

use std::collections::VecDeque;
use std::mem;

use super::ask::*;
use super::callback;
use super::line::Line;
use super::lock::Lock;
use super::state::{Command, End, Queue, State};
use super::timeline::{self, Timeline};
use super::totals::Failure;
use crate::api::status::Status;
use crate::api::types::*;

/// A queue is checked after this many commands, which bounds the events that the trace holds.
pub const CHECK_INTERVAL: usize = 32;
/// In an out-of-order queue, a check ends after this many unfinished commands.
const PATIENCE: usize = 4;

#[derive(Clone, Copy)]
pub struct Timer<'a> {
    pub driver: Driver,
    pub state: &'a Lock<State>,
    pub timeline: Option<&'a Timeline>,
}

/// The commands of one queue, taken out so that the driver can be asked without the lock.
struct Batch {
    /// The queue's number.
    queue: u32,
    patience: usize,
    commands: VecDeque<Command>,
}

impl Timer<'_> {
    /// Adds the commands that have finished, on any queue, to the totals.
    pub fn collect_all(self) {
        let mut last = 0;
        // Queues are in the order of their numbers.
        while let Some(batch) = self.take(&|queue| queue.number > last) {
            last = batch.queue;
            self.check(batch);
        }
    }

    pub fn collect(self, queue: u64) {
        if let Some(batch) = self.take(&|found| found.handle == queue) {
            self.check(batch);
        }
    }

    /// The program is about to release this queue for the last time. Events can keep a queue and
    /// its context alive, so the trace lets go of them all, even those that it can't time yet.
    pub fn forget(self, queue: u64) {
        if let Some(batch) = self.take(&|found| found.handle == queue) {
            self.check(Batch { patience: usize::MAX, ..batch });
        }
        let removed = self.state.with(|state| {
            let index = state.queues.iter().position(|found| found.handle == queue)?;
            Some(state.queues.remove(index))
        });
        self.let_go(removed.map(|queue| queue.pending).unwrap_or_default());
    }

    /// Takes the commands of the first wanted queue that has any.
    fn take(self, is_wanted: &dyn Fn(&Queue) -> bool) -> Option<Batch> {
        self.state.with(|state| {
            let mut busy = state.queues.iter_mut().filter(|queue| !queue.pending.is_empty());
            let queue = busy.find(|queue| is_wanted(queue))?;
            queue.unchecked = 0;
            let patience = if queue.is_in_order { 1 } else { PATIENCE };
            Some(Batch { queue: queue.number, patience, commands: mem::take(&mut queue.pending) })
        })
    }

    fn let_go(self, commands: VecDeque<Command>) {
        for event in commands.into_iter().filter_map(|command| command.event) {
            event.release(self.driver);
        }
    }

    fn check(self, Batch { queue, patience, mut commands }: Batch) {
        let (mut finished, mut unfinished) = (0, 0);
        let in_callback = callback::running();
        while unfinished < patience
            && let Some(command) = commands.get_mut(finished + unfinished)
        {
            if self.settle(command, in_callback) {
                commands.swap(finished, finished + unfinished);
                finished += 1;
            } else {
                unfinished += 1;
            }
        }

        let mut events = self.timeline.map(|_| Line::new()).unwrap_or_default();
        let orphans = self.state.with(|State { totals, queues, .. }| {
            let mut queue = queues.iter_mut().find(|found| found.number == queue);
            for command in commands.drain(..finished) {
                match (command.end, totals.work.get_mut(command.work)) {
                    (End::Failed(status), _) => {
                        totals.fail(Failure::Command(command.work, Status(status)))
                    }
                    (End::Timed { start, end, .. }, Some(work)) => {
                        work.timed.add(end - start);
                        work.timed_bytes = work.timed_bytes.saturating_add(command.bytes);
                        if let Some(queue) = queue.as_mut().filter(|_| self.timeline.is_some()) {
                            timeline::add_command(&mut events, queue, &command, &work.name);
                        }
                    }
                    _ => {}
                }
            }
            // Another thread may have released the queue, or added to it.
            let Some(queue) = queue else { return commands };
            if !queue.is_in_order {
                // A command that waits for long must not hide those behind it.
                commands.rotate_left(unfinished);
            }
            commands.append(&mut queue.pending);
            mem::replace(&mut queue.pending, commands)
        });
        self.let_go(orphans);
        if let Some(timeline) = self.timeline.filter(|_| !events.0.is_empty()) {
            timeline.0.write(events.0.as_bytes());
        }
    }

    /// If the command is over, notes how it ended, releases its event and gives true.
    fn settle(self, command: &mut Command, in_callback: Option<(u64, cl_int)>) -> bool {
        let Some(event) = command.event.as_ref().map(HeldEvent::handle) else { return true };
        // SAFETY: the trace holds a reference to the event.
        unsafe {
            let time = |name| self.driver.number::<cl_ulong>(About::Profile(event), name);
            let times = || {
                let (start, end) =
                    (time(CL_PROFILING_COMMAND_START)?, time(CL_PROFILING_COMMAND_END)?);
                let queued = self.timeline.and_then(|_| time(CL_PROFILING_COMMAND_QUEUED));
                // Rusticl 22 measures nothing, and gives every command these two numbers.
                (start <= end && (start, end) != (2, 3)).then_some(End::Timed {
                    queued: queued.unwrap_or(start),
                    start,
                    end,
                })
            };
            let status = match in_callback {
                Some((subject, status)) if subject == event => Some(status),
                _ => (self.driver)
                    .number::<cl_int>(About::Event(event), CL_EVENT_COMMAND_EXECUTION_STATUS)
                    .map(|status| status as cl_int),
            };
            command.end = match status {
                Some(1..) => return false,
                Some(0) => times().unwrap_or(End::Unknown),
                Some(status) => End::Failed(status),
                None => End::Unknown,
            };
        }
        if let Some(event) = command.event.take() {
            event.release(self.driver);
        }
        true
    }
}
