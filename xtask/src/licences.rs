//! Collects the licences of the code that is linked into the library and the command.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::project::{Project, say};

const INTRODUCTION: &str = "\
clmux's library and command contain code from Rust's standard library (Copyright The Rust Project
Contributors; MIT OR Apache-2.0), and from the works below, some of which that library brings.
On Linux they also contain an unwinder: LLVM's, which is below, or GCC's (GPL-3.0 WITH
GCC-exception-3.1) in a build that GCC linked.
";

/// Many works have the same text, which is given once.
type WorksByText = BTreeMap<String, Vec<String>>;

pub fn collect(project: &Project, triple: &str) -> Result<String> {
    let mut works = WorksByText::new();
    add_crates(project, "clmux", triple, &mut works)?;
    add_standard_library(project, triple, &mut works)?;

    let mut document = String::from(INTRODUCTION);
    let rule = "=".repeat(100);
    for (text, names) in works {
        writeln!(document, "\n{rule}\n{}\n{rule}\n\n{}", names.join("\n"), text.trim_end())?;
    }
    Ok(document)
}

/// Rust's own `COPYRIGHT-library.html` won't do: it lacks crates that are linked, such as addr2line.
fn add_standard_library(project: &Project, triple: &str, works: &mut WorksByText) -> Result<()> {
    let (sh, source, sysroot) = (&project.sh, project.rust_source()?, project.sysroot()?);
    for (name, file) in [
        ("backtrace (MIT OR Apache-2.0)", source.join("backtrace/LICENSE-MIT")),
        (
            "compiler_builtins (MIT AND Apache-2.0 WITH LLVM-exception)",
            source.join("compiler-builtins/LICENSE.txt"),
        ),
        (
            "LLVM's libunwind (Apache-2.0 WITH LLVM-exception)",
            source.join("../src/llvm-project/libunwind/LICENSE.TXT"),
        ),
        ("Unicode's tables (Unicode-3.0)", sysroot.join("share/doc/rust/licenses/Unicode-3.0.txt")),
    ] {
        // A distribution may keep these elsewhere.
        let text = sh.read_file(&file).unwrap_or_else(|_| {
            say(format_args!("this Rust has no {}, so add the notice of {name}", file.display()));
            "The notice is in the copyright file of your distribution's Rust package.".into()
        });
        works.entry(text).or_default().push(name.into());
    }
    // Its manifests use unstable features of Cargo.
    let _settings = (sh.push_dir(source), sh.push_env("RUSTC_BOOTSTRAP", "1"));
    add_crates(project, "std", triple, works)
}

/// Adds what a package in the shell's folder takes from the registry.
fn add_crates(project: &Project, root: &str, triple: &str, works: &mut WorksByText) -> Result<()> {
    let sh = &project.sh;
    // Procedural macros and build scripts only run in the compiler.
    let linked = cmd!(
        sh,
        "cargo tree --quiet --locked --all-features --package {root} --target {triple}
            --edges normal,no-proc-macro --prefix none --no-dedupe"
    );
    let linked = linked.read()?;
    let metadata = cmd!(
        sh,
        "cargo metadata --quiet --locked --all-features --format-version 1
            --filter-platform {triple}"
    );
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;

    for package in metadata["packages"].as_array().context("Cargo lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if field("source").is_empty() || !linked.lines().any(|line| line == name) {
            continue;
        }
        let mut files = sh.read_dir(Path::new(field("manifest_path")).with_file_name(""))?;
        files.retain(|file| is_licence(file));
        ensure!(!files.is_empty(), "{name} comes with no licence file");
        for file in files {
            let names = works.entry(sh.read_file(file)?).or_default();
            names.push(format!("{name} ({})", field("license")));
        }
    }
    Ok(())
}

fn is_licence(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let starts = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
    file.is_file() && starts.iter().any(|start| name.starts_with(start))
}
