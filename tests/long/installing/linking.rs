//! C and C++ programs build against an installation, and give the same results as on ocl-icd.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{OUR_LOADER, client_source, make, on_pocl, scratch, setting, sums};
use crate::support::{Run, build};

fn installed_in(scratch: &Path) -> PathBuf {
    let prefix = scratch.join("prefix");
    make("install", &prefix).succeeds();
    prefix
}

/// The programs `c` and `cpp` have a run path to the installation, which `LD_LIBRARY_PATH` outranks.
fn assert_like_ocl_icd(folder: &Path) {
    for program in ["c", "cpp"].map(|name| folder.join(name)) {
        let ours = sums(on_pocl(&program));
        let theirs = sums(on_pocl(&program).env("LD_LIBRARY_PATH", build::system_library("")));
        assert_eq!(ours.0, OUR_LOADER);
        assert!(theirs.0.starts_with("loader: OpenCL ICD Loader"), "{}", theirs.0);
        assert_eq!(ours.1, theirs.1);
    }
}

/// The system's own loader is within the program's reach, and must not be the one that answers.
fn assert_has_clmux_inside(program: &Path) {
    let needed = build::tool(Command::new("readelf").arg("--dynamic").arg(program));
    assert!(!needed.contains("libOpenCL"), "{needed}");
    assert_eq!(sums(on_pocl(program)).0, OUR_LOADER);
}

fn builder(program: &str) -> Run {
    Run::new(program).heavy()
}

pub fn assert_links_by_pkg_config(prefix: &Path) {
    let folder = scratch();
    builder("make")
        .arg("-C")
        .arg(folder.path())
        .arg("-f")
        .arg(client_source("Makefile"))
        .arg(setting("ROOT", build::ROOT))
        .env("PKG_CONFIG_PATH", prefix.join("lib/pkgconfig"))
        .succeeds();
    assert_like_ocl_icd(folder.path());
    assert_has_clmux_inside(&folder.path().join("static"));
}

pub fn assert_links_by_cmake(prefix: &Path, package: &str) {
    let folder = scratch();
    let settings = [setting("-DCMAKE_PREFIX_PATH", prefix), setting("-DPACKAGE", package)];
    let configure = builder("cmake").arg("-S").arg(client_source("")).args(settings);
    configure.arg("-B").arg(folder.path()).succeeds();
    builder("cmake").arg("--build").arg(folder.path()).succeeds();
    assert_like_ocl_icd(folder.path());
    if package == "OpenCLICDLoader" {
        assert_has_clmux_inside(&folder.path().join("static"));
    }
}

#[test]
fn through_pkg_config() {
    assert_links_by_pkg_config(&installed_in(scratch().path()));
}

#[test]
fn through_our_cmake_package() {
    assert_links_by_cmake(&installed_in(scratch().path()), "OpenCLICDLoader");
}

#[test]
fn through_cmake_s_own_module() {
    assert_links_by_cmake(&installed_in(scratch().path()), "OpenCL");
}

#[test]
fn the_static_library_links_into_programs_and_libraries_with_either_linker() {
    build::provide(&["packages", "lld"]);
    let folder = scratch();
    let [program, library] = ["program", "libexample.so"].map(|name| folder.path().join(name));
    for linker in ["-fuse-ld=bfd", "-fuse-ld=lld"] {
        let link_example = |options: &[&str], output: &Path| {
            let mut cc = build::compiler();
            cc.arg(Path::new(build::ROOT).join("examples/vector_add.c"));
            cc.arg(build::release().join("libOpenCL.a")).arg(linker).args(options);
            build::tool(cc.arg("-o").arg(output));
        };
        link_example(&[], &program);
        assert_has_clmux_inside(&program);

        // The program takes even its `main` from the library.
        link_example(&["-shared", "-fPIC", "-Wl,-z,defs"], &library);
        build::tool(build::compiler().arg(&library).arg("-o").arg(&program));
        assert_has_clmux_inside(&program);
    }
}
