//! The things around a driver that are known to stop it. Each is tried before it is blamed.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::diagnosis::Entry;
use super::disk;
use super::families::POCL;
use super::findings::Finding;
use super::trials::{Inquiry, Suspect};
use crate::conditions::Conditions;
use crate::shell::quote;

/// Makes the suspects for one driver.
pub struct Suspects<'a> {
    pub inquiry: &'a Inquiry<'a>,
    pub driver: &'a Entry,
}

impl Suspects<'_> {
    fn usual(&self) -> &Conditions {
        &self.inquiry.search.conditions
    }

    fn suspect(
        &self,
        cause: String,
        fix: &str,
        command: String,
        conditions: Conditions,
    ) -> Suspect {
        let finding = Finding::new(self.driver.subject(), cause, fix).with_command(command);
        Suspect { finding, conditions }
    }

    /// The driver's own variables, and its cache folder. A healthy machine has none of these.
    pub fn settings(&self) -> Vec<Suspect> {
        let known = self.driver.family().map_or(&[][..], |family| family.variables);
        let set: Vec<_> =
            known.iter().copied().filter(|name| env::var_os(name).is_some()).collect();
        // Batch systems set several at once, and each alone is enough to hide a device.
        let groups = set.chunks(1).chain((set.len() > 1).then_some(&set[..]));
        groups.map(|names| self.hiding(names)).chain(self.cache_folder()).collect()
    }

    fn hiding(&self, names: &[&'static str]) -> Suspect {
        let show = |name| format!("{name}={}", quote(env::var_os(name).unwrap_or_default()));
        let settings: Vec<_> = names.iter().map(show).collect();
        self.suspect(
            format!("its devices are hidden by {}", settings.join(" and ")),
            "unset that, or name a device that exists; if a batch system sets it, ask for a GPU",
            format!("unset {}", names.join(" ")),
            self.usual().without(names),
        )
    }

    fn cache_folder(&self) -> Option<Suspect> {
        self.driver.family().filter(|family| **family == POCL)?;
        let below = |name, folder| Some(Path::new(&env::var_os(name)?).join(folder));
        let folder = (env::var_os("POCL_CACHE_DIR").map(PathBuf::from))
            .or_else(|| below("XDG_CACHE_HOME", "pocl"))
            .or_else(|| below("HOME", ".cache/pocl"))
            .unwrap_or("/tmp/pocl".into());
        let fresh = self.inquiry.scratch.get_or_init(crate::private::folder).as_ref().ok()?;
        Some(self.suspect(
            format!("it can't make or use its cache folder, {}", folder.display()),
            "give it a folder that you can write to, and from which programs may run",
            format!(
                "export POCL_CACHE_DIR=\"$(mktemp -d {})\"",
                quote(fresh.path().with_file_name("pocl.XXXXXX"))
            ),
            self.usual().with("POCL_CACHE_DIR", fresh.path()),
        ))
    }

    /// Variables that make a driver offer a device which it leaves out by default.
    pub fn enabling(&self, cause: String, variables: &[(&'static str, &str)]) -> Suspect {
        let words: Vec<_> =
            variables.iter().map(|(name, value)| format!("{name}={}", quote(value))).collect();
        let conditions = (variables.iter())
            .fold(self.usual().clone(), |conditions, (name, value)| conditions.with(name, value));
        let fix = "set this wherever programs are started, such as in your shell's profile";
        self.suspect(cause, fix, format!("export {}", words.join(" ")), conditions)
    }

    /// rusticl offers only the Mesa drivers that a variable lists, or that its build enables.
    pub fn rusticl(&self, mesa_name: &str) -> Option<Suspect> {
        let listed = env::var("RUSTICL_ENABLE").unwrap_or_default();
        let names: Vec<_> = listed.split(',').filter(|name| !name.is_empty()).collect();
        let device = if mesa_name == "llvmpipe" { "the CPU" } else { "your GPU" };
        let cause = format!("it offers {device} only if RUSTICL_ENABLE names {mesa_name}");
        let value = [&names[..], &[mesa_name]].concat().join(",");
        (!names.contains(&mesa_name)).then(|| self.enabling(cause, &[("RUSTICL_ENABLE", &value)]))
    }

    /// A library that the driver needs, and that is on disk where the dynamic linker doesn't look.
    pub fn off_path(&self, needed: &str) -> Vec<Suspect> {
        let settings = &self.inquiry.search.settings;
        let beside = self.driver.library().filter(|library| library.is_absolute());
        let beside = beside.map(|library| library.with_file_name(needed)).filter(|it| it.exists());
        let copies = beside.into_iter().chain(disk::copies(settings, needed.as_ref()));
        let suspect = |folder: PathBuf| {
            let list = [&settings.linker_path[..], std::slice::from_ref(&folder)].concat();
            let (command, conditions) = self.linker_path(&list);
            let cause = format!(
                "it needs {needed}, which is in {}, where the dynamic linker doesn't look",
                folder.display()
            );
            let fix = "add that folder to the linker's path, or for good to /etc/ld.so.conf";
            self.suspect(cause, fix, command, conditions)
        };
        copies.filter_map(|copy| Some(suspect(copy.parent()?.into()))).collect()
    }

    /// Another copy of a library, to be loaded in place of the one that the driver is given.
    pub fn replacing(&self, library: &Path, cause: &str) -> Vec<Suspect> {
        let mut others = disk::copies(&self.inquiry.search.settings, library);
        others.retain(|other| other.canonicalize().ok() != library.canonicalize().ok());
        let suspect = |other: PathBuf| {
            let mut list = OsString::from(&other);
            list.extend(env::var_os("LD_PRELOAD").into_iter().flat_map(|rest| [":".into(), rest]));
            let mut conditions = self.usual().with("LD_PRELOAD", &list);
            conditions.libraries.retain(|brought| brought.file_name() != other.file_name());
            let fix =
                format!("load {} in its place, or update or remove that copy", other.display());
            self.suspect(
                cause.into(),
                &fix,
                format!("export LD_PRELOAD={}", quote(list)),
                conditions,
            )
        };
        others.into_iter().map(suspect).collect()
    }

    /// The dynamic linker's variables, which can give a driver the wrong copy of a library.
    pub fn linker_variables(&self) -> Vec<Suspect> {
        let folders = &self.inquiry.search.settings.linker_path;
        let without = |folder: &PathBuf| {
            let rest: Vec<_> = folders.iter().filter(|other| *other != folder).cloned().collect();
            let (command, conditions) = self.linker_path(&rest);
            let cause =
                format!("LD_LIBRARY_PATH gives it a wrong library from {}", folder.display());
            self.suspect(cause, "take that folder out of LD_LIBRARY_PATH", command, conditions)
        };
        let preload = env::var_os("LD_PRELOAD").filter(|list| !list.is_empty()).map(|list| {
            let cause = format!("it doesn't work beside LD_PRELOAD={}", quote(list));
            let conditions = self.usual().without(&["LD_PRELOAD"]);
            self.suspect(cause, "stop preloading that", "unset LD_PRELOAD".into(), conditions)
        });
        preload.into_iter().chain(folders.iter().map(without)).collect()
    }

    fn linker_path(&self, folders: &[PathBuf]) -> (String, Conditions) {
        let list = env::join_paths(folders).unwrap_or_default();
        let command = match folders {
            [] => "unset LD_LIBRARY_PATH".into(),
            _ => format!("export LD_LIBRARY_PATH={}", quote(&list)),
        };
        (command, self.usual().with("LD_LIBRARY_PATH", list))
    }
}
