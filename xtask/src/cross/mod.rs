//! Builds for other systems, with no SDK or NDK. Every task builds through here, with the same
//! settings and in the same folder, so that nothing is compiled twice.

mod linker;
mod standard_library;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use xshell::{Cmd, cmd};

use crate::project::{Project, say};
use crate::target::{GLIBC, Processor, System, Target};

#[derive(Clone, Copy, PartialEq)]
pub enum Parts {
    All,
    /// Without the command, which takes several times as long to compile.
    Library,
}

impl Parts {
    /// What the checks and the packages need. They all ask for the same, so that they share one build.
    pub fn needed_for(target: Target) -> Self {
        if target.is_released() { Self::All } else { Self::Library }
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Self::All => &[],
            Self::Library => &["--lib", "--no-default-features"],
        }
    }
}

/// Gives the folder that has the results.
pub fn build(project: &Project, target: Target, parts: Parts) -> Result<PathBuf> {
    say(format_args!("building for {target}"));
    let sh = &project.sh;
    let variable = target.cargo_variable("LINKER");
    let plain = cmd!(sh, "cargo build --target").arg(target.triple);
    let cargo = match target.system {
        _ if let Ok(linker) = env::var(&variable) => {
            say(format_args!("linking with {linker}, from {variable}"));
            plain
        }
        System::Macos => linker::for_macos(project, target, plain)?,
        System::Android => plain.env(variable, linker::for_android(project, target)?),
        System::Glibc => linker::with_zig(project, &format!("{target}.{GLIBC}"))?,
        System::Musl => linker::with_zig(project, target.triple)?,
    };
    let cargo = cargo.args(["--release", "--locked"]).args(parts.options());
    with_standard_library(project, target, cargo)?.quiet().run()?;
    Ok(project.target_folder.join(target.triple).join("release"))
}

/// What plain `cargo build --release` gives. Returns the folder that has the results.
pub fn build_for_host(project: &Project) -> Result<PathBuf> {
    cmd!(project.sh, "cargo build --release --locked").quiet().run()?;
    Ok(project.target_folder.join("release"))
}

/// Checks the library for every target. The command differs only by system and by the size of a
/// pointer, so two targets beside the host cover it.
pub fn clippy(project: &Project) -> Result<()> {
    for target in Target::ALL {
        say(format_args!("checking {target}"));
        let parts = match (target.system, target.processor) {
            (System::Macos, Processor::Arm64) | (System::Android, Processor::Arm) => Parts::All,
            _ => Parts::Library,
        };
        let (triple, options) = (target.triple, parts.options());
        let clippy =
            cmd!(project.sh, "cargo clippy --quiet --target {triple} {options...} -- -D warnings");
        with_standard_library(project, target, clippy)?.quiet().run()?;
    }
    Ok(())
}

fn with_standard_library<'a>(project: &Project, target: Target, cargo: Cmd<'a>) -> Result<Cmd<'a>> {
    let Some(sysroot) = standard_library::provide(project, target)? else { return Ok(cargo) };
    // This form of RUSTFLAGS can hold a path with blanks.
    let users = env::var("RUSTFLAGS").unwrap_or_default();
    let ours = format!("--sysroot={}", sysroot.display());
    let flags: Vec<_> = users.split_whitespace().chain([ours.as_str()]).collect();
    Ok(cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}
