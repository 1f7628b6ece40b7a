//! What `make install` places, what it refuses, and what `make uninstall` leaves.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use super::{assert_runs_kernels, make, scratch, setting};
use crate::support::{Run, build};

/// Every path below a folder, with its mode and link target, and every file's checksum.
fn snapshot(folder: &Path) -> Vec<String> {
    let listing = Run::new("find").arg(folder).args(["-printf", "%P %M %l\n"]);
    let listing = listing.args(["-type", "f", "-exec", "cksum", "{}", "+"]).succeeds().stdout;
    let mut lines: Vec<_> = listing.lines().map(String::from).collect();
    lines.sort();
    lines
}

fn write(path: PathBuf, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Writes a script, and gives a `PATH` in which it comes first.
fn path_with_stand_in(tool: PathBuf, script: &str) -> String {
    write(tool.clone(), format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    format!("{}:/usr/bin:/bin", tool.parent().unwrap().display())
}

/// Debian's ocl-icd under the names of an old Khronos loader, and files that name their prefix.
fn install_another_loader(prefix: &Path) {
    let library = fs::read(build::system_library("libOpenCL.so.1")).unwrap();
    write(prefix.join("lib/libOpenCL.so.1.2"), library);
    symlink("libOpenCL.so.1.2", prefix.join("lib/libOpenCL.so.1")).unwrap();
    symlink("libOpenCL.so.1", prefix.join("lib/libOpenCL.so")).unwrap();
    for file in OTHERS_BUILD_FILES {
        write(prefix.join(file), setting("prefix", prefix));
    }
}

const OTHERS_BUILD_FILES: [&str; 3] = [
    "lib/pkgconfig/OpenCL.pc",
    "share/cmake/OpenCLICDLoader/OpenCLICDLoaderConfig.cmake",
    "share/cmake/OpenCLICDLoader/OpenCLICDLoaderTargets.cmake",
];

fn assert_refused(prefix: &Path, obstacle: &str) {
    let before = snapshot(prefix);
    let output = make("install", prefix).arg("FORCE=0").output();
    let said = &output.stderr;
    assert!(
        !output.status.success() && said.contains(obstacle) && said.contains("FORCE=1"),
        "{said}"
    );
    assert_eq!(snapshot(prefix), before);
}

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

    make("uninstall", &prefix).arg(&settings[0]).succeeds();
    assert_eq!(fs::read_dir(&stage).unwrap().count(), 0);
}

#[test]
fn libdir_may_lie_outside_the_prefix_and_behind_a_link() {
    let scratch = scratch();
    let [prefix, real, link] = ["a/prefix", "b/c/d", "e"].map(|name| scratch.path().join(name));
    fs::create_dir_all(&real).unwrap();
    symlink(&real, &link).unwrap();
    let said = make("install", &prefix).arg(setting("LIBDIR", &link)).succeeds().stderr;
    assert!(said.contains("clmux run PROGRAM"), "{said}");
    assert!(real.join("libOpenCL.so.1").exists());
    assert_runs_kernels(&prefix);
}

#[test]
fn a_prefix_that_the_shell_left_unexpanded_is_refused() {
    let scratch = scratch();
    let output = make("install", Path::new("~/.local")).arg(setting("DESTDIR", &scratch)).output();
    assert!(!output.status.success() && output.stderr.contains("$HOME"), "{}", output.stderr);
}

#[test]
fn builds_first_except_under_sudo() {
    let scratch = scratch();
    let prefix = scratch.path().join("prefix");
    let path = path_with_stand_in(scratch.path().join("cargo"), "exit 1");
    assert!(!make("install", &prefix).env("PATH", &path).output().status.success());
    assert!(!prefix.exists());
    make("install", &prefix).env("PATH", &path).env("SUDO_USER", "user").succeeds();
}

#[test]
fn reinstalling_replaces_files_and_never_writes_into_them() {
    let prefix = scratch();
    let prefix = prefix.path();
    make("install", prefix).succeeds();
    let first = snapshot(prefix);
    let in_use = ["lib/libOpenCL.so.1", "bin/clmux"].map(|file| fs::File::open(prefix.join(file)));
    make("install", prefix).succeeds();
    assert_eq!(in_use.map(|file| file.unwrap().metadata().unwrap().nlink()), [0, 0]);
    assert_eq!(snapshot(prefix), first);
}

#[test]
fn another_loader_s_build_files_alone_are_an_obstacle() {
    for file in OTHERS_BUILD_FILES {
        let prefix = scratch();
        write(prefix.path().join(file), "another's");
        assert_refused(prefix.path(), file);
    }
}

#[test]
fn another_loader_yields_only_to_force_and_comes_back() {
    let prefix = scratch();
    let prefix = prefix.path();
    install_another_loader(prefix);
    fs::create_dir(prefix.join("bin")).unwrap();
    let before = snapshot(prefix);
    assert_refused(prefix, "lib/libOpenCL.so.1.2");

    for force in ["FORCE=1", "FORCE=1", "FORCE="] {
        make("install", prefix).arg(force).succeeds();
    }
    // This renews the folder's links, and not the machine's cache.
    Run::new("/sbin/ldconfig").arg("-n").arg(prefix.join("lib")).succeeds();
    let answering = fs::read(prefix.join("lib/libOpenCL.so.1")).unwrap();
    assert!(answering == fs::read(build::release().join("libOpenCL.so")).unwrap());

    for _ in 0..2 {
        make("uninstall", prefix).succeeds();
        assert_eq!(snapshot(prefix), before);
    }
}

#[test]
fn an_installation_that_fails_midway_can_be_undone() {
    let prefix = scratch();
    let prefix = prefix.path();
    install_another_loader(prefix);
    write(prefix.join("include"), "not a folder");
    let before = snapshot(prefix);
    let output = make("install", prefix).arg("FORCE=1").output();
    assert!(!output.status.success() && output.stderr.contains("part of the way"));
    make("uninstall", prefix).succeeds();
    assert_eq!(snapshot(prefix), before);
}

#[test]
fn uninstalling_spares_a_loader_that_was_installed_over_ours() {
    let prefix = scratch();
    let prefix = prefix.path();
    install_another_loader(prefix);
    make("install", prefix).arg("FORCE=1").succeeds();
    write(prefix.join("lib/libOpenCL.so.1.0.0"), "an upgrade");
    make("uninstall", prefix).succeeds();
    assert_eq!(fs::read_to_string(prefix.join("lib/libOpenCL.so.1")).unwrap(), "an upgrade");
    assert!(!prefix.join("bin").exists());
}

/// Only the names are checked: `uname` is a stand-in, and the library is this machine's.
#[test]
fn macos_and_termux_get_their_own_names() {
    for (uname, built, file, link) in [
        ("Darwin mac 24.0.0 arm64", "libOpenCL.dylib", "libOpenCL.1.dylib", "libOpenCL.dylib"),
        (
            "Linux localhost 5.10.0 aarch64 Android",
            "libOpenCL.so",
            "libOpenCL.so",
            "libOpenCL.so.1",
        ),
    ] {
        let scratch = scratch();
        let [tools, prefix] = ["tools", "prefix"].map(|name| scratch.path().join(name));
        let path = path_with_stand_in(tools.join("uname"), &format!("echo {uname}"));
        symlink(build::release().join("libOpenCL.so"), tools.join(built)).unwrap();
        symlink(build::release().join("clmux"), tools.join("clmux")).unwrap();
        // As in Termux, the prefix comes from the environment. DESTDIR guards against its loss.
        let make = Run::new("make").args(["-C", build::ROOT, "install"]).env("PREFIX", "/prefix");
        make.arg(setting("DESTDIR", &scratch))
            .env("CLMUX_BUILT", &tools)
            .env("PATH", path)
            .succeeds();

        let lib = prefix.join("lib");
        assert!(fs::symlink_metadata(lib.join(file)).unwrap().is_file());
        assert_eq!(fs::read_link(lib.join(link)).unwrap(), Path::new(file));
        assert_eq!(
            fs::read_link(lib.join("clmux").join(built)).unwrap(),
            Path::new("..").join(file)
        );
    }
}
