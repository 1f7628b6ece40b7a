//! The order of platforms: as the user's variables say, then by devices, then as found.

use std::cmp::Reverse;

use super::drivers::{Found, Strength};
use crate::api::types::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use crate::driver::Platform;
use crate::layer::devices::Choice;
use crate::settings::Sort;
use crate::text::Printable;

pub fn sort(found: &mut [Found], sort: Sort) {
    sort_by_what_is_known(found);
    // Asking for devices can start a driver's threads, after which a forked child hangs. So only
    // platforms that tie are asked.
    for tied in found.chunk_by_mut(|a, b| a.precedence == b.precedence) {
        let is_unpinned = tied.iter().all(|found| found.precedence.is_unpinned);
        if tied.len() > 1 && is_unpinned && sort != Sort::None {
            rank_by_devices(tied, sort);
            sort_by_what_is_known(tied);
        }
    }
}

/// Moves the platforms into the order of their first chosen devices.
pub fn follow_choice(found: &mut [Found], choice: &Choice) {
    found.iter_mut().for_each(|found| found.chosen_as = choice.position(found.platform));
    sort_by_what_is_known(found);
}

/// What has not been asked yet is the same for all. Ties stay in the order found.
fn sort_by_what_is_known(found: &mut [Found]) {
    found.sort_by_key(|found| (found.chosen_as, found.precedence, Reverse(found.strength)));
}

/// PoCL is the common driver that starts threads. It usually has one CPU, and is asked only if a GPU
/// of its own would change the order, which is when another platform has devices but no GPU.
fn rank_by_devices(tied: &mut [Found], sort: Sort) {
    const ONE_CPU: Strength = [0, 1, 1];
    let is_spared = |found: &Found| sort == Sort::Default && found.platform.suffix() == "POCL";
    let mut has_rival = false;
    for found in tied.iter_mut().filter(|found| !is_spared(found)) {
        found.strength = strength(found.platform);
        has_rival |= matches!(found.strength, [0, _, devices] if devices > 0);
    }
    for found in tied.iter_mut().filter(|found| is_spared(found)) {
        found.strength = if has_rival { strength(found.platform) } else { ONE_CPU };
    }
}

fn strength(platform: &Platform) -> Strength {
    let library = platform.image().map_or("".as_ref(), |image| image.path());
    let library = Printable(library.display());
    log::debug!("process {} is asking {library} for its devices", std::process::id());
    [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ALL]
        .map(|kind| platform.count_devices(kind))
}
