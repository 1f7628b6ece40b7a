//! Looks for the reason why one driver fails or has no device.

use std::fs;
use std::path::{Path, PathBuf};

use super::diagnosis::Entry;
use super::disk;
use super::families::Family;
use super::findings::{Finding, detail};
use super::host::Surroundings;
use super::suspects::Suspects;
use super::trials::{Inquiry, Suspect};
use crate::conditions::Conditions;
use crate::outcome::Verdict;
use crate::survey::first_to_fail;

/// The reasons that were found, and what was ruled out on the way.
#[derive(Default)]
pub struct Causes {
    pub found: Vec<Finding>,
    pub checked: Vec<String>,
}

/// Looks at everything in the process that could stop the driver. `likely` is tried first.
pub fn of(inquiry: &Inquiry, driver: &Entry, likely: Vec<Suspect>) -> Causes {
    let suspects = Suspects { inquiry, driver };
    let mut causes = Causes::default();
    let mut all = likely;
    for (helper, cause) in
        driver.family().map(|it| broken_helpers(inquiry, driver, it)).unwrap_or_default()
    {
        all.extend(suspects.off_path(&helper));
        let is_the_host_s = inquiry.diagnosis.host.surroundings == Some(Surroundings::Container)
            && helper.starts_with("libnvidia-");
        let fix = match is_the_host_s {
            true => format!(
                "pass the host's {helper} into the container, or update the container's runtime so that it does"
            ),
            false => format!("install the package that provides {helper}"),
        };
        causes.found.push(Finding::new(driver.subject(), cause, fix));
    }
    all.extend(suspects.settings());
    all.extend(suspects.linker_variables());
    match inquiry.convict(driver, all) {
        Ok(proven) => causes.found = vec![proven],
        Err(in_vain) => causes.checked = in_vain,
    }
    if causes.found.is_empty() {
        causes.found.extend(brought_by_the_program(&suspects));
        let listed = |names: &[&str]| (!names.is_empty()).then(|| names.join(", "));
        let family = driver.family();
        let variables = family.and_then(|family| listed(family.variables));
        let helpers = family.and_then(|family| listed(family.helpers));
        causes.checked.extend(variables.map(|it| detail("checked", format!("the variables {it}"))));
        causes.checked.extend(helpers.map(|it| detail("checked", format!("the libraries {it}"))));
    }
    causes
}

/// The bytes of a driver's library, or none.
pub fn read(inquiry: &Inquiry, driver: &Entry) -> Vec<u8> {
    file_of(inquiry, driver).and_then(|file| fs::read(file).ok()).unwrap_or_default()
}

pub fn file_of(inquiry: &Inquiry, driver: &Entry) -> Option<PathBuf> {
    disk::real_file(&inquiry.search.settings, driver.library()?)
}

/// The libraries that the driver opens later and that can't be loaded: for each, the file that is
/// missing and a sentence about it. Their exact names are in the driver's own file.
fn broken_helpers(inquiry: &Inquiry, driver: &Entry, family: &Family) -> Vec<(String, String)> {
    let Some(file) = file_of(inquiry, driver).filter(|_| !family.helpers.is_empty()) else {
        return Vec::new();
    };
    let bytes = read(inquiry, driver);
    let failure = |name: &String| {
        // Drivers find the helpers in their own folder by their run path.
        let beside = Some(file.with_file_name(name)).filter(|beside| beside.exists());
        let outcome = inquiry.try_library(&beside.unwrap_or(name.into())).outcome?;
        let why = match outcome.verdict {
            Verdict::MissingLibrary => "which was not found".into(),
            Verdict::MissingDependency | Verdict::OldDependency => {
                format!("and that fails: {}", outcome.cause())
            }
            _ => return None,
        };
        let missing = outcome.dependency.unwrap_or(name.clone());
        Some((missing, format!("it loads, but later opens {name}, {why}")))
    };
    // Where a driver knows several names for a helper, one that loads is enough.
    let broken = family.helpers.iter().filter_map(|start| {
        disk::strings(&bytes, start).iter().map(failure).collect::<Option<Vec<_>>>()?.pop()
    });
    broken.collect()
}

/// If the driver works without the program's libraries, finds the one that stops it.
fn brought_by_the_program(suspects: &Suspects) -> Option<Finding> {
    let &Suspects { inquiry, driver } = suspects;
    let usual = &inquiry.search.conditions;
    let brought: Vec<&Path> =
        usual.folders.iter().chain(&usual.libraries).map(AsRef::as_ref).collect();
    if brought.is_empty() {
        return None;
    }
    let with_only = |some: &[&Path]| {
        let keep = |paths: &[PathBuf]| {
            paths.iter().filter(|it| some.contains(&it.as_path())).cloned().collect()
        };
        let (folders, libraries) = (keep(&usual.folders), keep(&usual.libraries));
        inquiry.try_driver(driver, &Conditions { folders, libraries, ..usual.clone() })
    };
    let alone = with_only(&[]);
    if !alone.is_better_than(&with_only(&brought)) {
        return None;
    }
    let position = first_to_fail(&brought, |some| Ok(alone.is_better_than(&with_only(some))));
    let culprit = brought[position.ok()?];
    let shown = culprit.canonicalize().unwrap_or(culprit.into());
    let what = if culprit.is_dir() { "the libraries in " } else { "" };
    let cause = format!(
        "it works alone, but not beside {what}{}, which the program brings",
        shown.display()
    );
    let fix = "use a build of the driver that was made with the same libraries, such as one from \
               the program's own source of packages, or another driver";
    let replaced = inquiry.convict(driver, suspects.replacing(culprit, &cause));
    Some(
        replaced.unwrap_or_else(|in_vain| {
            Finding::new(driver.subject(), cause, fix).with_details(in_vain)
        }),
    )
}
