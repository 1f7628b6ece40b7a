//! What `docs/packaging.md` promises to those who package clmux.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::trees::{foreign_build, snapshot};
use super::{
    assert_names_no_static_library, assert_runs_kernels, make, scratch, setting, with_network,
};
use crate::support::{Run, build};

#[test]
fn stages_every_file_under_destdir_and_libdir() {
    let scratch = scratch();
    let [stage, prefix] = ["stage", "prefix"].map(|name| scratch.path().join(name));
    let settings = [setting("DESTDIR", &stage), setting("LIBDIR", prefix.join("lib64/cl"))];
    make("install", &prefix).args(&settings).succeeds();
    assert!(!prefix.exists());

    let staged = stage.join(prefix.strip_prefix("/").unwrap());
    for file in [
        "lib64/cl/libOpenCL.so",
        "lib64/cl/libOpenCL.so.1",
        "lib64/cl/libOpenCL.a",
        "lib64/cl/pkgconfig/OpenCL.pc",
        "include/clmux.h",
        "share/cmake/OpenCLICDLoader/OpenCLICDLoaderConfig.cmake",
        "share/man/man1/clmux.1",
        "share/bash-completion/completions/clmux",
        "share/zsh/site-functions/_clmux",
        "share/fish/vendor_completions.d/clmux.fish",
    ] {
        assert!(fs::metadata(staged.join(file)).is_ok_and(|file| file.len() > 0), "{file}");
    }
    let naming_the_stage = Run::new("grep").arg("-rlF").arg(&stage).arg(&stage).output();
    assert_eq!(naming_the_stage.status.code(), Some(1), "{}", naming_the_stage.stdout);
    assert_runs_kernels(&staged);
    assert!(!staged.join("lib/clmux/installed").exists());
}

#[test]
fn a_cross_built_installation_has_a_manual_if_a_command_runs_here() {
    let (built, prefix) = (scratch(), scratch());
    let install = || make("install", prefix.path()).arg(foreign_build(built.path(), "macos-arm64"));
    assert!(install().succeeds().stderr.contains("CLMUX_HOST_COMMAND"));
    assert!(prefix.path().join("lib/libOpenCL.1.dylib").exists());
    assert!(!prefix.path().join("share/man").exists());

    install().arg(setting("CLMUX_HOST_COMMAND", build::release().join("clmux"))).succeeds();
    assert!(prefix.path().join("share/man/man1/clmux.1").exists());
}

#[test]
fn a_build_with_no_static_library_installs_no_mention_of_one() {
    let (built, prefix) = (scratch(), scratch());
    make("install", prefix.path()).arg(foreign_build(built.path(), "linux-x86_64")).succeeds();
    assert_names_no_static_library(prefix.path());
}

#[test]
fn the_licences_cover_every_crate_that_the_library_has_code_from() {
    let mut xtask = with_network(env!("CARGO"));
    xtask.args(["xtask", "licences"]).current_dir(build::ROOT);
    let licences =
        build::tool(xtask.env("CARGO_TARGET_DIR", Path::new(build::SCRATCH).parent().unwrap()));
    let mut nm = Command::new("nm");
    let symbols = build::tool(nm.arg("--demangle").arg(build::release().join("libOpenCL.so")));
    let names = symbols.lines().filter_map(|line| line.splitn(3, ' ').nth(2)?.split_once("::"));
    let crates: BTreeSet<_> = names.map(|name| name.0.trim_start_matches('<')).collect();
    // Some names start with a type instead, such as `<&T>`.
    let is_plain =
        |name: &&str| name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
    let covered_otherwise = ["OpenCL", "std", "core", "alloc", "panic_abort", "__rustc"];
    assert!(crates.contains("miniz_oxide") && crates.contains("once_cell"), "{crates:?}");
    let headings = licences.replace('-', "_");
    for name in crates.into_iter().filter(is_plain).filter(|name| !covered_otherwise.contains(name))
    {
        assert!(headings.contains(&format!("\n{name} ")), "{name}");
    }
    for notice in ["Frommi", "Unicode, Inc", "LLVM Exceptions"] {
        assert!(licences.contains(notice), "{notice}");
    }
}

#[test]
fn a_second_architecture_adds_only_its_library() {
    let (built, prefix) = (scratch(), scratch());
    let prefix = prefix.path();
    make("install", prefix).succeeds();
    let first = snapshot(prefix);
    let second = || {
        let libdir = setting("LIBDIR", prefix.join("lib32"));
        make("install", prefix).args([foreign_build(built.path(), "linux-i686"), libdir])
    };
    let refused = second().output();
    assert!(!refused.status.success() && refused.stderr.contains("LIBRARY_ONLY=1"));

    second().arg("LIBRARY_ONLY=1").succeeds();
    let mut changed = snapshot(prefix);
    changed.retain(|line| !first.contains(line) && !line.contains("lib/clmux/installed"));
    assert!(changed.iter().all(|line| line.contains("lib32")), "{changed:?}");
    assert!(
        prefix.join("lib32/libOpenCL.so.1").exists()
            && prefix.join("lib32/pkgconfig/OpenCL.pc").exists()
    );
    assert_runs_kernels(prefix);

    make("uninstall", prefix).succeeds();
    assert_eq!(fs::read_dir(prefix).unwrap().count(), 0);
}

#[test]
fn any_prefix_comes_back_from_pkg_config() {
    let scratch = scratch();
    for name in ["c#", "it's", "\"quoted\"", "back\\slash", "a&b *", "é"] {
        let prefix = scratch.path().join(name);
        make("install", &prefix).arg(foreign_build(scratch.path(), "linux-x86_64")).succeeds();
        // pkg-config's answer is meant to be read by a shell, as in a Makefile.
        let words = Run::new("sh")
            .args(["-c", r#"eval "printf '%s\n' $(pkg-config --cflags --libs OpenCL)""#]);
        let words = words.env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig")).succeeds().stdout;
        let words: Vec<_> = words.lines().collect();
        let flag = |option, folder: &str| format!("{option}{}", prefix.join(folder).display());
        assert_eq!(words, [flag("-I", "include"), flag("-L", "lib"), "-lOpenCL".into()]);
        make("uninstall", &prefix).succeeds();
        assert!(!prefix.exists());
    }
}

#[test]
fn make_check_needs_no_network_and_no_root() {
    let mut make = with_network("unshare");
    make.args(["--net", "--map-user=1000", "--map-group=1000", "make", "-C", build::ROOT, "check"]);
    let said =
        build::tool(make.env("CARGO_TARGET_DIR", Path::new(build::SCRATCH).parent().unwrap()));
    assert!(said.contains("test dispatch::") && said.contains("test result: ok"), "{said}");
}
