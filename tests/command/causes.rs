//! Drivers that are intact, and that something around them stops. Each advised command is run.

use crate::gpus::AMD;
use crate::machine::{Diagnosis, Machine, SYSTEM, assert_cured, assert_has, real_drivers};
use crate::support::build;

#[test]
fn pocl_s_cache_folder_and_its_variable() {
    let machine = Machine::new();
    let pocl = || machine.clmux_on(format!("{}/pocl.icd", real_drivers()), "doctor");
    let home = machine.write("not a folder", "");
    let without_home =
        || pocl().unset("POCL_CACHE_DIR").env("HOME", &home).env("TMPDIR", machine.path(""));
    assert_cured(without_home, &["cache folder", "not a folder/.cache/pocl"]);
    assert_cured(|| pocl().env("POCL_DEVICES", "cuda"), &["hidden by POCL_DEVICES=cuda"]);
}

#[test]
fn rusticl_alone_is_told_how_to_offer_the_cpu() {
    let machine = Machine::simulating("linux");
    let rusticl = machine.put("libRusticlOpenCL.so.1", "without_variable=RUSTICL_ENABLE");
    machine.entry(format!("{SYSTEM}/rusticl.icd"), rusticl);
    assert_cured(|| machine.clmux("doctor"), &["export RUSTICL_ENABLE=llvmpipe"]);
}

#[test]
fn a_variable_that_hides_a_gpu_is_a_note_even_where_sys_shows_none() {
    let machine = Machine::new();
    machine.install("cpu", "");
    let nvidia = machine.put("libnvidia-opencl.so.1", "gpus=1 with_variable=CUDA_VISIBLE_DEVICES");
    machine.entry("vendors/nvidia.icd", &nvidia);
    machine.entry("vendors/same.icd", nvidia);
    let diagnosis = Diagnosis::of(machine.clmux("doctor").env("CUDA_VISIBLE_DEVICES", "-1"));
    assert_eq!(diagnosis.verdict("same"), "duplicate");
    assert_has(&diagnosis.notes().concat(), &["hidden by CUDA_VISIBLE_DEVICES=-1"]);
}

#[test]
fn a_variable_that_names_a_deleted_folder() {
    let machine = Machine::simulating("linux");
    machine.install("a", "");
    for variable in ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"] {
        let doctor = || machine.clmux("doctor").env(variable, machine.path("gone/vendors"));
        assert_cured(doctor, &[variable, "gone/vendors, which doesn't exist"]);
    }
}

#[test]
fn a_dependency_that_is_on_disk_but_off_the_path() {
    let machine = Machine::simulating("linux");
    let needed = build::shared("tests/c/mock_layer.c", &["-DOLD", "-Wl,-soname,libgone.so.7"]);
    machine.install("a", &format!("-Wl,--no-as-needed,{}", needed.display()));
    machine.copy(needed, "root/opt/intel/oneapi/tbb/latest/lib/libgone.so.7");
    assert_cured(|| machine.clmux("doctor"), &["needs libgone.so.7", "tbb/latest/lib"]);
}

#[test]
fn a_file_that_names_an_earlier_release_s_folder() {
    let machine = AMD.machine();
    AMD.put(&machine, "root/opt/rocm-6.2.0/lib", "");
    let file =
        machine.entry(format!("{SYSTEM}/amdocl64.icd"), "/opt/rocm-6.1.0/lib/libamdocl64.so");
    let parts = ["rocm-6.1.0", "the driver is at", "rocm-6.2.0"];
    let folder = file.parent().unwrap();
    assert_cured(|| machine.clmux("doctor").env("OCL_ICD_VENDORS", folder), &parts);
    machine.entry(&file, "/opt/rocm-6.1.0/lib/libamdocl64.so");
    assert_cured(|| machine.clmux("doctor"), &parts);
}

#[test]
fn a_preloaded_library_that_crashes_a_driver() {
    let machine = Machine::new();
    let overlay = machine.library("liboverlay.so", "");
    machine.install("a", &format!("does=crash at=load beside={}", overlay.display()));
    assert_cured(
        || machine.clmux("doctor").env("LD_PRELOAD", &overlay),
        &["LD_PRELOAD", "crashed"],
    );
}
