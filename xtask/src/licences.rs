//! Collects the licences of the crates that are linked into the library and the command.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use crate::project::Project;

const INTRODUCTION: &str = "\
clmux's library and command contain code from the Rust crates below, and from Rust's standard
library (Copyright The Rust Project Contributors; MIT OR Apache-2.0). That library brings further
crates, such as addr2line, gimli, hashbrown, miniz_oxide and rustc-demangle, whose notices are in
the file COPYRIGHT-library.html of every Rust release. On Linux they also contain an unwinder:
LLVM's (Apache-2.0 WITH LLVM-exception), or GCC's (GPL-3.0 WITH GCC-exception-3.1) in a build that
GCC linked.
";

pub fn collect(project: &Project, triple: &str) -> Result<String> {
    let sh = &project.sh;
    // Procedural macros and build scripts only run in the compiler.
    let linked = cmd!(
        sh,
        "cargo tree --quiet --locked --package clmux --target {triple} --edges normal,no-proc-macro
            --prefix none --no-dedupe"
    );
    let linked = linked.read()?;
    let metadata =
        cmd!(sh, "cargo metadata --quiet --locked --format-version 1 --filter-platform {triple}");
    let metadata: Value = serde_json::from_str(&metadata.read()?)?;

    // Many crates have the same text, which is given once.
    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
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
            let crates = crates_by_text.entry(sh.read_file(file)?).or_default();
            crates.push(format!("{name} ({})", field("license")));
        }
    }

    let mut document = String::from(INTRODUCTION);
    let rule = "=".repeat(100);
    for (text, crates) in crates_by_text {
        writeln!(document, "\n{rule}\n{}\n{rule}\n\n{}", crates.join("\n"), text.trim_end())?;
    }
    Ok(document)
}

fn is_licence(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    let starts = ["LICENSE", "LICENCE", "UNLICENSE", "COPYING", "COPYRIGHT", "NOTICE"];
    file.is_file() && starts.iter().any(|start| name.starts_with(start))
}
