//! How a probe's process is to differ from the command's own.
//!
//! `doctor` uses this to imitate a program, and to try a cure before it advises it.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

#[derive(Clone, Default)]
pub struct Conditions {
    /// Variables to set, or with `None` to remove.
    pub variables: BTreeMap<&'static str, Option<OsString>>,
    /// Libraries to load before any driver. No path may contain a blank or a colon.
    pub libraries: Vec<PathBuf>,
    /// Folders for the dynamic linker to search first.
    pub folders: Vec<PathBuf>,
}

impl Conditions {
    pub fn with(&self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        let mut changed = self.clone();
        changed.variables.insert(name, Some(value.as_ref().into()));
        changed
    }

    pub fn without(&self, names: &[&'static str]) -> Self {
        let mut changed = self.clone();
        changed.variables.extend(names.iter().map(|&name| (name, None)));
        changed
    }

    /// Sets up a probe's command. Gives the values to which the probe must return the linker's
    /// variables once it has started, because the programs that a driver runs would inherit them.
    pub fn apply(&self, command: &mut Command) -> Vec<(String, Option<OsString>)> {
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let mut restored = Vec::new();
        for (name, paths) in [("LD_PRELOAD", &self.libraries), ("LD_LIBRARY_PATH", &self.folders)] {
            if !paths.is_empty() {
                let usual = self.variables.get(name).cloned().unwrap_or_else(|| env::var_os(name));
                let mut items: Vec<_> = paths.iter().map(|path| path.as_os_str()).collect();
                // The user's preloads come before a program's libraries, and a program's own
                // folders before the user's. An empty item would mean the working directory.
                let position = if name == "LD_PRELOAD" { 0 } else { items.len() };
                items.splice(position..position, usual.as_deref().filter(|it| !it.is_empty()));
                command.env(name, items.join(OsStr::new(":")));
                restored.push((name.into(), usual));
            }
        }
        restored
    }
}
