//! What `make install` places, what it refuses, and what `make uninstall` leaves.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use super::trees::{
    OTHERS_BUILD_FILES, foreign_build, header, install_another_loader, path_with_stand_in,
    snapshot, write,
};
use super::{assert_runs_kernels, make, scratch, setting, with_network};
use crate::support::{Run, build};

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

#[test]
fn a_loader_of_another_architecture_is_never_replaced() {
    for (ours, theirs, file, named) in [
        ("macos-arm64", "macos-x86_64", "libOpenCL.1.dylib", "x86-64"),
        ("macos-arm64", "macos-universal", "libOpenCL.1.dylib", "several architectures"),
        ("macos-x86_64", "linux-x86_64", "libOpenCL.so.1", "macOS on x86-64"),
        ("linux-x86_64", "linux-i686", "libOpenCL.so.1", "32-bit x86"),
        ("linux-x86_64", "linux-aarch64", "libOpenCL.so", "arm64"),
    ] {
        let (built, prefix) = (scratch(), scratch());
        let install =
            || make("install", prefix.path()).args([&foreign_build(built.path(), ours), "FORCE=1"]);
        write(prefix.path().join("lib").join(file), header(theirs));
        let before = snapshot(prefix.path());
        let refused = install().output();
        assert!(!refused.status.success() && refused.stderr.contains(named), "{}", refused.stderr);
        assert_eq!(snapshot(prefix.path()), before);

        write(prefix.path().join("lib").join(file), header(ours));
        install().succeeds();
    }
}

#[test]
fn uninstalls_by_a_record_that_version_0_1_wrote_under_destdir() {
    let stage = scratch();
    let record = "folder /p/lib/clmux\nfolder /p/lib\nfolder /p\nlibdir /p/lib\nfolder /p/bin\nfile /p/bin/clmux\n";
    write(stage.path().join("p/lib/clmux/installed"), record);
    write(stage.path().join("p/bin/clmux"), "");
    make("uninstall", Path::new("/p")).arg(setting("DESTDIR", &stage)).succeeds();
    assert_eq!(fs::read_dir(&stage).unwrap().count(), 0);
}

#[test]
fn the_build_says_what_to_install_when_lld_is_missing() {
    let scratch = scratch();
    let compiler = scratch.path().join("cc");
    path_with_stand_in(
        compiler.clone(),
        r#"case "$*" in *-fuse-ld=lld*) exit 1 ;; esac; exec cc "$@""#,
    );
    // With a target named, the build script itself is still linked by the real compiler.
    let target = "aarch64-unknown-linux-gnu";
    let mut cargo = with_network(env!("CARGO"));
    cargo
        .args(["check", "--lib", "--no-default-features", "--target", target])
        .current_dir(build::ROOT);
    cargo.env("CARGO_TARGET_DIR", Path::new(build::SCRATCH).parent().unwrap());
    let output =
        cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", compiler).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("apt install lld"), "{said}");
}
