//! The functions of a direct driver, which is one that isn't an ICD and so has no dispatch table.

use once_cell::race::OnceBox;

use super::symbols::Symbols;
use crate::api::query::properties;
use crate::api::refusal::fail;
use crate::api::status::*;
use crate::api::types::*;
use crate::api::{Function, PartialTable, Slot, signature};

pub(super) fn functions(symbols: &Symbols) -> Box<PartialTable> {
    let by_lookup = |slot: Slot| slot.is_extension().then(|| symbols.look_up(&slot.c_name()))?;
    PartialTable::boxed(&mut |slot| symbols.export(slot).or_else(|| by_lookup(slot)))
}

static CREATE_QUEUE: OnceBox<Function> = OnceBox::new();

/// Builds the OpenCL 2.0 function that programs miss most on the 1.2 one. Only one driver in a
/// process can have this.
pub(super) fn emulated(functions: &PartialTable, slot: Slot) -> Option<Function> {
    let create = functions[Slot::clCreateCommandQueue]?;
    (slot == Slot::clCreateCommandQueueWithProperties
        && *CREATE_QUEUE.get_or_init(|| Box::new(create)) == create)
        .then(|| erase!(clCreateCommandQueueWithProperties, create_queue_with_properties))
}

unsafe extern "system" fn create_queue_with_properties(
    context: cl_context,
    device: cl_device_id,
    list: *const cl_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        let create = CREATE_QUEUE.get().ok_or(CL_INVALID_OPERATION);
        match (create, host_queue_flags(properties(list))) {
            (Ok(create), Ok(flags)) => {
                let create = create.cast::<signature::clCreateCommandQueue>();
                create(context, device, flags, errcode_ret)
            }
            (Err(status), _) | (_, Err(status)) => fail(status, errcode_ret),
        }
    }
}

/// The specification has `CL_INVALID_VALUE` for properties that are not valid, and
/// `CL_INVALID_QUEUE_PROPERTIES` for valid ones that the device doesn't support. No device of
/// OpenCL 1.2 supports queues on the device. The driver judges the other flags.
fn host_queue_flags(
    properties: impl Iterator<Item = (cl_queue_properties, cl_queue_properties)>,
) -> Result<cl_command_queue_properties, cl_int> {
    let (mut flags, mut size) = (None, None);
    for (name, value) in properties {
        let property = match name {
            CL_QUEUE_PROPERTIES => &mut flags,
            CL_QUEUE_SIZE => &mut size,
            _ => return Err(CL_INVALID_VALUE),
        };
        if property.replace(value).is_some() {
            return Err(CL_INVALID_VALUE);
        }
    }
    let flags = flags.unwrap_or(0);
    let has = |flag| flags & flag != 0;
    match has(CL_QUEUE_ON_DEVICE) {
        true if has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) => Err(CL_INVALID_QUEUE_PROPERTIES),
        false if size.is_none() && !has(CL_QUEUE_ON_DEVICE_DEFAULT) => Ok(flags),
        _ => Err(CL_INVALID_VALUE),
    }
}
