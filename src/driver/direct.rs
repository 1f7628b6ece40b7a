//! The table of a driver that isn't an ICD, built from its symbols.

use std::ffi::CString;

use once_cell::sync::OnceCell;

use super::Symbols;
use crate::api::query::properties;
use crate::api::refusal::{fail, unsupported};
use crate::api::status::CL_INVALID_OPERATION;
use crate::api::types::*;
use crate::api::{Function, Slot, Table, signature};

pub fn table(symbols: &Symbols) -> Table {
    let by_lookup = |slot: Slot| symbols.look_up(&CString::new(slot.name()).ok()?);
    Table::from_fn(|slot| {
        let function =
            symbols.export(slot).or_else(|| slot.is_extension().then(|| by_lookup(slot))?);
        function.unwrap_or_else(|| unsupported(slot))
    })
}

static CREATE_QUEUE: OnceCell<Function> = OnceCell::new();

/// The table of the one direct driver that is used, with the 2.0 function that programs miss most
/// built on the 1.2 one.
pub fn complete(table: &Table) -> Table {
    let (mut table, slot) = (table.clone(), Slot::clCreateCommandQueueWithProperties);
    if table[slot] == unsupported(slot)
        && CREATE_QUEUE.set(table[Slot::clCreateCommandQueue]).is_ok()
    {
        table[slot] = erase!(clCreateCommandQueueWithProperties, create_queue_with_properties);
    }
    table
}

unsafe extern "system" fn create_queue_with_properties(
    context: cl_context,
    device: cl_device_id,
    list: *const cl_queue_properties,
    errcode_ret: *mut cl_int,
) -> cl_command_queue {
    const OUT_OF_ORDER_AND_PROFILING: cl_command_queue_properties = 0b11;
    // SAFETY: the caller's contract; slots are typed.
    unsafe {
        let flags = properties(list).try_fold(0, |_, (name, flags)| {
            (name == CL_QUEUE_PROPERTIES && flags & !OUT_OF_ORDER_AND_PROFILING == 0)
                .then_some(flags)
        });
        match CREATE_QUEUE.get().zip(flags) {
            Some((create, flags)) => create.cast::<signature::clCreateCommandQueue>()(
                context,
                device,
                flags,
                errcode_ret,
            ),
            None => fail(CL_INVALID_OPERATION, errcode_ret),
        }
    }
}
