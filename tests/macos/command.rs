//! The command's `list`, `doctor` and `run`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::mac::{Mac, assert_has, json};
use crate::programs::{OPENS, other_loader};
use crate::tools;

#[test]
fn list_and_doctor_show_the_framework_beside_an_icd() {
    let mac = Mac::with_working_framework();
    mac.driver("icd", "gpus=1 cpus=0");
    let listed = mac.clmux("list --timeout 300").succeeds().stdout;
    assert_has(&listed, "icd-gpu0");
    assert_has(&listed, "Apple");
    let diagnosis = json(mac.clmux("doctor --timeout 300"));
    assert_eq!(diagnosis["healthy"], true, "{diagnosis:#}");
    for (index, name) in ["icd", "Apple"].into_iter().enumerate() {
        let platform = &diagnosis["platforms"][index];
        assert_eq!(platform["name"], name);
        assert_eq!(platform["devices"][0]["kernel"]["result"], "passed");
    }
}

#[test]
fn doctor_survives_a_driver_that_crashes() {
    let mac = Mac::new();
    mac.driver("good", "");
    mac.driver("bad", "fault=crash when=list");
    let output = mac.clmux("doctor").output();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&output.stdout, "SIGSEGV");
    assert_has(&output.stdout, "good-cpu0");
}

#[test]
fn run_displaces_a_loader_however_the_program_names_it() {
    let mac = Mac::new();
    let absolute = mac.path("keg/libOpenCL.1.dylib").display().to_string();
    for install_name in [&absolute, "@loader_path/keg/libOpenCL.1.2.dylib"] {
        let loader = other_loader(&mac, install_name);
        let program = mac.copy(tools::compile(OPENS, &[loader.to_str().unwrap()]), "program");
        assert_eq!(mac.start(&program).succeeds().stdout, "another loader\n");
        let output = mac.clmux("run").arg(program).succeeds();
        assert_eq!((&*output.stdout, &*output.stderr), ("clmux\n", ""));
    }
    let opens = mac.clmux("run").arg(tools::compile(OPENS, &[])).arg("libOpenCL.dylib");
    assert_eq!(opens.succeeds().stdout, "clmux\n");
}

/// dyld stops a program that can't load an inserted library, but searches on past a folder.
#[test]
fn run_inserts_no_library() {
    let printed = Mac::new().clmux("run printenv").succeeds().stdout;
    let variables: Vec<_> = printed.lines().filter(|line| line.starts_with("DYLD_")).collect();
    assert!(matches!(variables[..], [only] if only.starts_with("DYLD_LIBRARY_PATH=")), "{printed}");
}

#[test]
fn run_says_when_macos_will_keep_clmux_from_the_program() {
    let mac = Mac::with_mock_framework();
    let script = |name: &str, text: String| {
        let script = mac.write(name, text);
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
        script
    };
    let warning = |program: PathBuf| mac.clmux("run").arg(program).output().stderr;
    let on_framework = tools::compile(OPENS, &[mac.path("framework").to_str().unwrap()]);
    for (program, reason) in [
        (script("shell", "#!/bin/sh\n".into()), "removes DYLD_LIBRARY_PATH"),
        (script("python", "#! /usr/bin/env true\n".into()), "when it starts /usr/bin/env"),
        (tools::compile(OPENS, &[tools::ARM]), "is built for Aarch64"),
        (hardened(&mac), "is signed to ignore DYLD_LIBRARY_PATH"),
        (on_framework, "links Apple's framework"),
    ] {
        assert_has(warning(program), reason);
    }
    let own_interpreter = mac.copy("/bin/true", "env/bin/interpreter");
    assert_eq!(warning(script("own", format!("#!{}\n", own_interpreter.display()))), "");
}

/// A program whose signature asks for the hardened runtime.
fn hardened(mac: &Mac) -> PathBuf {
    const CODE_DIRECTORY: [u8; 4] = 0xFADE_0C02_u32.to_be_bytes();
    const FLAGS: usize = 12;
    const AD_HOC_AND_RUNTIME: [u8; 4] = 0x1_0002_u32.to_be_bytes();
    let program = mac.copy(tools::compile(OPENS, &[]), "hardened");
    let mut bytes = fs::read(&program).unwrap();
    let directory = memchr::memmem::rfind(&bytes, &CODE_DIRECTORY).unwrap();
    bytes[directory + FLAGS..][..4].copy_from_slice(&AD_HOC_AND_RUNTIME);
    mac.write(program, bytes)
}
