//! Calls take the fast route, and are tail jumps. Instructions are counted, so nothing is timed.

use crate::dispatch::{DIRECT, with_drivers};
use crate::support::{Run, build};

/// A program's own jump to the export makes one more.
const FIRST_PLACE: usize = 8;
const SECOND_PLACE: usize = 12;
/// The handle might have been an integer.
const GATE_CLOSED: usize = 24;
const ANY: usize = usize::MAX;

/// Uses these platforms in this order, and checks the longest call to each.
fn at_most(drivers: &[&str], limits: &[(usize, usize)]) {
    let sandbox = with_drivers(drivers);
    let run = sandbox.enter(Run::new(build::client("tests/c/steps.c", &[])));
    let lines = run.args(limits.iter().map(|(platform, _)| platform.to_string())).lines();
    assert_eq!(lines.len(), limits.len());
    for (line, &(_, limit)) in lines.iter().zip(limits).filter(|(_, (_, limit))| *limit != ANY) {
        assert!(line.parse().is_ok_and(|steps| (1..=limit).contains(&steps)), "{lines:?}");
    }
}

cases! {
    icd1: at_most(&[""], &[(0, FIRST_PLACE)]);
    icd2: at_most(&["kind=icd2"], &[(0, FIRST_PLACE)]);
    bound_slots: at_most(&["bound -DEXPORTS=31"], &[(0, FIRST_PLACE)]);
    heap_tables: at_most(&["tables=2heap"], &[(0, FIRST_PLACE)]);
    any_mix_of_icds: at_most(&["empty=clFlush", "kind=icd2", ""], &[(1, FIRST_PLACE), (2, SECOND_PLACE)]);
    a_third_driver_takes_the_first_place: at_most(&["", "", ""], &[(0, SECOND_PLACE), (1, ANY), (2, FIRST_PLACE)]);
    direct: at_most(&[DIRECT], &[(0, FIRST_PLACE)]);
    an_icd_beside_a_direct_driver: at_most(&["", DIRECT], &[(0, GATE_CLOSED)]);
    direct_beside_icds: at_most(&["", DIRECT], &[(1, FIRST_PLACE)]);
}
