//! Installing from a git URL, which has what is committed here.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use super::{
    assert_reports, assert_runs_kernels, on_pocl, python_environment, scratch, setting,
    with_network,
};
use crate::support::{Run, build};

fn url() -> String {
    format!("file://{}", build::ROOT)
}

/// Runs a command that builds from source. To save time, these builds aren't optimised, and take
/// turns in one build folder.
fn build_quickly(command: &mut Command) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    command.env("CARGO_TARGET_DIR", Path::new(build::SCRATCH).join("from-git"));
    build::tool(command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"));
}

fn clone(folder: &Path) {
    build::tool(with_network("git").args(["clone", "--quiet", &url()]).arg(folder));
}

#[test]
fn make_install_outlives_its_clone_and_another_clone_uninstalls() {
    let scratch = scratch();
    let [source, prefix] = ["source", "prefix"].map(|name| scratch.path().join(name));
    let make = |goal: &str| {
        let mut make = with_network("make");
        build_quickly(make.current_dir(&source).args([goal, &setting("PREFIX", &prefix)]))
    };
    clone(&source);
    make("install");
    fs::remove_dir_all(&source).unwrap();
    assert_runs_kernels(&prefix);

    clone(&source);
    let without_cargo = Run::new("make").arg("-C").arg(&source).arg("install");
    let refused = without_cargo.arg(setting("PREFIX", &prefix)).output();
    assert!(!refused.status.success() && refused.stderr.contains("run 'make' first"));
    make("uninstall");
    assert!(!prefix.exists() && !source.join("target").exists());
}

#[test]
fn cargo_install_gives_the_command_which_says_how_to_get_the_library() {
    let scratch = scratch();
    let mut cargo = with_network(env!("CARGO"));
    cargo.current_dir(&scratch).args(["install", "--locked", "--git", &url(), "--root"]);
    // Cargo takes a git source for unchanging, and would install its build of an earlier commit.
    let mut forget = with_network(env!("CARGO"));
    build_quickly(forget.current_dir(build::ROOT).args(["clean", "--release", "--package=clmux"]));
    build_quickly(cargo.arg(scratch.path()));
    let clmux = || on_pocl(scratch.path().join("bin/clmux"));
    for (subcommand, sign) in [("list", "Portable Computing Language"), ("doctor", "kernel ok")] {
        let stdout = clmux().arg(subcommand).succeeds().stdout;
        assert!(stdout.contains(sign), "{stdout}");
    }
    let run = clmux().args(["run", "true"]).output();
    assert_eq!(run.status.code(), Some(125));
    assert!(
        run.stderr.contains("libOpenCL.so") && run.stderr.contains("make install"),
        "{}",
        run.stderr
    );
}

#[test]
fn pip_builds_the_library_and_the_command() {
    let prefix = scratch();
    build_quickly(python_environment(prefix.path()).arg(format!("git+{}", url())));
    assert_runs_kernels(prefix.path());
    assert_reports(on_pocl(prefix.path().join("bin/python")));
}
