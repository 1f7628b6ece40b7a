//! Works out what a program brings into its process, so that probes can imitate it.
//!
//! The program itself is never run. Its libraries are loaded into the probes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clmux::os::System;
use tempfile::TempDir;

use super::binding::{Binding, starting};
use super::findings::Finding;
use crate::conditions::Conditions;
use crate::error::Result;
use crate::loaders::{self, Binary};
use crate::probe::{self, Request};
use crate::python;
use crate::search::Search;

/// The search that a program would make, and what else was learnt about it.
pub struct Imitation {
    pub search: Search,
    /// For Python, the binding is that of pyopencl's module, if it is installed.
    pub binding: Option<Binding>,
    /// The ways in which the imitation may fall short.
    pub doubts: Vec<Finding>,
    _links: Option<TempDir>,
}

impl Imitation {
    /// Imitates the programs of the active conda or virtual environment, if there is one.
    pub fn of_any_program(limit: Duration) -> Result<Self> {
        let search = Search::for_any_program();
        let Some((interpreter, _)) = python::of_environment(&search.settings) else {
            return Ok(Self { search, binding: None, doubts: Vec::new(), _links: None });
        };
        let mut imitation = Self::of(&interpreter, limit)?;
        imitation.search.settings.environment = search.settings.environment;
        Ok(imitation)
    }

    pub fn of(given: &Path, limit: Duration) -> Result<Self> {
        let file = as_started(given)?;
        let executable =
            interpreter(&file).map_or(Ok(file.clone()), |it| as_started(it.as_ref()))?;
        let mut settings = Search::common_settings();
        settings.set_program(&executable);
        let mut binding = Binding::of(&executable, given)?;
        let mut libraries = binding.libraries.clone();
        let mut folders = inherited_folders(&binding.real_path);
        let module = python::pyopencl(&executable, &settings);
        if let Some(module) = &module {
            binding = Binding::of(module, given)?;
            libraries.extend(binding.libraries.iter().cloned());
            // The loader in pyopencl's wheel finds pip's PoCL only through the module's run path.
            let mut its_own = inherited_folders(module);
            its_own.retain(|folder| !folders.contains(folder));
            folders.splice(..0, its_own);
        }
        settings.library = binding.our_library().or(settings.library);

        let mut search = Search::with_pyopencl(settings, module.as_deref());
        let subject = format!("Program {}", given.display());
        let mut doubts = Vec::from_iter(opaque(&subject, given, &file, &executable));
        let mut links = None;
        if search.settings.system == System::Linux {
            let libraries = preloadable(libraries, &mut links)?;
            let conditions = Conditions { libraries, folders, ..search.conditions.clone() };
            match probe::ask_under(&conditions, &search, Request::default(), limit)?.death {
                None => search.conditions = conditions,
                Some(_) => doubts.push(really_run(&subject, given, "its libraries can't be loaded without it, so the drivers were checked without them")),
            }
        }
        Ok(Self { search, binding: Some(binding), doubts, _links: links })
    }
}

/// The path by which a shell would start it. Links stay, since they mark a virtual environment.
fn as_started(program: &Path) -> Result<PathBuf> {
    loaders::locate(program)?;
    Ok(std::path::absolute(which::which(program).unwrap_or_else(|_| program.into()))?)
}

/// The program that really runs when this file is a script.
fn interpreter(script: &Path) -> Option<OsString> {
    let words = loaders::shebang(script);
    let is_setting =
        |word: &&OsString| word.as_bytes().starts_with(b"-") || word.as_bytes().contains(&b'=');
    match words.split_first() {
        Some((first, rest)) if Path::new(first).ends_with("env") => {
            rest.iter().find(|word| !is_setting(word)).cloned()
        }
        Some((first, _)) => Some(first.clone()),
        None => (script.extension()? == "py").then(|| "python3".into()),
    }
}

/// The folders that the program's `DT_RPATH` makes every library search first, drivers included.
fn inherited_folders(program: &Path) -> Vec<PathBuf> {
    let Ok(Some(binary)) = Binary::read(program) else { return Vec::new() };
    binary
        .inherited_path
        .iter()
        .filter_map(|it| binary.with_origin(it).canonicalize().ok())
        .collect()
}

/// `LD_PRELOAD` can't hold a blank or a colon, so such a path is replaced by a link. The C library
/// is left out, since a process can have only one.
fn preloadable(libraries: Vec<PathBuf>, links: &mut Option<TempDir>) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = Vec::new();
    for mut library in libraries {
        let name = library.file_name().unwrap_or_default().to_owned();
        let is_libc =
            ["libc.so", "ld-"].iter().any(|start| name.as_bytes().starts_with(start.as_bytes()));
        if is_libc || paths.iter().any(|known| known.ends_with(&name)) {
            continue;
        }
        if library.as_os_str().as_bytes().iter().any(|byte| b" :".contains(byte)) {
            let folder = links.take().map_or_else(crate::private::folder, Ok)?;
            let link = links.insert(folder).path().join(name);
            std::os::unix::fs::symlink(std::mem::replace(&mut library, link.clone()), link)?;
        }
        paths.push(library);
    }
    Ok(paths)
}

/// A note for a program that only starts another, about which its file says nothing.
fn opaque(subject: &str, given: &Path, file: &Path, executable: &Path) -> Option<Finding> {
    let is_in = |folder: &str| file.parent().is_some_and(|parent| parent.ends_with(folder));
    let sandbox = [("snap/bin", "snap"), ("flatpak/exports/bin", "Flatpak")]
        .into_iter()
        .find(|(folder, _)| is_in(folder));
    if let Some((_, kind)) = sandbox {
        let cause = format!(
            "it is a {kind}, which brings its own libraries and may not see the drivers shown here"
        );
        return Some(Finding::new(
            subject,
            cause,
            "use a build of it that is not sandboxed, or one that has a driver for your GPU",
        ));
    }
    let name = executable.file_name().map(OsStr::display)?;
    // pyenv's `python3` is itself a script.
    let is_python = python::is_interpreter(executable) && loaders::shebang(executable).is_empty();
    (file != executable && !is_python).then(|| {
        really_run(
            subject,
            given,
            &format!("it is a {name} script, which may set variables and start any program"),
        )
    })
}

fn really_run(subject: &str, program: &Path, cause: &str) -> Finding {
    Finding::new(subject, cause, "let doctor run it, and watch what happens inside")
        .with_command(format!("clmux doctor --run {}", starting(program)))
}
