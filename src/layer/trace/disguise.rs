//! Switches profiling on for the program's queues, and hides that from the program, along with the
//! references that the trace holds to events.

use super::ask::*;
use super::call::{Call, Pass};
use super::callback;
use super::entry::Word;
use super::objects::Detail;
use super::peek::MAX_PROPERTIES;
use super::shape::{Kind, Role};
use super::state::Queue;
use super::timer::Timer;
use crate::api::status::{CL_PROFILING_INFO_NOT_AVAILABLE, CL_SUCCESS};
use crate::api::types::*;
use crate::api::{Calls, Slot};

const OUT_OF_ORDER: u64 = 1 << 0;
const PROFILING: u64 = 1 << 1;
const ON_DEVICE: u64 = 1 << 2;

/// Whether [`pass`] has anything to do for calls of this kind.
#[inline(always)]
pub fn is_needed(call: &Call) -> bool {
    matches!(call.shape.role, Role::Create(Kind::Queue) | Role::Query)
        || matches!(call.shape.slot, Slot::clSetCommandQueueProperty | Slot::clSetEventCallback)
}

/// Passes the call on, and gives the result that it would have had without the trace.
pub unsafe fn pass(timer: Timer, call: &Call, pass: Pass) -> u64 {
    // SAFETY: the caller's contract.
    unsafe {
        match call.shape.slot {
            _ if call.shape.role == Role::Create(Kind::Queue) => create_queue(timer, call, pass),
            Slot::clSetCommandQueueProperty => set_queue_property(timer, call, pass),
            Slot::clSetEventCallback => callback::set(call, pass),
            Slot::clGetEventProfilingInfo
                if is_disguised_event(timer, call.given[0])
                    && always_profiles(timer, call.given[0]) != Some(true) =>
            {
                CL_PROFILING_INFO_NOT_AVAILABLE.into_word()
            }
            _ => query(timer, call, pass),
        }
    }
}

/// A queue's property list with its final zero, or an empty list for NULL.
unsafe fn read_list(call: &Call, address: u64) -> Option<Vec<u64>> {
    let mut list = Vec::new();
    while address != 0 && (list.len().is_multiple_of(2) || list.last() != Some(&0)) {
        (list.len() < MAX_PROPERTIES).then_some(())?;
        // SAFETY: the caller's contract.
        list.push(unsafe { call.peek().item(address, list.len(), 8) }?);
    }
    Some(list)
}

unsafe fn create_queue(timer: Timer, call: &Call, pass: Pass) -> u64 {
    let (device, properties) = (call.given[1], call.given[2]);
    let has_list = call.shape.slot == Slot::clCreateCommandQueueWithProperties;
    // SAFETY: the caller's contract.
    let Some(list) = (unsafe { read_list(call, if has_list { properties } else { 0 }) }) else {
        return pass(&call.passed);
    };
    let mut pairs = list.as_chunks::<2>().0.to_vec();
    let index = pairs.iter().position(|pair| pair[0] == CL_QUEUE_PROPERTIES).unwrap_or_else(|| {
        pairs.push([CL_QUEUE_PROPERTIES, if has_list { 0 } else { properties }]);
        pairs.len() - 1
    });
    let flags = pairs[index][1];
    pairs[index][1] |= PROFILING;
    pairs.push([0, 0]);

    let mut changed = call.passed;
    changed[2] = if has_list { pairs.as_ptr().into_word() } else { flags | PROFILING };
    let disguised = if flags & (PROFILING | ON_DEVICE) == 0 { pass(&changed) } else { 0 };
    // If the driver refuses to profile, or the call is wrong, the program gets its own call's result.
    let handle = if disguised == 0 { pass(&call.passed) } else { disguised };
    if handle != 0 && (disguised != 0 || flags & PROFILING != 0) {
        // SAFETY: the driver has just accepted the device.
        let name = timer.timeline.map(|_| unsafe { timer.driver.device_name(device) });
        timer.state.with(|state| {
            state.queues_ever += 1;
            state.queues.push(Queue {
                handle,
                number: state.queues_ever,
                device_name: name.unwrap_or_default(),
                is_in_order: flags & OUT_OF_ORDER == 0,
                disguise: (disguised != 0).then_some(list),
                ..Queue::default()
            });
        });
    }
    handle
}

fn disguise_of(timer: Timer, queue: u64) -> Option<Vec<u64>> {
    timer.state.with(|state| state.queue(queue)?.disguise.clone())
}

unsafe fn is_disguised_event(timer: Timer, event: u64) -> bool {
    let known = timer.state.with(|state| {
        state.objects.live(event).map(|event| matches!(event.detail, Detail::DisguisedEvent))
    });
    // An extension's function makes events that the trace doesn't see.
    known.unwrap_or_else(|| {
        // SAFETY: the caller's contract.
        let queue =
            unsafe { timer.driver.number::<usize>(About::Event(event), CL_EVENT_COMMAND_QUEUE) };
        queue.and_then(|queue| disguise_of(timer, queue)).is_some()
    })
}

/// Some drivers, such as Oclgrind, give an event's times although its queue doesn't profile, and a
/// program may rely on that. A marker on a plain queue shows whether this event's driver does.
unsafe fn always_profiles(Timer { driver, state, .. }: Timer, event: u64) -> Option<bool> {
    // SAFETY: the event is live, and it keeps its context alive.
    unsafe {
        let context = driver.number::<usize>(About::Event(event), CL_EVENT_CONTEXT)?;
        let device = *driver.words(About::Context(context), CL_CONTEXT_DEVICES).first()?;
        let known = state
            .with(|state| state.always_profiles.iter().copied().find(|known| known.0 == device));
        if let Some((_, answer)) = known {
            return Some(answer);
        }
        let plain = driver.0.clCreateCommandQueue(
            Word::from_word(context),
            Word::from_word(device),
            0,
            &mut 0,
        );
        (plain != cl_command_queue::NULL).then_some(())?;
        let (mut marker, mut answer) = (cl_event::NULL, false);
        if driver.0.clEnqueueMarker(plain, &mut marker) == CL_SUCCESS {
            let about = About::Profile(marker.into_word());
            answer = driver.number::<cl_ulong>(about, CL_PROFILING_COMMAND_QUEUED).is_some();
            driver.0.clFlush(plain);
            driver.0.clReleaseEvent(marker);
        }
        driver.0.clReleaseCommandQueue(plain);
        state.with(|state| state.always_profiles.push((device, answer)));
        Some(answer)
    }
}

/// Changes a value that the driver has just written. It may be unaligned.
unsafe fn amend<T>(address: u64, change: impl FnOnce(T) -> T) {
    let place = <*mut T>::from_word(address);
    if !place.is_null() {
        // SAFETY: the caller's contract.
        unsafe { place.write_unaligned(change(place.read_unaligned())) };
    }
}

unsafe fn query(timer: Timer, call: &Call, pass: Pass) -> u64 {
    let &[subject, name, size, value, _] = call.given else { return pass(&call.passed) };
    let name = name as cl_uint;
    if let CL_CONTEXT_REFERENCE_COUNT
    | CL_QUEUE_REFERENCE_COUNT
    | CL_MEM_REFERENCE_COUNT
    | CL_SAMPLER_REFERENCE_COUNT
    | CL_PROGRAM_REFERENCE_COUNT
    | CL_KERNEL_REFERENCE_COUNT
    | CL_EVENT_REFERENCE_COUNT = name
    {
        // The events of finished commands may hold references to any of these.
        timer.collect_all();
    }
    let is_about_queue = call.shape.slot == Slot::clGetCommandQueueInfo;
    let disguise = is_about_queue.then(|| disguise_of(timer, subject)).flatten();
    // SAFETY: the caller's contract, and a value is written only where it has room.
    unsafe {
        if let Some(list) = disguise.as_ref().filter(|_| name == CL_QUEUE_PROPERTIES_ARRAY)
            && let Some(result) = ask_twin(timer.driver, call, list, pass)
        {
            return result;
        }
        let result = pass(&call.passed);
        if result as cl_int != CL_SUCCESS {
            return result;
        }
        if disguise.is_some() && u64::from(name) == CL_QUEUE_PROPERTIES && size >= 8 {
            amend(value, |flags: u64| flags & !PROFILING);
        } else if call.shape.slot == Slot::clGetEventInfo
            && name == CL_EVENT_REFERENCE_COUNT
            && size >= 4
        {
            let is_held = timer.state.with(|state| {
                let pending = state.queues.iter().flat_map(|queue| &queue.pending);
                pending.flat_map(|command| &command.event).any(|held| held.handle() == subject)
            });
            amend(value, |count: cl_uint| count.saturating_sub(is_held.into()));
        }
        result
    }
}

/// Drivers differ in how they give back a queue's property list. So the question goes to a queue
/// that is made for the purpose, from the list that the program gave.
unsafe fn ask_twin(driver: Driver, call: &Call, list: &[u64], pass: Pass) -> Option<u64> {
    let list = if list.is_empty() { std::ptr::null() } else { list.as_ptr() };
    // SAFETY: the caller's contract, and the list ends with a zero.
    unsafe {
        let part = |name| driver.number::<usize>(About::Queue(call.given[0]), name);
        let (context, device) = (part(CL_QUEUE_CONTEXT)?, part(CL_QUEUE_DEVICE)?);
        let (context, device) = (Word::from_word(context), Word::from_word(device));
        let twin = driver.0.clCreateCommandQueueWithProperties(context, device, list, &mut 0);
        (twin != cl_command_queue::NULL).then(|| {
            let mut question = call.passed;
            question[0] = twin.into_word();
            let result = pass(&question);
            driver.0.clReleaseCommandQueue(twin);
            result
        })
    }
}

/// OpenCL 1.0 lets a program change a queue's properties.
unsafe fn set_queue_property(timer: Timer, call: &Call, pass: Pass) -> u64 {
    let result = pass(&call.passed);
    if let &[queue, changed, _, old_flags] = call.given
        && result as cl_int == CL_SUCCESS
        && disguise_of(timer, queue).is_some()
    {
        // SAFETY: the caller's contract.
        unsafe { amend(old_flags, |flags: u64| flags & !PROFILING) };
        if changed & PROFILING != 0 {
            timer.state.with(|state| state.queue(queue).map(|queue| queue.disguise = None));
        }
    }
    result
}
