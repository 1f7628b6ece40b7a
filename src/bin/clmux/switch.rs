//! `clmux disable` and `enable`: an empty file in the user's folder switches a driver's name off.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use clmux::discovery::Candidate;
use clmux::report::{self, Origin, Reason};

use crate::error::Result;
use crate::search::Search;
use crate::terminal::{complain, say};
use crate::{loaders, shell, user_file};

pub fn disable(wanted: &OsStr) -> Result<()> {
    let Switch { name, file } = Switch::find(wanted)?;
    let shown = name.display();
    if is_empty_file(&file, "overwritten")? {
        say(format_args!("{shown} is already switched off, by {}", file.display()))?;
    } else {
        user_file::create(&file, b"").map_err(|error| failed("make", &file, error))?;
        say(format_args!("Switched {shown} off, with the empty file {}", file.display()))?;
        say(format_args!("To undo it: {}", shell::clmux("enable", &name)))?;
    }
    if let Some(why) = why_still_on(&Search::for_any_program(), &name) {
        complain(format_args!("the switch has no effect {why}"));
    }
    if let Some(warning) = foreign_loader_warning() {
        complain(warning);
    }
    Ok(())
}

pub fn enable(wanted: &OsStr) -> Result<()> {
    let Switch { name, file } = Switch::find(wanted)?;
    let shown = name.display();
    if is_empty_file(&file, "removed")? {
        fs::remove_file(&file).map_err(|error| failed("remove", &file, error))?;
        say(format_args!("Switched {shown} on, by removing the empty file {}", file.display()))?;
    } else {
        say(format_args!("{shown} is not switched off"))?;
    }
    let search = Search::for_any_program();
    let mut namesakes = search.plan.drivers.iter().filter(|driver| is_named(driver, &name));
    match (namesakes.next(), search.replaced_by()) {
        (None, Some(variable)) => {
            complain(format_args!("{shown} stays off while {variable} is set"))
        }
        (Some(driver), _) => {
            if let Err(reason @ (Reason::Excluded(_) | Reason::NotSelected)) = driver.to_open() {
                complain(format_args!("{shown} stays off: it is {reason}"));
            }
        }
        (None, None) => {}
    }
    Ok(())
}

struct Switch {
    name: OsString,
    file: PathBuf,
}

impl Switch {
    fn find(wanted: &OsStr) -> Result<Self> {
        if wanted.as_encoded_bytes().contains(&b'/') {
            return Err("give a driver's name, such as pocl, and not a path".into());
        }
        let search = Search::for_any_program();
        let usual = search.usual();
        let drivers = || usual.plan.drivers.iter().chain(&search.plan.drivers);
        let sources = || drivers().map(|driver| &driver.source);
        let names: BTreeSet<_> =
            drivers().flat_map(|it| [&it.source.name, it.lasting_name()]).collect();
        let alike = || names.iter().find(|name| name.eq_ignore_ascii_case(wanted));
        let Some(&name) = names.get(wanted).or_else(alike) else {
            let names: Vec<_> = names.iter().map(shell::quote).collect();
            let wanted = shell::quote(wanted);
            return Err(
                format!("no driver is named {wanted}; there are: {}", names.join(" ")).into()
            );
        };
        let folder = search.settings.user_folder.as_ref();
        let folder = folder.ok_or("set HOME or XDG_CONFIG_HOME to an absolute path")?;
        // A file that is there already may end in `.ICD`.
        let own = sources().find(|source| source.name == name && source.origin == Origin::User);
        let file = own.and_then(|source| source.file.clone());
        let file = file.unwrap_or_else(|| user_file::path(folder, name));
        Ok(Self { name: name.into(), file })
    }
}

fn is_named(driver: &Candidate, name: &OsStr) -> bool {
    driver.source.name == name || driver.lasting_name() == name
}

/// Only clmux reads the user's folder, and a program with no loader of its own may get another.
pub fn foreign_loader_warning() -> Option<String> {
    let file = loaders::foreign_system_loader()?;
    let name = loaders::identify(&file).unwrap_or("not clmux");
    Some(format!(
        "the system's loader is {name} ({}), which won't obey this file; \
         install clmux in its place, or start programs with `clmux run`",
        file.display()
    ))
}

/// False if there is nothing of that name, and an error if there is anything else.
fn is_empty_file(file: &Path, spared: &str) -> Result<bool> {
    match fs::symlink_metadata(file) {
        Ok(metadata) if metadata.is_file() && metadata.len() == 0 => Ok(true),
        Ok(_) => {
            let file = file.display();
            Err(format!("{file} is not an empty file, so it was not {spared}; move it away first")
                .into())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(failed("read", file, error).into()),
    }
}

fn failed(verb: &str, file: &Path, error: io::Error) -> String {
    format!("can't {verb} {}: {error}", file.display())
}

fn why_still_on(search: &Search, name: &OsStr) -> Option<String> {
    if let Some(variable) = search.replaced_by() {
        return Some(format!("while {variable} is set: the user's folder is not read then"));
    }
    let mut drivers = search.plan.drivers.iter();
    let driver = drivers.find(|driver| is_named(driver, name) && driver.to_open().is_ok())?;
    let user_folder = search.plan.places.iter().find(|place| place.origin == Origin::User);
    Some(match user_folder.map(|place| &place.search) {
        Some(report::Search::Refused(why)) => format!("as its folder is not searched: {why}"),
        _ => format!("while {} names the driver", driver.source.origin),
    })
}
