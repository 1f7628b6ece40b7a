//! The checkout that the tasks work in, and the tools that they install.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Project {
    /// A shell in the checkout's root.
    pub sh: Shell,
    /// Cargo's build folder.
    pub target_folder: PathBuf,
}

impl Project {
    pub fn open() -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no checkout")?;
        let target_folder = env::var_os("CARGO_TARGET_DIR")
            .map_or_else(|| Ok(root.join("target")), path::absolute)?;
        let sh = Shell::new()?;
        sh.change_dir(root);
        sh.set_var("CARGO_TARGET_DIR", &target_folder);
        Ok(Self { sh, target_folder })
    }

    /// Runs `ci/provide` with these words, and gives the path that it prints, if any.
    pub fn provide(&self, words: &str) -> Result<PathBuf> {
        let words = words.split_whitespace();
        Ok(cmd!(self.sh, "bash ci/provide {words...}").read()?.into())
    }

    /// Installs Debian's packages for a program, unless it is there already.
    pub fn need(&self, program: &str, packages: &str) -> Result<()> {
        let path = env::var_os("PATH").unwrap_or_default();
        if !env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
            self.provide(&format!("packages {packages}"))?;
        }
        Ok(())
    }

    /// A field of `rustc -vV`, such as `host`.
    pub fn about_rustc(&self, field: &str) -> Result<String> {
        let fields = cmd!(self.sh, "rustc -vV").read()?;
        let value = fields.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(": "));
        Ok(value.with_context(|| format!("rustc doesn't give its {field}"))?.into())
    }

    pub fn sysroot(&self) -> Result<PathBuf> {
        Ok(cmd!(self.sh, "rustc --print sysroot").read()?.into())
    }

    /// The folder with the standard library's source, which is installed if it is missing.
    pub fn rust_source(&self) -> Result<PathBuf> {
        let folder = self.sysroot()?.join("lib/rustlib/src/rust/library");
        if !folder.is_dir() {
            let added = cmd!(self.sh, "rustup component add rust-src").quiet().run();
            added.context("install Rust's source, which rustup calls rust-src")?;
        }
        Ok(folder)
    }

    pub fn write_script(&self, path: &Path, commands: &str) -> Result<()> {
        self.sh.write_file(path, format!("#!/bin/sh\n{commands}\n"))?;
        Ok(fs::set_permissions(path, Permissions::from_mode(0o755))?)
    }
}

pub fn say(message: impl std::fmt::Display) {
    eprintln!("clmux: {message}");
}
