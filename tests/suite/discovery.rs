//! Where drivers are looked for.

mod hiding;
mod trust;
mod unregistered;
mod variables;

use std::path::Path;

use crate::support::{Run, Sandbox, build};

pub const USER: &str = "home/.config/OpenCL/vendors";
pub const SYSTEM: &str = "root/etc/OpenCL/vendors";
/// The sandbox's `lib` makes the sandbox itself the library's prefix.
const LIBRARY_PREFIX: &str = "etc/OpenCL/vendors";

const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";
const NONE: &str = "-1001 with 0";

fn linux() -> Sandbox {
    Sandbox::simulating("linux")
}

/// The probe, installed in the prefix `app`.
fn installed_probe(sandbox: &Sandbox, steps: &str) -> Run {
    let program = sandbox.copy(build::client("tests/c/probe.c", &[]), "app/bin/probe");
    sandbox.enter(Run::client(program)).args(steps.split(' '))
}

#[test]
fn every_default_place_in_order() {
    let sandbox = linux();
    let flatpak = format!("root/usr/lib/{}-linux-gnu/GL/OpenCL/vendors", std::env::consts::ARCH);
    let folders = [
        USER,
        "wheel/.libs",
        "app/etc/OpenCL/vendors",
        "app/etc/OpenCL/vendors/a/b",
        LIBRARY_PREFIX,
        SYSTEM,
        "root/run/opengl-driver/etc/OpenCL/vendors",
        &flatpak,
        "root/usr/share/OpenCL/vendors",
    ];
    for (index, folder) in folders.iter().enumerate() {
        sandbox.driver_in(format!("{folder}/{}.icd", 9 - index), &format!("d{index}"), "");
    }
    sandbox.library("lib/libnvidia-opencl.so.1", "name=nvidia");
    let lines =
        installed_probe(&sandbox, "platforms").env("PYOPENCL_HOME", sandbox.path("wheel")).lines();
    assert_eq!(lines, ["d0 d1 d2 d3 d4 d5 d6 d7 d8 nvidia"]);
}

#[test]
fn the_user_s_folder_follows_xdg_but_never_the_working_directory() {
    let sandbox = linux();
    sandbox.driver_in(format!("{USER}/a.icd"), "home", "");
    sandbox.driver_in("xdg/OpenCL/vendors/a.icd", "xdg", "");
    assert_eq!(
        sandbox.probe("platforms").env("XDG_CONFIG_HOME", sandbox.path("xdg")).lines(),
        ["xdg"]
    );
    assert_eq!(sandbox.probe("platforms").env("XDG_CONFIG_HOME", "xdg").lines(), ["home"]);
}

#[test]
fn a_multiarch_library_knows_its_prefix() {
    let sandbox = linux();
    build::link_loader(&build::simulating_loader(), &sandbox.path("bundle/lib/any-linux-gnu"));
    sandbox.driver_in("bundle/etc/OpenCL/vendors/a.icd", "bundled", "");
    assert_eq!(
        sandbox.probe("platforms").env("LD_LIBRARY_PATH", "bundle/lib/any-linux-gnu").lines(),
        ["bundled"]
    );
}

#[test]
fn only_the_user_s_empty_file_switches_a_name_off() {
    let sandbox = linux();
    for name in ["a", "b"] {
        sandbox.driver_in(format!("{SYSTEM}/{name}.icd"), name, "");
    }
    sandbox.library("lib/libnvidia-opencl.so.1", "fault=crash when=load");
    for file in
        [format!("{USER}/a.icd"), format!("{USER}/nvidia.icd"), format!("{LIBRARY_PREFIX}/b.icd")]
    {
        sandbox.write(file, "");
    }
    assert_eq!(sandbox.platforms(), "b");
    sandbox.assert_reported("nvidia", "switched off by the empty file");
}

#[test]
fn nvidia_counts_once_and_stays_off_under_any_name() {
    let sandbox = linux();
    sandbox.library("lib/libnvidia-opencl.so.1", "name=nvidia gpus=1");
    sandbox.driver_in(format!("{SYSTEM}/a.icd"), "a", "");
    assert_eq!(sandbox.platforms(), "nvidia a");
    sandbox.entry(format!("{SYSTEM}/10-gpu.icd"), "libnvidia-opencl.so.1");
    assert_eq!(sandbox.platforms(), "nvidia a");
    assert_eq!(sandbox.probe("platforms").env("CLMUX_DRIVERS", "!10-gpu").lines(), ["a"]);
    sandbox.write(format!("{USER}/10-gpu.icd"), "");
    assert_eq!(sandbox.platforms(), "a");
}

#[test]
fn nvidia_stays_off_where_a_variable_names_its_library() {
    let sandbox = linux();
    sandbox.library("lib/libnvidia-opencl.so.1", "name=nvidia");
    sandbox.driver_in(format!("{SYSTEM}/a.icd"), "a", "");
    for (patterns, expected) in [("", "nvidia a"), ("!nvidia", "a"), ("!nvidia-opencl", "a")] {
        let variables = [(FILENAMES, "libnvidia-opencl.so.1"), ("CLMUX_DRIVERS", patterns)];
        assert_eq!(sandbox.probe("platforms").envs(&variables).lines(), [expected]);
    }
}

#[test]
fn subfolders_end_at_loops() {
    let sandbox = linux();
    sandbox.driver_in(format!("{LIBRARY_PREFIX}/1/2/3/4/5/6/a.icd"), "deep", "");
    sandbox.link("..", format!("{LIBRARY_PREFIX}/1/up"));
    sandbox.link("loop", format!("{LIBRARY_PREFIX}/loop"));
    assert_eq!(sandbox.platforms(), "deep");
    assert!(!sandbox.report().contains("limit"));
}

#[test]
fn too_many_subfolders_do_not_cost_the_system_s_drivers() {
    let sandbox = linux();
    for index in 0..300 {
        sandbox.write(format!("{LIBRARY_PREFIX}/{index}/file"), "");
    }
    sandbox.driver_in(format!("{SYSTEM}/a.icd"), "a", "");
    assert_eq!(sandbox.platforms(), "a");
    assert!(sandbox.report().contains("limit of 256 subfolders"));
}

#[test]
fn thousands_of_files_hide_no_driver() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "");
    for index in 0..5000 {
        sandbox.write(format!("vendors/b{index}.icd"), "");
    }
    sandbox.driver("c", "");
    assert_eq!(sandbox.platforms(), "a c");
}

#[test]
fn layers_come_from_the_system_s_folder() {
    let sandbox = linux();
    sandbox.driver_in(format!("{SYSTEM}/a.icd"), "a", "id=3");
    sandbox.entry("root/etc/OpenCL/layers/a.lay", sandbox.layer("system", "-DNEW"));
    assert_eq!(sandbox.probe("call:clFinish:0").lines(), ["system: clFinish", "3"]);
}

#[test]
fn the_released_library_cannot_be_made_to_simulate() {
    let sandbox = Sandbox::new();
    let run = sandbox.probe("report").unset(VENDORS).env("CLMUX_DRIVERS", "none");
    let report = run
        .env("CLMUX_SIMULATE", "macos")
        .env("CLMUX_SIMULATE_ROOT", sandbox.path("root"))
        .lines()
        .join("\n");
    assert!(
        report.contains("folder /etc/OpenCL/vendors (system)") && !report.contains("apple"),
        "{report}"
    );
}

/// Each example names a library that a mock stands in for, at the place where the file says.
#[test]
fn the_example_files_work() {
    let examples: Vec<_> = std::fs::read_dir(Path::new(build::ROOT).join("icd.d-examples"))
        .unwrap()
        .flatten()
        .collect();
    let examples: Vec<_> = examples
        .iter()
        .map(|entry| entry.path())
        .filter(|path| path.extension().unwrap() == "icd")
        .collect();
    assert!(examples.len() >= 8);
    for example in examples {
        let text = std::fs::read_to_string(&example).unwrap();
        // One line and no comment, so that the other loaders read it too.
        let library = text.strip_suffix('\n').filter(|line| !line.contains(['\n', '#'])).unwrap();
        let sandbox = Sandbox::new();
        let name = example.file_stem().unwrap().to_str().unwrap();
        sandbox.copy(&example, format!("vendors/{name}.icd"));
        if library.starts_with('/') {
            let report = sandbox.probe("report").env("CLMUX_DRIVERS", "none").lines().join("\n");
            assert!(
                report.contains(&format!("{name}.icd -> {library}: skipped: not named")),
                "{report}"
            );
        } else {
            sandbox.library(format!("lib/{library}"), &format!("name={name}"));
            assert_eq!(sandbox.platforms(), name);
        }
    }
}
