//! Gets Rust's standard library for a target.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use xshell::cmd;

use crate::project::{Project, say};
use crate::target::Target;

/// Takes rustup's if it has one. Otherwise builds it once, and gives the sysroot that holds it.
pub fn provide(project: &Project, target: Target) -> Result<Option<PathBuf>> {
    let (sh, triple) = (&project.sh, target.triple);
    let libraries = Path::new("lib/rustlib").join(triple).join("lib");
    if project.sysroot()?.join(&libraries).is_dir() {
        return Ok(None);
    }
    let cache = project.provide("cache")?;
    let sysroot = cache.join(format!("std-{}", project.about_rustc("commit-hash")?));
    let turn = File::create(cache.join("std.lock"))?;
    turn.lock()?;
    if !sysroot.join(&libraries).is_dir() {
        say(format_args!("adding Rust's standard library for {target}"));
        if cmd!(sh, "rustup target add {triple}").quiet().ignore_stderr().run().is_ok() {
            return Ok(None);
        }
        say("rustup doesn't have it, so it is built from its source");
        build(project, target, &sysroot.join(&libraries))?;
    }
    Ok(Some(sysroot))
}

/// Cargo's `build-std` is unstable. It is used on an empty crate, so that clmux and its
/// dependencies are still built by the stable rules.
fn build(project: &Project, target: Target, destination: &Path) -> Result<()> {
    const MANIFEST: &str = "[workspace]\n[package]\nname = 'empty'\nedition = '2024'\n\
        [profile.release]\npanic = 'abort'\n";
    let (sh, triple) = (&project.sh, target.triple);
    project.rust_source()?;
    let scratch = sh.create_temp_dir()?;
    let scratch = scratch.path();
    sh.write_file(scratch.join("Cargo.toml"), MANIFEST)?;
    sh.write_file(scratch.join("src/lib.rs"), "")?;
    let messages = cmd!(
        sh,
        "cargo build --release --target {triple} -Zbuild-std=std,panic_abort -Zbuild-std-features=
            --manifest-path {scratch}/Cargo.toml --target-dir {scratch}/target
            --message-format=json-render-diagnostics"
    );
    let messages = messages.env("RUSTC_BOOTSTRAP", "1").read()?;

    // The folder gets its name last, so that an interrupted build isn't taken for a whole one.
    let draft = sh.create_dir(destination.with_extension("new"))?;
    for message in messages.lines() {
        let message: Value = serde_json::from_str(message)?;
        let files = message["filenames"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for file in files.filter(|file| file.contains(triple)) {
            sh.copy_file(file, &draft)?;
        }
    }
    Ok(fs::rename(draft, destination)?)
}
