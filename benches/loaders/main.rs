//! What clmux costs beside other loaders, in one run, with a direct call as the floor.
//!
//! Arguments: paths of further loaders, and any of `calls`, `start` and `whole` to run only those parts.

extern crate OpenCL as clmux;

#[path = "../../tests/support/mod.rs"]
mod support;

mod calls;
mod start;
mod whole;

use std::path::{Path, PathBuf};

use support::{Sandbox, build};

struct Loader {
    name: String,
    path: PathBuf,
}

impl Loader {
    fn is_ours(&self) -> bool {
        self.name == "clmux"
    }

    /// Checks that the right loader answered, and gives the rest of the output.
    fn answered<'a>(&self, stdout: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        assert_eq!(stdout.contains("loader: clmux"), self.is_ours(), "{stdout}");
        stdout.lines().filter(|line| !line.starts_with("loader: "))
    }
}

/// Copies of the idle driver, one for each set of flags, in `vendors`.
fn idle_drivers(sandbox: &Sandbox, kinds: &[&str]) -> Vec<PathBuf> {
    let install = |(index, kind): (usize, &&str)| {
        let flags = ["-O2", "-Wl,-Bsymbolic"].into_iter().chain(kind.split_whitespace());
        let built = build::shared("benches/loaders/idle_driver.c", &flags.collect::<Vec<_>>());
        let library = sandbox.copy(built, format!("drivers/libidle{index}.so"));
        sandbox.entry(format!("vendors/idle{index}.icd"), &library);
        library
    };
    kinds.iter().enumerate().map(install).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn print_heading(title: &str, columns: impl Iterator<Item = String>) {
    let columns: Vec<_> = columns.collect();
    println!("\n| {title} | {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len() + 1));
}

fn print_row(title: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {title} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

fn main() {
    let (paths, parts): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .partition(|word| word.contains('/'));
    let known = [
        ("clmux", build::loader()),
        ("Debian's ocl-icd", build::system_library("libOpenCL.so.1")),
        ("conda's ocl-icd", build::provide(&["pocl7"]).join("lib/libOpenCL.so.1")),
    ];
    let given = paths.iter().map(|path| (path.as_str(), Path::new(path).canonicalize().unwrap()));
    let loaders: Vec<_> = known
        .into_iter()
        .chain(given)
        .map(|(name, path)| Loader { name: name.into(), path })
        .collect();
    let is_wanted = |part| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    if is_wanted("calls") {
        calls::measure(&loaders);
    }
    if is_wanted("start") {
        start::measure(&loaders);
    }
    if is_wanted("whole") {
        whole::measure();
    }
}
