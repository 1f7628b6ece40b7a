//! Checks what can be read from the built files, with LLVM's tools. For most targets, no machine
//! here could tell otherwise.

mod elf;
mod macho;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::cross::{self, Parts};
use crate::project::{Project, say};
use crate::target::{System, Target};

/// A guard against accidents, such as a large crate reaching the library. It applies to a plain build.
const LARGEST_LIBRARY_KIB: u64 = 900;
const FUNCTION_COUNT: usize = 134;

pub fn run(project: &Project, targets: &[Target]) -> Result<()> {
    project.provide("packages llvm")?;
    let host = project.about_rustc("host")?;
    for &target in targets {
        let parts = Parts::needed_for(target);
        let folder = cross::build(project, target, parts)?;
        let binary = |path| Binary { project, target, path };
        let (library, command) =
            (binary(folder.join(target.library())), binary(folder.join("clmux")));
        let (check_any, check_library): (Check, Check) = match target.system {
            System::Macos => (macho::check_any, macho::check_library),
            _ => (elf::check_any, elf::check_library),
        };
        if parts == Parts::All {
            command.check(&[check_any])?;
        }
        library.check(&[check_any, check_library])?;
        if target.triple == host {
            let plain = cross::build_for_host(project)?.join(target.library());
            binary(plain).check(&[check_library, check_size])?;
        }
        say(format_args!("{target} is as it should be"));
    }
    Ok(())
}

type Check = fn(&Binary) -> Result<()>;

struct Binary<'a> {
    project: &'a Project,
    target: Target,
    path: PathBuf,
}

impl Binary<'_> {
    fn check(&self, checks: &[Check]) -> Result<()> {
        let checked = checks.iter().try_for_each(|check| check(self));
        checked.with_context(|| self.path.display().to_string())
    }

    /// What a tool prints about the file.
    fn dump(&self, tool: &str, options: &str) -> Result<String> {
        Ok(self.project.sh.cmd(tool).args(options.split(' ')).arg(&self.path).read()?)
    }

    /// The rows of a table in the source that start with an OpenCL function's name, split after it.
    fn rows(&self, source: impl AsRef<Path>) -> Result<Vec<(String, String)>> {
        let source = self.project.sh.read_file(source)?;
        let rows = source.lines().filter_map(|line| line.trim_start().split_once(' '));
        let is_function =
            |name: &str| name.starts_with("cl") && name.chars().all(char::is_alphanumeric);
        Ok(rows
            .filter(|row| is_function(row.0))
            .map(|(name, rest)| (name.into(), rest.into()))
            .collect())
    }

    /// The symbols that the library must export, with their versions on the systems that have those.
    fn expected_exports(&self) -> Result<BTreeSet<String>> {
        let has_versions = matches!(self.target.system, System::Glibc | System::Musl);
        let mut exports = BTreeSet::new();
        for (name, rest) in self.rows("src/api/table.rs")? {
            if let Some(version) = rest.split('"').nth(1).filter(|version| !version.is_empty()) {
                exports.insert(if has_versions {
                    format!("{name}@@OPENCL_{version}")
                } else {
                    name
                });
            }
        }
        expect("count of functions", FUNCTION_COUNT, exports.len())?;
        if self.target.system == System::Android {
            exports.extend(self.rows("src/exports/qualcomm.rs")?.into_iter().map(|row| row.0));
        }
        Ok(exports)
    }

    fn check_exports<'a>(&self, found: impl Iterator<Item = &'a str>) -> Result<()> {
        let (expected, found) = (self.expected_exports()?, found.map(String::from).collect());
        let wrong: Vec<_> = expected.symmetric_difference(&found).collect();
        ensure!(wrong.is_empty(), "these exports are missing or unexpected: {wrong:?}");
        Ok(())
    }
}

fn check_size(library: &Binary) -> Result<()> {
    let (sh, path) = (&library.project.sh, &library.path);
    let scratch = sh.create_temp_dir()?;
    let stripped = scratch.path().join("stripped");
    cmd!(sh, "llvm-strip {path} -o {stripped}").quiet().run()?;
    let size = fs::metadata(stripped)?.len() / 1024;
    ensure!(
        size <= LARGEST_LIBRARY_KIB,
        "it takes {size} KiB stripped, over {LARGEST_LIBRARY_KIB}"
    );
    Ok(())
}

fn expect<T: PartialEq + Debug>(what: &str, expected: T, found: T) -> Result<()> {
    ensure!(expected == found, "wrong {what}: expected {expected:?}, found {found:?}");
    Ok(())
}

/// What follows the label, on each line that has it.
fn after<'a>(label: &str, dump: &'a str) -> impl Iterator<Item = &'a str> {
    dump.lines().filter_map(move |line| Some(line.split_once(label)?.1.trim()))
}
