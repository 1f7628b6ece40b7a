//! Says why a call failed, where the arguments and the driver's answers show it.
//!
//! The driver is asked only about objects that the program is known to hold, since a bad handle may
//! be the very reason for the failure.

use super::ask::*;
use super::build_log;
use super::call::{Call, Outcome};
use super::lock::Lock;
use super::names::Value;
use super::objects::{Detail, Object};
use super::peek::WORD;
use super::shape::{Form, Kind, Length, Role};
use super::state::State;
use crate::api::Slot;
use crate::api::status::*;
use crate::api::types::*;

/// A wrong length must not make the trace read for long.
const MAX_HANDLES: u64 = 1024;
const CL_MEM_USE_OR_COPY_HOST_PTR: u64 = 1 << 3 | 1 << 5;

/// Gives sentences, and the lines of build logs. They may hold any text that a driver gave.
#[cold]
pub unsafe fn explain(
    call: &Call,
    outcome: &Outcome,
    driver: Driver,
    state: &Lock<State>,
) -> Vec<String> {
    let mut inquiry = Inquiry { call, driver, state, findings: Vec::new() };
    // SAFETY: the caller's contract.
    unsafe {
        inquiry.released_handles();
        match outcome.status.map_or(CL_SUCCESS, |status| status.0) {
            CL_PLATFORM_NOT_FOUND_KHR => {
                inquiry.note("No driver works. `clmux doctor` says why.".into())
            }
            CL_LINK_PROGRAM_FAILURE if call.shape.slot == Slot::clLinkProgram => {
                inquiry.note_all(match outcome.result {
                    0 => build_log::of_failed_link(driver, call),
                    program => build_log::of_program(driver, program),
                })
            }
            CL_BUILD_PROGRAM_FAILURE
            | CL_COMPILE_PROGRAM_FAILURE
            | CL_INVALID_BUILD_OPTIONS
            | CL_INVALID_COMPILER_OPTIONS
            | CL_INVALID_PROGRAM_EXECUTABLE => inquiry
                .live("program", Kind::Program)
                .and_then(|program| inquiry.note_all(build_log::of_program(driver, program))),
            CL_INVALID_KERNEL_NAME => inquiry.kernel_names(),
            CL_INVALID_KERNEL_ARGS => inquiry.unset_arguments(),
            CL_INVALID_ARG_INDEX
            | CL_INVALID_ARG_SIZE
            | CL_INVALID_ARG_VALUE
            | CL_INVALID_MEM_OBJECT
            | CL_INVALID_SAMPLER
                if call.shape.role == Role::SetArgument =>
            {
                inquiry.declared_argument()
            }
            CL_INVALID_WORK_DIMENSION => inquiry.dimensions(),
            CL_INVALID_WORK_GROUP_SIZE
            | CL_INVALID_WORK_ITEM_SIZE
            | CL_INVALID_GLOBAL_WORK_SIZE => inquiry.work_sizes(),
            CL_OUT_OF_RESOURCES => inquiry.local_memory().or_else(|| inquiry.work_sizes()),
            CL_INVALID_CONTEXT => inquiry.contexts(),
            CL_INVALID_EVENT_WAIT_LIST => inquiry.wait_list(),
            CL_INVALID_VALUE => inquiry.ranges(),
            CL_INVALID_BUFFER_SIZE => inquiry.buffer_size(),
            CL_INVALID_HOST_PTR => inquiry.host_pointer(),
            _ => None,
        };
    }
    inquiry.findings
}

/// Each method gives up, with `None`, as soon as it lacks a fact.
struct Inquiry<'a> {
    call: &'a Call<'a>,
    driver: Driver,
    state: &'a Lock<State>,
    findings: Vec<String>,
}

impl Inquiry<'_> {
    #[inline(never)]
    fn note(&mut self, finding: String) -> Option<()> {
        self.findings.push(finding);
        Some(())
    }

    fn object(&self, handle: u64) -> Option<Object> {
        self.state.with(|state| state.objects.get(handle).cloned())
    }

    /// The argument of this name, if the program holds such an object.
    fn live(&self, argument: &str, kind: Kind) -> Option<u64> {
        let handle = self.call.get(argument)?;
        self.object(handle)
            .filter(|found| found.references > 0 && found.kind == kind)
            .map(|_| handle)
    }

    unsafe fn device(&self) -> Option<u64> {
        let queue = About::Queue(self.live("command_queue", Kind::Queue)?);
        // SAFETY: the queue is live.
        unsafe { self.driver.number::<usize>(queue, CL_QUEUE_DEVICE) }
    }

    unsafe fn work_group(&self) -> Option<About> {
        // SAFETY: the caller's contract.
        let device = unsafe { self.device() }?;
        Some(About::WorkGroup { kernel: self.live("kernel", Kind::Kernel)?, device })
    }

    unsafe fn released_handles(&mut self) {
        let given = self.call.given;
        for (argument, &word) in self.call.shape.arguments.iter().zip(given) {
            // SAFETY: the caller's contract.
            let read = |count: u64| unsafe { self.call.peek().words(word, count.min(MAX_HANDLES)) };
            let handles = match argument.form {
                Form::Plain(Value::Handle) => Some(vec![word]),
                Form::List(Value::Handle, _, Length::Given(count)) => read(given[count]),
                Form::Bytes { size } if given[size] == WORD as u64 => read(1),
                _ => None,
            };
            for handle in handles.unwrap_or_default() {
                if let Some(Object { references: 0, kind, .. }) = self.object(handle) {
                    self.note(format!(
                        "The program has already released the {} {handle:#x}.",
                        kind.noun()
                    ));
                }
            }
        }
    }

    fn note_all(&mut self, findings: Vec<String>) -> Option<()> {
        self.findings.extend(findings);
        Some(())
    }

    unsafe fn kernel_names(&mut self) -> Option<()> {
        let program = About::Program(self.live("program", Kind::Program)?);
        // SAFETY: the program is live.
        let names = unsafe { self.driver.text(program, CL_PROGRAM_KERNEL_NAMES) }?;
        self.note(match names.is_empty() {
            true => "The program has no kernels.".into(),
            false => format!("The program's kernels are: {}.", names.replace(';', ", ")),
        })
    }

    /// Most drivers know a declaration only if the build had `-cl-kernel-arg-info`.
    unsafe fn declaration(&self, kernel: u64, index: u64) -> Option<String> {
        let argument = About::Argument { kernel, index: index as cl_uint };
        // SAFETY: the caller's contract.
        let text = |name| unsafe { self.driver.text(argument, name) };
        Some(format!("{} {}", text(CL_KERNEL_ARG_TYPE_NAME)?, text(CL_KERNEL_ARG_NAME)?))
    }

    unsafe fn argument_count(&self, kernel: u64) -> Option<u64> {
        // SAFETY: the caller's contract.
        unsafe { self.driver.number::<cl_uint>(About::Kernel(kernel), CL_KERNEL_NUM_ARGS) }
    }

    unsafe fn unset_arguments(&mut self) -> Option<()> {
        let kernel = self.live("kernel", Kind::Kernel)?;
        let Detail::Kernel { is_set, .. } = self.object(kernel)?.detail else { return None };
        // SAFETY: the kernel is live.
        unsafe {
            for index in 0..self.argument_count(kernel)? {
                if is_set.get(index as usize) != Some(&true) {
                    let declared = self.declaration(kernel, index).map(|text| format!(" ({text})"));
                    self.note(format!(
                        "Argument {index}{} was never set.",
                        declared.unwrap_or_default()
                    ));
                }
            }
        }
        Some(())
    }

    unsafe fn declared_argument(&mut self) -> Option<()> {
        let (kernel, index) = (self.live("kernel", Kind::Kernel)?, self.call.get("arg_index")?);
        // SAFETY: the kernel is live.
        unsafe {
            self.note(match self.argument_count(kernel)? {
                0 => "The kernel has no arguments.".into(),
                count if index >= count => {
                    format!("The kernel's last argument has the index {}.", count - 1)
                }
                _ => format!(
                    "Argument {index} is declared as \"{}\".",
                    self.declaration(kernel, index)?
                ),
            })
        }
    }

    unsafe fn dimensions(&mut self) -> Option<()> {
        // SAFETY: the device is the queue's.
        let most = unsafe {
            self.driver.number::<cl_uint>(
                About::Device(self.device()?),
                CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS,
            )
        }?;
        self.note(format!("work_dim must be from 1 to {most}."))
    }

    unsafe fn work_sizes(&mut self) -> Option<()> {
        let count = self.call.get("work_dim")?.min(3);
        // SAFETY: the caller's contract.
        let sizes = |name| unsafe { self.call.peek().words(self.call.get(name)?, count) };
        let (global, local) = (sizes("global_work_size"), sizes("local_work_size"));
        let Some(global) = global else { return self.note("The global size is missing.".into()) };
        // SAFETY: the kernel is live, and the device is the queue's.
        let (required, limits, most) = unsafe {
            let (group, device) = (self.work_group()?, About::Device(self.device()?));
            (
                self.driver.words(group, CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
                self.driver.words(device, CL_DEVICE_MAX_WORK_ITEM_SIZES),
                self.driver.number::<usize>(group, CL_KERNEL_WORK_GROUP_SIZE),
            )
        };
        if let [x @ (1..), y, z] = required[..]
            && local.as_ref().is_none_or(|local| {
                (0..3).any(|axis| *local.get(axis).unwrap_or(&1) != required[axis])
            })
        {
            self.note(format!(
                "The kernel requires the local size [{x}, {y}, {z}], by its reqd_work_group_size."
            ));
        }
        for (axis, &global) in global.iter().enumerate() {
            let local = local.as_ref().map_or(1, |local| local[axis]);
            let mut note = |fault: String| self.note(format!("In dimension {axis}, {fault}."));
            if global == 0 || local == 0 {
                note("a size is 0".into());
            } else if !global.is_multiple_of(local) {
                note(format!("the local size {local} doesn't divide the global size {global}"));
            }
            if let Some(limit) = limits.get(axis).filter(|&&limit| local > limit) {
                note(format!("the local size {local} is above the device's limit of {limit}"));
            }
        }
        let items = local?.into_iter().fold(1, u64::saturating_mul);
        let most = most.filter(|&most| items > most)?;
        self.note(format!("A work-group has {items} items, but this kernel can have at most {most} on this device."))
    }

    unsafe fn local_memory(&mut self) -> Option<()> {
        // SAFETY: the kernel is live, and the device is the queue's.
        let (needed, present) = unsafe {
            let (group, device) = (self.work_group()?, About::Device(self.device()?));
            (
                self.driver.number::<cl_ulong>(group, CL_KERNEL_LOCAL_MEM_SIZE)?,
                self.driver.number::<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)?,
            )
        };
        (needed > present).then_some(())?;
        self.note(format!(
            "The kernel needs {needed} bytes of local memory, and the device has {present}."
        ))
    }

    unsafe fn contexts(&mut self) -> Option<()> {
        let driver = self.driver;
        // SAFETY: each subject is live.
        let context = |about, name| unsafe { driver.number::<usize>(about, name) };
        let queue =
            context(About::Queue(self.live("command_queue", Kind::Queue)?), CL_QUEUE_CONTEXT)?;
        for (argument, &handle) in self.call.shape.arguments.iter().zip(self.call.given) {
            let other = match (argument.form, self.object(handle)) {
                (Form::Plain(Value::Handle), Some(Object { references: 1.., kind, .. })) => {
                    match kind {
                        Kind::Kernel => context(About::Kernel(handle), CL_KERNEL_CONTEXT),
                        Kind::Buffer | Kind::Image => context(About::Mem(handle), CL_MEM_CONTEXT),
                        _ => None,
                    }
                }
                _ => None,
            };
            if let Some(other) = other.filter(|&other| other != queue) {
                self.note(format!(
                    "The queue belongs to the context {queue:#x}, and the {} to {other:#x}.",
                    argument.name
                ));
            }
        }
        Some(())
    }

    fn wait_list(&mut self) -> Option<()> {
        let (count, list) =
            (self.call.get("num_events_in_wait_list")?, self.call.get("event_wait_list")?);
        ((count == 0) != (list == 0)).then_some(())?;
        self.note("The wait list must be NULL if its length is 0, and only then.".into())
    }

    fn ranges(&mut self) -> Option<()> {
        let size = self.call.get("size")?;
        for (name, offset) in
            [("buffer", "offset"), ("src_buffer", "src_offset"), ("dst_buffer", "dst_offset")]
        {
            if let Some((buffer, offset)) = self.live(name, Kind::Buffer).zip(self.call.get(offset))
                && let bytes @ 1.. = self.object(buffer)?.bytes
                && offset.saturating_add(size) > bytes
            {
                self.note(format!(
                    "{size} bytes at offset {offset} don't fit in {name}, which has {bytes} bytes."
                ));
            }
        }
        Some(())
    }

    unsafe fn buffer_size(&mut self) -> Option<()> {
        if self.call.get("size")? == 0 {
            return self.note("A buffer can't be empty.".into());
        }
        let context = About::Context(self.live("context", Kind::Context)?);
        // SAFETY: the context is live, and the devices are its own.
        unsafe {
            for device in self.driver.words(context, CL_CONTEXT_DEVICES) {
                let most = self
                    .driver
                    .number::<cl_ulong>(About::Device(device), CL_DEVICE_MAX_MEM_ALLOC_SIZE)?;
                self.note(format!(
                    "The largest buffer on {} has {most} bytes.",
                    self.driver.device_name(device)
                ));
            }
        }
        Some(())
    }

    fn host_pointer(&mut self) -> Option<()> {
        let is_needed = self.call.get("flags")? & CL_MEM_USE_OR_COPY_HOST_PTR != 0;
        (is_needed == (self.call.get("host_ptr")? == 0)).then_some(())?;
        self.note("host_ptr must be given if the flags have CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then.".into())
    }
}
