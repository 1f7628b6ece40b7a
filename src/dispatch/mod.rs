//! From a handle to its driver's function.
//!
//! Each slot gets the cheapest route that is right for the drivers that are loaded. Every route
//! leaves what it can't handle, a NULL handle for one, to [`Careful`].

mod address_map;
mod careful;
mod null_handle;
mod ownership;
mod routes;

use once_cell::sync::OnceCell;

pub use careful::Careful;
use ownership::Ownership;
pub use routes::filled_slot;
use routes::{DRIVER_TABLE, Icd1, Icd1WithGaps, Icd2, LOADER_TABLE, Mixed, Shared, Sole};

use crate::api::query::context_property;
use crate::api::types::{CL_CONTEXT_PLATFORM, Opaque, cl_context_properties, cl_platform_id};
use crate::api::{Function, LiveTable, Slot, Table, thunk};
use crate::driver::{Kind, Platform, direct};

static PLATFORMS: OnceCell<Platforms> = OnceCell::new();

/// How calls of one slot reach the drivers.
#[derive(Clone, Copy)]
pub struct Path {
    pub function: Function,
    /// Where every object points at a table that has the right function, so that a call needs no route.
    pub table_offset: Option<usize>,
}

impl Path {
    /// The path on which every call goes to `function`.
    pub fn through(function: Function) -> Self {
        Self { function, table_offset: None }
    }
}

pub struct Platforms {
    /// In the order that programs see.
    pub all: Vec<&'static Platform>,
    pub handles: Vec<cl_platform_id>,
    pub default: Option<&'static Platform>,
    /// The functions of the direct driver, or of an ICD 2 platform that is alone.
    sole: Option<Table>,
    /// Present where a direct driver shares the process with ICDs.
    ownership: Option<Ownership>,
}

/// The part of a [`Platforms`] that needs the dynamic linker, to be made with no lock held.
pub struct Prepared(Option<Ownership>);

impl Prepared {
    pub fn new(platforms: &[&'static Platform]) -> Self {
        Self(Ownership::new(platforms))
    }
}

impl Platforms {
    pub fn get() -> Option<&'static Self> {
        PLATFORMS.get()
    }

    pub fn publish(
        platforms: Vec<&'static Platform>,
        default: usize,
        prepared: Prepared,
    ) -> &'static Self {
        PLATFORMS.get_or_init(|| {
            platforms.iter().for_each(|platform| careful::register(platform));
            let sole = platforms.iter().find_map(|platform| match platform.kind {
                Kind::Direct(table) => Some(direct::complete(table)),
                Kind::Icd2(table) if platforms.len() == 1 => Some(table.clone()),
                _ => None,
            });
            let handles = platforms.iter().map(|platform| platform.handle).collect();
            Self {
                handles,
                default: platforms.get(default).copied(),
                all: platforms,
                sole,
                ownership: prepared.0,
            }
        })
    }

    /// The platform with this handle; the default one for NULL.
    #[inline(always)]
    pub fn platform(&self, handle: cl_platform_id) -> Option<&'static Platform> {
        match handle.address() {
            0 => self.default,
            _ => self.all.iter().copied().find(|platform| platform.handle == handle),
        }
    }

    /// The platform that context properties name; the default one if they name none.
    #[inline(always)]
    pub unsafe fn platform_in(
        &self,
        properties: *const cl_context_properties,
    ) -> Option<&'static Platform> {
        // SAFETY: the caller's contract.
        match unsafe { context_property(properties, CL_CONTEXT_PLATFORM) } {
            Some(named) if named.is_null() => None,
            Some(named) => self.platform(cl_platform_id(named)),
            None => self.default,
        }
    }

    pub fn path(&self, slot: Slot) -> Path {
        match (&self.ownership, &self.sole) {
            (Some(ownership), _) => {
                ownership.prepare(slot);
                ICD_PATHS.set(slot, self.path_among_icds(slot).function);
                Path::through(
                    ownership::watching_sub_devices(slot).unwrap_or(thunk::<Shared>(slot)),
                )
            }
            (None, Some(_)) => Path { function: thunk::<Sole>(slot), ..self.path_among_icds(slot) },
            (None, None) => self.path_among_icds(slot),
        }
    }

    fn path_among_icds(&self, slot: Slot) -> Path {
        let (mut has_icd1, mut has_icd2, mut is_sound, mut is_filled) = (false, false, true, true);
        for platform in &self.all {
            match &platform.kind {
                Kind::Icd1(table) => {
                    has_icd1 = true;
                    is_sound &= table.is_sound(slot);
                    is_filled &= table.function(slot).is_some();
                }
                Kind::Icd2(_) => has_icd2 = true,
                Kind::Direct(_) => {}
            }
        }
        let function = match (has_icd1 && is_sound, has_icd2) {
            (true, false) if is_filled => thunk::<Icd1>(slot),
            (true, false) => thunk::<Icd1WithGaps>(slot),
            (true, true) => thunk::<Mixed>(slot),
            (false, true) if !has_icd1 => thunk::<Icd2>(slot),
            (false, _) => thunk::<Careful>(slot),
        };
        let table_offset = if has_icd1 {
            (is_sound && is_filled && !has_icd2).then_some(DRIVER_TABLE)
        } else {
            let are_ours = self.all.iter().all(|platform| platform.points_at_our_table());
            (has_icd2 && are_ours).then_some(LOADER_TABLE)
        };
        Path { function, table_offset }
    }
}

/// Where [`Shared`] sends the handles that aren't the direct driver's.
static ICD_PATHS: LiveTable = LiveTable::along::<Careful>();
