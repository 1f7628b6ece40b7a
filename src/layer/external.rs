//! A layer in a library of its own, as `cl_loader_layers` 1.0.1 defines it.

use std::ptr::null;

use super::chain::{Finish, Layer};
use crate::api::query::ask_value;
use crate::api::status::{CL_INVALID_VALUE, Status};
use crate::api::types::*;
use crate::api::{Calls, Function, LiveTable, PartialTable, SLOTS};
use crate::driver::loaders::as_meant;
use crate::os::{Image, Library};
use crate::report::Reason;

const CL_LAYER_API_VERSION: cl_uint = 0x4240;
const CL_LAYER_API_VERSION_100: cl_uint = 100;

type Slots = *const Option<Function>;
type GetInfo = unsafe extern "system" fn(cl_uint, size_t, *mut c_void, *mut size_t) -> cl_int;
type Init = unsafe extern "system" fn(cl_uint, &LiveTable, &mut cl_uint, &mut Slots) -> cl_int;
type InitWithProperties = unsafe extern "system" fn(
    cl_uint,
    &LiveTable,
    &mut cl_uint,
    &mut Slots,
    *const cl_ulong,
) -> cl_int;

pub struct External {
    info: Function,
    init: Function,
    takes_properties: bool,
    deinit: Option<Function>,
    image: Option<Image<'static>>,
}

impl External {
    /// Under legacy termination, layers clean up by themselves and are never finished by us.
    pub fn resolve(library: &Library, legacy_termination: bool) -> Result<Self, Reason> {
        let old = library.function(c"clInitLayer").map(|init| (init, false));
        let new = library.function(c"clInitLayerWithProperties").map(|init| (init, true));
        let init = if legacy_termination { old.or(new) } else { new.or(old) };
        let (info, (init, takes_properties)) =
            library.function(c"clGetLayerInfo").zip(init).ok_or(Reason::NotALayer)?;
        Ok(Self {
            info,
            init,
            takes_properties,
            deinit: library
                .function(c"clDeinitLayer")
                .filter(|_| takes_properties && !legacy_termination),
            // SAFETY: nothing is unloaded.
            image: unsafe { Image::containing(init.address()) },
        })
    }

    /// An address that is the same however the layer was named.
    pub fn entry(&self) -> usize {
        self.init.address()
    }

    pub fn start(&self, beneath: &'static LiveTable) -> Result<Layer, Reason> {
        // SAFETY: cl_loader_layers' signature.
        let version = ask_value(0, |size, value, size_ret| unsafe {
            self.info.cast::<GetInfo>()(CL_LAYER_API_VERSION, size, value, size_ret)
        });
        if version != Some(CL_LAYER_API_VERSION_100) {
            return Err(Reason::LayerVersion);
        }
        let (offered, mut length, mut slots) = (SLOTS as cl_uint, 0, null());
        // SAFETY: cl_loader_layers' signatures.
        let status = unsafe {
            if self.takes_properties {
                self.init.cast::<InitWithProperties>()(
                    offered,
                    beneath,
                    &mut length,
                    &mut slots,
                    null(),
                )
            } else {
                self.init.cast::<Init>()(offered, beneath, &mut length, &mut slots)
            }
        };
        let status =
            if status == 0 && slots.is_null() && length != 0 { CL_INVALID_VALUE } else { status };
        Status::check(status).map_err(Reason::LayerFailed)?;

        let overrides = PartialTable::boxed(&mut |slot| {
            // SAFETY: the layer has said how long its table is.
            let function =
                ((slot as cl_uint) < length).then(|| unsafe { *slots.add(slot as usize) })??;
            // SAFETY: nothing is unloaded.
            (function != beneath.function(slot))
                .then(|| unsafe { as_meant(slot, function, self.image) })?
        });
        Ok(Layer::new(overrides, self.deinit.map(Finish::External)))
    }
}
