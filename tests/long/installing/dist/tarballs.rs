//! The tarballs.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::{artefact, assert_has_licences, assert_is_build_for};
use crate::installing::scratch_root::ScratchRoot;
use crate::installing::{OUR_LOADER, assert_runs_kernels, linking, scratch, sums};
use crate::support::build;

fn unpack(platform: &str, prefix: &Path) {
    fs::create_dir_all(prefix).unwrap();
    let tarball = artefact(&format!("clmux-*-{platform}.tar.gz"));
    let mut tar = Command::new("tar");
    build::tool(tar.args(["--strip-components=1", "-xf"]).arg(tarball).arg("-C").arg(prefix));
}

#[test]
fn each_has_its_system_s_files_under_that_system_s_names() {
    for (platform, target, built, installed) in [
        ("linux-x86_64", "x86_64-unknown-linux-gnu", "libOpenCL.so", "libOpenCL.so.1"),
        ("linux-aarch64", "aarch64-unknown-linux-gnu", "libOpenCL.so", "libOpenCL.so.1"),
        ("macos-x86_64", "x86_64-apple-darwin", "libOpenCL.dylib", "libOpenCL.1.dylib"),
        ("macos-arm64", "aarch64-apple-darwin", "libOpenCL.dylib", "libOpenCL.1.dylib"),
    ] {
        let prefix = scratch();
        let prefix = prefix.path();
        unpack(platform, prefix);
        for library in [installed, built, &format!("clmux/{built}")] {
            assert_is_build_for(target, built, &prefix.join("lib").join(library));
        }
        assert_is_build_for(target, "clmux", &prefix.join("bin/clmux"));
        assert_has_licences(&prefix.join("share/doc/clmux/THIRD-PARTY-LICENSES"));
        assert!(prefix.join("share/man/man1/clmux.1").exists());
        assert!(!prefix.join("lib/clmux/installed").exists());
    }
}

#[test]
fn works_wherever_it_is_unpacked() {
    let prefix = scratch();
    unpack("linux-x86_64", prefix.path());
    assert_runs_kernels(prefix.path());
    linking::assert_links_by_pkg_config(prefix.path());
    linking::assert_links_by_cmake(prefix.path(), "OpenCLICDLoader");
}

#[test]
fn runs_a_kernel_on_glibc_2_17() {
    let pocl = build::provide(&["pocl7"]);
    let sysroot = build::provide(&["conda", "glibc2.17", "sysroot_linux-64=2.17"])
        .join("x86_64-conda-linux-gnu/sysroot");
    let root = ScratchRoot::sharing(&[&pocl]);
    root.add("", [sysroot.join("lib64")]);
    fs::create_dir(root.path("tmp")).unwrap();
    unpack("linux-x86_64", &root.path("clmux"));
    assert!(root.run("/lib64/libc.so.6").succeeds().stdout.contains("version 2.17"));

    let mut compiler = Command::new("cc");
    compiler.arg("--sysroot").arg(&sysroot).arg("-B").arg(sysroot.join("usr/lib64"));
    compiler.arg("-I").arg(pocl.join("include")).arg("-I").arg(root.path("clmux/include"));
    compiler.arg(Path::new(build::ROOT).join("examples/vector_add.c"));
    build::tool(
        compiler.arg(root.path("clmux/lib/libOpenCL.so")).arg("-o").arg(root.path("example")),
    );

    let clmux = |arguments| {
        let run = root.run(&format!("/clmux/bin/clmux {arguments}"));
        run.env("OCL_ICD_VENDORS", pocl.join("etc/OpenCL/vendors"))
    };
    assert!(clmux("list").succeeds().stdout.contains("Portable Computing Language"));
    assert_eq!(sums(clmux("run /example")).0, OUR_LOADER);
}
