//! What `make dist` builds, each installed in a root or environment of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::scratch_root::ScratchRoot;
use super::{
    OUR_LOADER, assert_runs_kernels, client_source, example, linking, provide_tools, scratch, sums,
    with_network,
};
use crate::support::{Run, build};

/// The file or folder whose name ends so.
fn artefact(ending: &str) -> PathBuf {
    static DIST: LazyLock<PathBuf> = LazyLock::new(|| {
        let target = Path::new(build::SCRATCH).parent().unwrap();
        let mut make = with_network("make");
        build::tool(make.args(["-C", build::ROOT, "dist"]).env("CARGO_TARGET_DIR", target));
        target.join("dist")
    });
    let mut paths = fs::read_dir(&*DIST).unwrap().map(|entry| entry.unwrap().path());
    paths.find(|path| path.to_str().unwrap().ends_with(ending)).unwrap()
}

fn unpack_tarball(prefix: &Path) {
    fs::create_dir_all(prefix).unwrap();
    let mut tar = Command::new("tar");
    build::tool(
        tar.args(["--strip-components=1", "-xf"]).arg(artefact(".tar.gz")).arg("-C").arg(prefix),
    );
}

fn inspect(tool: &str, file: &Path) -> String {
    let words: Vec<_> = tool.split(' ').collect();
    build::tool(Command::new(words[0]).args(&words[1..]).arg(file))
}

#[test]
fn the_tarball_has_the_interface_of_a_plain_build() {
    let prefix = scratch();
    unpack_tarball(prefix.path());
    let library = prefix.path().join("lib/libOpenCL.so.1");
    let exports = |library: &Path| -> BTreeSet<String> {
        let symbols = inspect("nm --dynamic --defined-only --just-symbols", library);
        symbols.lines().map(String::from).collect()
    };
    assert_eq!(exports(&library).len(), 134);
    assert_eq!(exports(&library), exports(&build::release().join("libOpenCL.so")));
    let headers = inspect("readelf --dynamic --notes", &library);
    for sign in ["soname: [libOpenCL.so.1]", "NODELETE", "SYMBOLIC", ".note.clmux"] {
        assert!(headers.contains(sign), "{sign}: {headers}");
    }
}

#[test]
fn the_tarball_works_wherever_it_is_unpacked() {
    let prefix = scratch();
    unpack_tarball(prefix.path());
    assert_runs_kernels(prefix.path());
    linking::assert_links_by_pkg_config(prefix.path());
    linking::assert_links_by_cmake(prefix.path(), "OpenCLICDLoader");
}

#[test]
fn the_tarball_runs_a_kernel_on_glibc_2_17() {
    let pocl = build::provide(&["pocl7"]);
    let sysroot = build::provide(&["conda", "glibc2.17", "sysroot_linux-64=2.17"])
        .join("x86_64-conda-linux-gnu/sysroot");
    let root = ScratchRoot::sharing(&[&pocl]);
    root.add("", [sysroot.join("lib64")]);
    fs::create_dir(root.path("tmp")).unwrap();
    unpack_tarball(&root.path("clmux"));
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

    let before = packages(&root);
    fs::copy(artefact(".deb"), root.path("clmux.deb")).unwrap();
    root.run("apt-get -y update").succeeds();
    root.run("apt-get -y --autoremove install /clmux.deb").succeeds();
    let changed: Vec<_> = before.symmetric_difference(&packages(&root)).cloned().collect();
    assert_eq!(changed, ["clmux", "ocl-icd-libopencl1", "ocl-icd-opencl-dev"]);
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
    let list = root.run("dpkg-query -Wf ${db:Status-Status}:${Package}\\n").succeeds().stdout;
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

#[test]
fn the_conda_package_takes_ocl_icd_s_place_and_gives_it_back() {
    provide_tools();
    // Conda does not support blanks in a prefix.
    let scratch = tempfile::tempdir().unwrap();
    let prefix = scratch.path().join("environment");
    let micromamba = |arguments: &str| {
        let mut micromamba = with_network("micromamba");
        build::tool(micromamba.args(arguments.split(' ')).args(["--yes", "--prefix"]).arg(&prefix));
    };
    let pyopencl = || {
        let python = Run::new(prefix.join("bin/python")).heavy().env("HOME", scratch.path());
        sums(python.arg(client_source("vector_add.py")).env("CLMUX_DRIVERS", "pocl"))
    };
    micromamba("create --override-channels -c conda-forge python=3.12 pyopencl pocl");
    let on_ocl_icd = pyopencl();
    assert!(on_ocl_icd.0.starts_with("loader: OpenCL ICD Loader"), "{}", on_ocl_icd.0);

    let channel = artefact("conda");
    micromamba(&format!(
        "install --override-channels -c {} -c conda-forge clmux",
        channel.display()
    ));
    assert_eq!(pyopencl(), (OUR_LOADER.into(), on_ocl_icd.1.clone()));
    assert_runs_kernels(&prefix);

    micromamba("remove --force clmux ocl-icd");
    micromamba("install --override-channels -c conda-forge ocl-icd");
    assert_eq!(pyopencl(), on_ocl_icd);
    assert!(!prefix.join("bin/clmux").exists());
}
