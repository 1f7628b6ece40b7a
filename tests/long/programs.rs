//! Real programs give the same results as on ocl-icd.

mod comparison;

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use comparison::Comparison;

use crate::installing::{PYOPENCL_WHEELS, on_pocl};
use crate::support::build::{self, provide, tool};

const DEBIAN_PYTHON: &str = "/usr/bin/python3";

fn client(name: &str) -> PathBuf {
    Path::new(build::ROOT).join("tests/long/programs").join(name)
}

fn python_with(name: &str, wheels: &[&str]) -> PathBuf {
    provide(&[&["wheels", name], wheels].concat()).join("bin/python")
}

fn pyopencl_kernels(python: impl AsRef<Path>) -> Comparison {
    Comparison::of(python.as_ref()).args([client("pyopencl_kernels.py")])
}

/// `mode` is a feature of the client. The options are for rustc, which only links again for them.
fn opencl3_client(mode: &str, options: &[&str]) -> PathBuf {
    let folder = Path::new(build::SCRATCH).join("opencl3").join(mode);
    std::fs::create_dir_all(&folder).unwrap();
    for (from, to) in
        [("manifest.toml", "Cargo.toml"), ("Cargo.lock", "Cargo.lock"), ("main.rs", "main.rs")]
    {
        std::fs::copy(client("opencl3").join(from), folder.join(to)).unwrap();
    }
    let target = folder.join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&folder).args(["rustc", "--locked", "--features", mode]);
    tool(cargo.arg("--target-dir").arg(&target).arg("--").args(options));
    target.join("debug/opencl3-client")
}

#[test]
fn clinfo_describes_each_driver() {
    provide(&["packages", "clinfo", "mesa-opencl-icd"]);
    for (driver, text) in
        [("pocl.icd", "Success [POCL]"), ("rusticl.icd", "llvmpipe"), ("mesa.icd", "Clover")]
    {
        Comparison::of("clinfo")
            .on_driver(driver)
            .env("RUSTICL_ENABLE", "llvmpipe")
            .ignoring(&["ICD loader ", "clock frequency"])
            .agreed()
            .assert_printed(text);
    }
}

#[test]
fn clpeak_times_kernel_launches() {
    provide(&["packages", "clpeak"]);
    Comparison::of("clpeak")
        .args(["--kernel-latency"])
        .ignoring(&["Clock frequency", "Kernel launch latency"])
        .agreed()
        .assert_ran("global_bandwidth_v1_local_offset");
}

#[test]
fn pyopencl_from_debian_runs_kernels() {
    provide(&["packages", "python3-pyopencl", "python3-mako"]);
    pyopencl_kernels(DEBIAN_PYTHON).agreed().assert_ran("square");
}

#[test]
fn pyopencl_from_pip_runs_kernels() {
    let python = python_with("pyopencl", &PYOPENCL_WHEELS);
    pyopencl_kernels(python).preloaded().agreed().assert_ran("square");
}

/// Buffers only: this PoCL's compiler refuses processors that are newer than itself.
#[test]
fn pyopencl_from_pip_finds_the_pocl_from_pip() {
    let wheels = [&PYOPENCL_WHEELS[..], &["pocl-binary-distribution==3.0"]].concat();
    Comparison::of(python_with("pyopencl-pocl", &wheels))
        .args([client("pyopencl_buffers.py"), "PoCL 3.0".into()])
        .preloaded()
        .on_drivers_found()
        .agreed()
        .assert_ran("fill_buffer");
}

#[test]
fn pyopencl_from_conda_runs_kernels_on_its_own_pocl() {
    let prefix = provide(&["pocl7"]);
    let run = pyopencl_kernels(prefix.join("bin/python")).preloaded().on_drivers_found().agreed();
    run.assert_printed("PoCL 7").assert_ran("square");
    // Debian's PoCL in the same process would corrupt the heap.
    let pocls = run.drivers.iter().filter(|driver| driver.to_string_lossy().contains("libpocl"));
    assert!(pocls.map(|pocl| pocl.starts_with(&prefix)).eq([true]), "{:?}", run.drivers);
}

/// Each of these programs checks a routine against the reference BLAS, and fails if they differ.
#[test]
fn clblast_passes_its_own_tests() {
    provide(&["packages", "clblast-tests"]);
    for (routine, kernel) in [("xaxpy", "Xaxpy"), ("xdot", "Xdot"), ("xgemv", "Xgemv")] {
        Comparison::of(format!("clblast_test_{routine}")).agreed().assert_ran(kernel);
    }
}

#[test]
fn ffmpeg_filters_video() {
    provide(&["packages", "ffmpeg"]);
    let arguments = "-init_hw_device opencl=cl -filter_hw_device cl \
        -f lavfi -i testsrc2=size=160x120 -frames:v 5 \
        -vf format=yuv420p,hwupload,avgblur_opencl=3,sobel_opencl,hwdownload,format=yuv420p \
        -f framemd5 -";
    Comparison::of("ffmpeg")
        .args(arguments.split_whitespace())
        .agreed()
        .assert_ran("avgblur_horiz")
        .assert_ran("sobel_global");
}

#[test]
fn opencv_filters_images() {
    // OpenCV opens `libOpenCL.so` first, so the system's must be there to compete with ours.
    provide(&["packages", "python3-opencv", "ocl-icd-opencl-dev"]);
    Comparison::of(DEBIAN_PYTHON)
        .args([client("opencv_filters.py")])
        .env("OPENCV_OPENCL_DEVICE", ":CPU:")
        .agreed()
        .assert_ran("RGB2Gray");
}

#[test]
fn hashcat_lists_devices() {
    provide(&["packages", "hashcat"]);
    Comparison::of("hashcat")
        .args(["-I"])
        .ignoring(&["Clock."])
        .agreed()
        .assert_printed("Backend Device ID #1");
}

#[test]
fn the_opencl3_crate_runs_a_kernel_linked_loaded_and_static() {
    provide(&["packages", "binutils", "ocl-icd-opencl-dev"]);
    for mode in ["linked", "dynamic"] {
        let program = opencl3_client(mode, &[]);
        let needed = tool(Command::new("readelf").arg("--dynamic").arg(&program));
        assert_eq!(needed.contains("[libOpenCL.so.1]"), mode == "linked", "{needed}");
        Comparison::of(program).agreed().assert_ran("cube");
    }

    let archive_only = tempfile::tempdir().unwrap();
    symlink(build::release().join("libOpenCL.a"), archive_only.path().join("libOpenCL.a")).unwrap();
    let program = opencl3_client("linked", &["-L", archive_only.path().to_str().unwrap()]);
    assert!(!tool(Command::new("readelf").arg("--dynamic").arg(&program)).contains("libOpenCL"));
    let output = on_pocl(program).env("CLMUX_LOG", "info").succeeds();
    assert!(
        output.stdout.contains("29791]") && output.stderr.contains("libpocl"),
        "{}",
        output.stderr
    );
}
