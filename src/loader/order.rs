//! The order of platforms: as the user's variables say, then by devices, then as found.

use std::cmp::Reverse;

use super::drivers::Found;
use crate::api::types::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
use crate::driver::Platform;
use crate::settings::Sort;

pub fn sort(found: &mut [Found], sort: Sort) {
    sort_by_key(found, |found| found.precedence);
    // Asking for devices can start a driver's threads, after which a forked child hangs. So only
    // platforms that tie are asked.
    for tied in found.chunk_by_mut(|a, b| a.precedence == b.precedence) {
        let is_unpinned = tied.iter().all(|found| found.precedence.is_unpinned);
        if tied.len() > 1 && is_unpinned && sort != Sort::None {
            sort_by_key(tied, |found| Reverse(strength(found.platform, sort)));
        }
    }
}

/// Its GPUs, its CPUs and all its devices.
fn strength(platform: &Platform, sort: Sort) -> [usize; 3] {
    if sort == Sort::Default && platform.suffix == "POCL" {
        return [0, 1, 1];
    }
    [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_ALL]
        .map(|kind| platform.devices(kind).map_or(0, |devices| devices.len()))
}

/// A stable sort that asks for each key once. The standard one would add 15 KiB for each key type.
pub fn sort_by_key<K: Ord>(found: &mut [Found], key: impl Fn(&Found) -> K) {
    let mut keys = Vec::with_capacity(found.len());
    for next in 0..found.len() {
        let key = key(&found[next]);
        let place = keys.partition_point(|earlier| *earlier <= key);
        keys.insert(place, key);
        found[place..=next].rotate_right(1);
    }
}
