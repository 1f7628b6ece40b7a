//! The causes and cures that belong to Android phones.

use super::Diagnosis;
use super::findings::Finding;
use crate::search::Search;

/// Adds to the findings, or rewords them, once the general checks are done.
pub fn advise(diagnosis: &mut Diagnosis, _search: &Search) {
    if diagnosis.devices().all(|(_, device)| device.kind != "gpu") {
        let fix = "install the maker's OpenCL driver, which some phones' firmware leaves out";
        diagnosis.problems.extend(diagnosis.gpus.iter().map(|gpu| {
            gpu.forbidden()
                .unwrap_or_else(|| Finding::new(&gpu.name, "no OpenCL driver offers it", fix))
        }));
    }
}
