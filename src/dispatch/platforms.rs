//! The platforms that programs see.

use once_cell::race::OnceBox;

use crate::api::types::{Opaque, cl_platform_id};
use crate::driver::Platform;

static PLATFORMS: OnceBox<Platforms> = OnceBox::new();

pub struct Platforms {
    /// In the order that programs see.
    pub all: Vec<&'static Platform>,
    pub handles: Vec<cl_platform_id>,
    /// What the NULL platform stands for.
    pub default: Option<&'static Platform>,
    /// A platform of the direct driver. There is at most one such driver.
    pub direct: Option<&'static Platform>,
}

impl Platforms {
    /// `None` until start-up has listed and ordered them.
    #[inline(always)]
    pub fn get() -> Option<&'static Self> {
        PLATFORMS.get()
    }

    pub(super) fn publish(all: Vec<&'static Platform>, default: usize) {
        PLATFORMS.get_or_init(|| {
            Box::new(Self {
                handles: all.iter().map(|platform| platform.handle()).collect(),
                default: all.get(default).copied(),
                direct: all.iter().copied().find(|platform| platform.is_direct()),
                all,
            })
        });
    }

    /// The platform with this handle, or the default one for NULL.
    #[inline(always)]
    pub fn find(handle: cl_platform_id) -> Option<&'static Platform> {
        let platforms = Self::get()?;
        match handle.address() {
            0 => platforms.default,
            _ => platforms.all.iter().copied().find(|platform| platform.handle() == handle),
        }
    }
}
