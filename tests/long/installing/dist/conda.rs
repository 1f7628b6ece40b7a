//! The conda channel.

use std::fs;
use std::path::Path;

use serde_json::{Map, json};

use super::{artefact, assert_has_licences, assert_is_build_for};
use crate::installing::{
    OUR_LOADER, assert_names_no_static_library, assert_runs_kernels, client_source, provide_tools,
    sums, with_network,
};
use crate::runner_path::runner;
use crate::support::{Run, build};

#[test]
fn takes_ocl_icd_s_place_and_gives_it_back() {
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

/// Writes the index of a channel whose pyopencl depends on the usual loader as conda-forge's does.
fn write_stand_in_channel(channel: &Path, platform: &str, [loader, version, range]: [&str; 3]) {
    let mut packages = Map::new();
    for (name, version, depends) in [
        ("pyopencl", "2026.1", vec![format!("{loader} {range}")]),
        (loader, version, vec![]),
        ("opencl-headers", "2025.06.13", vec![]),
    ] {
        let record = json!({"name": name, "version": version, "build": "0", "build_number": 0,
            "depends": depends, "subdir": platform});
        packages.insert(format!("{name}-{version}-0.tar.bz2"), record);
    }
    for (folder, packages) in [(platform, packages), ("noarch", Map::new())] {
        fs::create_dir_all(channel.join(folder)).unwrap();
        let index = json!({"info": {"subdir": folder}, "packages": packages});
        fs::write(channel.join(folder).join("repodata.json"), index.to_string()).unwrap();
    }
}

#[test]
fn on_other_platforms_the_solver_picks_it_in_the_usual_loader_s_place() {
    let khronos = ["khronos-opencl-icd-loader", "2025.07.22", ">=2024.10.24"];
    for (platform, target, library, loader) in [
        ("osx-arm64", "aarch64-apple-darwin", "libOpenCL.dylib", khronos),
        ("osx-64", "x86_64-apple-darwin", "libOpenCL.dylib", khronos),
        (
            "linux-aarch64",
            "aarch64-unknown-linux-gnu",
            "libOpenCL.so",
            ["ocl-icd", "2.3.3", ">=2.3.2,<3.0a0"],
        ),
    ] {
        let scratch = tempfile::tempdir().unwrap();
        let [stand_ins, prefix] = ["channel", "environment"].map(|name| scratch.path().join(name));
        write_stand_in_channel(&stand_ins, platform, loader);
        let create = |arguments: &[&str]| {
            let mut micromamba = with_network("micromamba");
            micromamba.args(["create", "--yes", "--override-channels", "--platform", platform]);
            // Ours comes last, so that it isn't chosen by its channel's priority.
            micromamba.arg("-c").arg(&stand_ins).arg("-c").arg(artefact("conda"));
            micromamba.arg("--prefix").arg(&prefix).env("MAMBA_ROOT_PREFIX", scratch.path());
            micromamba.envs([("CONDA_OVERRIDE_OSX", "11.0"), ("CONDA_OVERRIDE_GLIBC", "2.17")]);
            build::tool(micromamba.args(arguments))
        };
        let plan = create(&["--dry-run", "--json", "pyopencl", "clmux"]);
        let plan: serde_json::Value = serde_json::from_str(&plan).unwrap();
        let mut linked = plan["actions"]["LINK"].as_array().unwrap().iter();
        assert_eq!(
            linked.find(|package| package["name"] == loader[0]).unwrap()["build"],
            "clmux_0"
        );

        create(&["--no-deps", "clmux"]);
        assert_is_build_for(target, library, &prefix.join("lib").join(library));
        assert_is_build_for(target, "clmux", &prefix.join("bin/clmux"));
        assert_has_licences(&prefix.join("share/doc/clmux/THIRD-PARTY-LICENSES"));
        assert_names_no_static_library(&prefix);
        if platform == "osx-64" {
            assert_works_on_the_mach_o_runner(&prefix);
        }
    }
}

/// The command must find the installed library.
fn assert_works_on_the_mach_o_runner(prefix: &Path) {
    let clmux = || Run::new(runner()).heavy().arg(prefix.join("bin/clmux")).env("TMPDIR", prefix);
    let variables = clmux().args(["run", "printenv"]).succeeds().stdout;
    let folder =
        variables.lines().find_map(|line| line.strip_prefix("DYLD_LIBRARY_PATH=")).unwrap();
    let library = Path::new(folder).join("libOpenCL.1.dylib").canonicalize().unwrap();
    assert_eq!(library, prefix.join("lib/libOpenCL.1.dylib").canonicalize().unwrap());
}
