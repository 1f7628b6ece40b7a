//! The Debian packages.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::{artefact, assert_has_licences, assert_is_build_for};
use crate::installing::scratch_root::ScratchRoot;
use crate::installing::{OUR_LOADER, client_source, example, scratch, sums};
use crate::support::build;

#[test]
fn the_arm64_package_has_that_build() {
    let root = scratch();
    let package = artefact("clmux_*_arm64.deb");
    build::tool(Command::new("dpkg-deb").arg("-x").arg(package).arg(root.path()));
    let library = root.path().join("usr/lib/aarch64-linux-gnu/libOpenCL.so.1");
    assert_is_build_for("aarch64-unknown-linux-gnu", "libOpenCL.so", &library);
    assert_has_licences(&root.path().join("usr/share/doc/clmux/copyright"));
}

/// One test, since making the root takes a minute.
#[test]
fn the_deb_and_make_install_each_take_debian_s_loader_s_place_and_give_it_back() {
    // The last depends on the one before it.
    let root = ScratchRoot::debian(
        "clinfo,pocl-opencl-icd,python3-pyopencl,make,ocl-icd-opencl-dev,libclblast-dev",
    );
    root.add("", [client_source("vector_add.py")]);
    fs::copy(example(), root.path("example")).unwrap();
    let on_ocl_icd = results(&root);
    assert!(on_ocl_icd.0.starts_with("loader: OpenCL ICD Loader"), "{}", on_ocl_icd.0);
    let on_clmux = (OUR_LOADER.to_owned(), on_ocl_icd.1.clone());

    // Wine needs this one, and it must stay.
    root.run("dpkg --add-architecture i386").succeeds();
    root.run("apt-get -y update").succeeds();
    root.run("apt-get -y --no-install-recommends install ocl-icd-libopencl1:i386").succeeds();

    let before = packages(&root);
    fs::copy(artefact("clmux_*_amd64.deb"), root.path("clmux.deb")).unwrap();
    root.run("apt-get -y --autoremove install /clmux.deb").succeeds();
    let changed: Vec<_> = before.symmetric_difference(&packages(&root)).cloned().collect();
    assert_eq!(changed, ["clmux", "ocl-icd-libopencl1:amd64", "ocl-icd-opencl-dev:amd64"]);
    assert_eq!(root.run("dpkg --verify clmux").succeeds().stdout, "");
    assert_eq!(results(&root), on_clmux);
    assert_eq!(sums(root.run("clmux run /example")).0, OUR_LOADER);
    root.run("apt-get -y --no-install-recommends install ocl-icd-libopencl1 ocl-icd-opencl-dev")
        .succeeds();
    assert_eq!(packages(&root), before);
    assert_eq!(results(&root), on_ocl_icd);

    // As under sudo: the user has built it, and root has no Cargo. Only ldconfig can tell programs.
    let sources = ["Makefile", "packaging", "include", "LICENSE-MIT"];
    root.add("source", sources.map(|name| Path::new(build::ROOT).join(name)));
    root.add(
        "source/target/release",
        ["libOpenCL.so", "clmux"].map(|name| build::release().join(name)),
    );
    let over_debian_s =
        format!("PREFIX=/usr LIBDIR={} FORCE=1", build::system_library("").display());
    for settings in ["", &over_debian_s] {
        let said = root.run(&format!("make -C /source install {settings}")).succeeds().stderr;
        assert!(!said.contains("clmux run PROGRAM"), "{said}");
        assert_eq!(results(&root), on_clmux);
        root.run(&format!("make -C /source uninstall {settings}")).succeeds();
        assert_eq!(results(&root), on_ocl_icd);
    }
}

fn packages(root: &ScratchRoot) -> BTreeSet<String> {
    let list =
        root.run("dpkg-query -Wf ${db:Status-Status}:${binary:Package}\\n").succeeds().stdout;
    list.lines().filter_map(|line| line.strip_prefix("installed:")).map(String::from).collect()
}

/// What the example and pyopencl, which must agree, give; clinfo must name that loader too.
fn results(root: &ScratchRoot) -> (String, String) {
    let results = sums(root.run("/example"));
    assert_eq!(sums(root.run("python3 /vector_add.py")), results);
    let (name, _version) = results.0.trim_start_matches("loader: ").rsplit_once(' ').unwrap();
    let clinfo = root.run("clinfo --raw").succeeds().stdout;
    assert!(
        clinfo.lines().any(|line| line.contains("CL_ICDL_NAME") && line.ends_with(name)),
        "{clinfo}"
    );
    results
}
