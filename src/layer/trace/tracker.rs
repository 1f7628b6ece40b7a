//! Keeps the trace's state up to date with what each call did.

use super::ask::*;
use super::call::{Call, Outcome};
use super::entry::Word;
use super::lock::Lock;
use super::objects::{Detail, Object};
use super::shape::{Extent, Kind, Role};
use super::state::{Command, End, State};
use super::timer::{CHECK_INTERVAL, Timer};
use super::totals::Failure;
use crate::api::status::CL_SUCCESS;
use crate::api::{Calls, Slot};

#[derive(Clone, Copy)]
pub struct Tracker<'a> {
    pub driver: Driver,
    pub state: &'a Lock<State>,
    /// Present where device time is wanted.
    pub timer: Option<Timer<'a>>,
    pub counts_calls: bool,
    /// Whether to remember which arguments of a kernel are set.
    pub explains: bool,
}

impl Tracker<'_> {
    /// A release is noted before the driver's call, after which another thread could already be
    /// given the same handle. Gives the handle if a reference was counted off.
    #[inline(always)]
    pub fn before(self, call: &Call) -> Option<u64> {
        let Role::Release(index) = call.shape.role else { return None };
        let handle = call.given[index];
        let left = self.state.with(|state| state.objects.release(handle))?;
        match (self.timer, call.shape.slot) {
            (Some(timer), Slot::clReleaseCommandQueue) if left == 0 => timer.forget(handle),
            (Some(timer), Slot::clReleaseContext) => timer.collect_all(),
            _ => {}
        }
        Some(handle)
    }

    /// `released` is what [`Self::before`] gave.
    #[inline(always)]
    pub unsafe fn after(self, call: &Call, outcome: &Outcome, released: Option<u64>) {
        let shape = call.shape;
        // SAFETY: the caller's contract.
        unsafe {
            if shape.event.is_some() && !outcome.has_failed {
                self.note_command(call, outcome);
            } else {
                if self.counts_calls {
                    self.state.with(|state| {
                        state.totals.calls[shape.slot as usize].add(outcome.duration())
                    });
                }
                match shape.role {
                    _ if outcome.has_failed => self.note_failure(call, outcome, released),
                    Role::Create(kind) => self.note_object(call, kind, outcome.result),
                    Role::CreateSeveral(kind) => _ = self.note_objects(call, kind),
                    Role::Retain => self.state.with(|state| state.objects.retain(call.given[0])),
                    Role::SetArgument if self.explains => self.state.with(|state| {
                        state.objects.set_argument(call.given[0], call.given[1] as usize);
                    }),
                    _ => {}
                }
            }
        }
        // After these calls the program may know that a command is over, and may exit.
        let has_waited = shape.blocking.is_some_and(|index| call.given[index] != 0)
            || matches!(
                shape.slot,
                Slot::clFinish
                    | Slot::clWaitForEvents
                    | Slot::clGetEventInfo
                    | Slot::clGetEventProfilingInfo
            );
        if let Some(timer) = self.timer.filter(|_| has_waited) {
            timer.collect_all();
        }
    }

    #[cold]
    unsafe fn note_failure(self, call: &Call, outcome: &Outcome, released: Option<u64>) {
        self.state.with(|state| {
            state.totals.fail(Failure::Call(call.shape.slot, outcome.status));
            released.inspect(|&handle| state.objects.retain(handle));
        });
        if call.shape.slot == Slot::clLinkProgram {
            // SAFETY: a failed link may return a program, which holds the log.
            unsafe { self.note_object(call, Kind::Program, outcome.result) };
        }
    }

    unsafe fn note_objects(self, call: &Call, kind: Kind) -> Option<()> {
        // SAFETY: the caller's contract.
        unsafe {
            for handle in
                call.peek().words(call.given[call.shape.filled?], call.filled_length()?)?
            {
                self.note_object(call, kind, handle);
            }
        }
        Some(())
    }

    unsafe fn note_object(self, call: &Call, kind: Kind, handle: u64) {
        if handle == 0 {
            return;
        }
        // SAFETY: the object is new, and so it is live.
        let size = |about, name| unsafe { self.driver.number::<usize>(about, name) }.unwrap_or(0);
        let bytes = match kind {
            Kind::Buffer | Kind::Image | Kind::Pipe | Kind::SharedMemory => {
                call.get("size").unwrap_or_else(|| size(About::Mem(handle), CL_MEM_SIZE))
            }
            _ => 0,
        };
        let detail = match kind {
            Kind::Buffer if call.shape.slot == Slot::clCreateSubBuffer => Detail::SubBuffer,
            Kind::Image => {
                Detail::Image { pixel_size: size(About::Image(handle), CL_IMAGE_ELEMENT_SIZE) }
            }
            Kind::Kernel => {
                // SAFETY: as above.
                let name =
                    unsafe { self.driver.text(About::Kernel(handle), CL_KERNEL_FUNCTION_NAME) };
                let name =
                    name.map_or("?".into(), |name| name.as_bytes().escape_ascii().to_string());
                self.state.with(|state| {
                    match call.get("source_kernel").and_then(|source| state.objects.get(source)) {
                        Some(source) => source.detail.clone(),
                        None => {
                            Detail::Kernel { work: state.totals.kernel(&name), is_set: Vec::new() }
                        }
                    }
                })
            }
            _ => Detail::None,
        };
        self.state.with(|state| state.objects.add(handle, Object::new(kind, bytes, detail)));
    }

    /// The call has put something on a queue.
    unsafe fn note_command(self, call: &Call, outcome: &Outcome) {
        let (shape, handle) = (call.shape, call.given[0]);
        let is_shared = shape.event.is_some_and(|index| call.given[index] != 0);
        let timer = self.timer.filter(|_| shape.role == Role::Command);
        // SAFETY: the caller's contract, and the event is new.
        let (event, mut held, units) = unsafe {
            let event = call.event();
            let retain = |event| self.driver.0.clRetainEvent(Word::from_word(event)) == CL_SUCCESS;
            let ours = event.filter(|&event| timer.is_some() && (!is_shared || retain(event)));
            if shape.slot == Slot::clEnqueueSVMFree {
                self.note_freed(call);
            }
            let units = timer.and_then(|_| units_moved(call)).unwrap_or(0);
            (event, ours.map(|event| HeldEvent::new(event)), units)
        };

        let is_due = self.state.with(|State { objects, totals, queues, .. }| {
            totals.calls[shape.slot as usize].add(outcome.duration());
            let queue = queues.iter_mut().find(|queue| queue.handle == handle);
            if let Some(event) = event.filter(|_| is_shared) {
                let is_disguised = queue.as_ref().is_some_and(|queue| queue.disguise.is_some());
                let detail = if is_disguised { Detail::DisguisedEvent } else { Detail::None };
                objects.add(event, Object::new(Kind::Event, 0, detail));
            }
            timer?;
            // The kernel or the image, where a command has one, is its second or third argument.
            let is_image = shape.slot == Slot::clEnqueueCopyBufferToImage;
            let subject = objects.get(call.given[1 + usize::from(is_image)]);
            let work = subject.and_then(Object::work).unwrap_or(shape.slot as usize);
            let bytes = match subject.map(|subject| &subject.detail) {
                Some(&Detail::Image { pixel_size }) => units.saturating_mul(pixel_size),
                _ => units,
            };
            let total = totals.work.get_mut(work)?;
            (total.enqueued, total.bytes) = (total.enqueued + 1, total.bytes.saturating_add(bytes));
            let (queue, call) = (queue?, [outcome.began, outcome.ended]);
            queue.pending.push_back(Command {
                event: Some(held.take()?),
                work,
                bytes,
                call,
                end: End::Unknown,
            });
            queue.unchecked += 1;
            Some(queue.unchecked >= CHECK_INTERVAL)
        });
        if let Some(event) = held {
            // The queue can't profile.
            event.release(self.driver);
        }
        if let Some(timer) = timer.filter(|_| is_due == Some(true)) {
            timer.collect(handle);
        }
    }

    /// Where `clEnqueueSVMFree` has a callback, that calls `clSVMFree` itself.
    unsafe fn note_freed(self, call: &Call) -> Option<()> {
        let &[_, count, list, 0, ..] = call.given else { return None };
        // SAFETY: the caller's contract.
        for pointer in unsafe { call.peek().words(list, count) }? {
            self.state.with(|state| state.objects.release(pointer));
        }
        Some(())
    }
}

/// The bytes that a command moves, or the pixels if it has an image.
unsafe fn units_moved(call: &Call) -> Option<u64> {
    match call.shape.extent? {
        Extent::Size(index) => Some(call.given[index]),
        Extent::Region(index) => {
            // SAFETY: the caller's contract.
            let sides = unsafe { call.peek().words(call.given[index], 3) }?;
            Some(sides.into_iter().fold(1, u64::saturating_mul))
        }
    }
}
