//! `doctor PROGRAM` on Mach-O files: ones that are built here, and pyopencl's from PyPI.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::mac::{FRAMEWORK, Mac, assert_has, json};
use crate::support::build;
use crate::tools;

pub const OPENS: &str = "tests/command/opens.c";

/// Puts a loader that is not clmux in the folder `keg`.
pub fn other_loader(mac: &Mac, install_name: &str) -> PathBuf {
    let file = Path::new("keg").join(Path::new(install_name).file_name().unwrap());
    mac.mock("tests/macos/other_loader.c", file, &format!("-Wl,-soname,{install_name}"))
}

fn mac() -> Mac {
    let mac = Mac::new();
    mac.driver("a", "");
    mac
}

fn doctor(mac: &Mac, program: &Path) -> Value {
    json(mac.clmux("doctor").arg(program))
}

/// pyopencl's Python module for `arm64` or `x86_64`, which Apple's own tools built.
pub fn pyopencl(processor: &str) -> PathBuf {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    let folder = build::provide(&["cache"]).join(format!("pyopencl-macos-{processor}"));
    let module = folder.join("pyopencl/_cl.cpython-312-darwin.so");
    if !module.exists() {
        let mut pip = Command::new(build::provide(&["pocl7"]).join("bin/python"));
        pip.args(["-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary=:all:"]);
        pip.arg(format!("--platform=macosx_11_0_{processor}")).arg("--target").arg(folder);
        build::tool(pip.arg("pyopencl==2026.1.5"));
    }
    module
}

/// Joins files for several processors into one, as `lipo` does.
fn universal(parts: &[&Path]) -> Vec<u8> {
    const ALIGNMENT_BITS: u32 = 14;
    let mut header = vec![0xCAFE_BABE, parts.len() as u32];
    let mut file = vec![0];
    for part in parts {
        let bytes = fs::read(part).unwrap();
        let word = |index: usize| u32::from_le_bytes(bytes.as_chunks().0[index]);
        file.resize(file.len().next_multiple_of(1 << ALIGNMENT_BITS), 0);
        header.extend([word(1), word(2), file.len() as u32, bytes.len() as u32, ALIGNMENT_BITS]);
        file.extend(bytes);
    }
    file.splice(..4 * header.len(), header.into_iter().flat_map(u32::to_be_bytes));
    file
}

#[test]
fn the_loader_named_is_the_one_that_answers() {
    let mac = mac();
    let loader = other_loader(&mac, "@rpath/libOpenCL.1.dylib").display().to_string();
    let search = ["-Wl,-rpath,/nowhere", "-Wl,-rpath,@executable_path/keg"];
    let direct = mac.copy(tools::compile(OPENS, &[&loader, search[0], search[1]]), "direct");
    // A library finds the loader through the run path of the program that links it.
    let options = format!("-DOLD -Wl,-soname,@loader_path/libmiddle.dylib {loader}");
    let middle = mac.mock("tests/c/mock_layer.c", "libmiddle.dylib", &options);
    let indirect =
        mac.copy(tools::compile(OPENS, &[middle.to_str().unwrap(), search[1]]), "indirect");
    let for_arm = tools::compile(OPENS, &[tools::ARM]);
    let both = mac.write("both", universal(&[&for_arm, &direct]));
    let (nothing, ours) = (mac.path("nothing"), mac.path("env/lib"));
    for (program, variable, name, answer) in [
        (&mac.client(OPENS, "env/bin/opens"), &nothing, "clmux", "clmux\n"),
        (&direct, &nothing, "the Khronos loader", "another loader\n"),
        (&indirect, &nothing, "the Khronos loader", "another loader\n"),
        (&both, &nothing, "the Khronos loader", "another loader\n"),
        (&direct, &ours, "clmux", "clmux\n"),
    ] {
        assert_eq!(mac.start(program).env("DYLD_LIBRARY_PATH", variable).succeeds().stdout, answer);
        let diagnosis = json(mac.clmux("doctor").arg(program).env("DYLD_LIBRARY_PATH", variable));
        assert_eq!(diagnosis["program"]["loader"], name);
        assert_eq!(diagnosis["program"]["linked"], true);
        assert_eq!(diagnosis["notes"].to_string().contains("clmux run"), name != "clmux");
    }
}

#[test]
fn pyopencl_s_wheels_are_said_to_link_the_framework() {
    let mac = mac();
    let (arm, intel) = (pyopencl("arm64"), pyopencl("x86_64"));
    let both = mac.write("both.so", universal(&[&arm, &intel]));
    let only_arm = mac.write("only_arm.so", universal(&[&arm]));
    for module in [arm, intel, both, only_arm] {
        let diagnosis = doctor(&mac, &module);
        assert_eq!(diagnosis["program"]["library"], FRAMEWORK);
        assert_eq!(diagnosis["program"]["linked"], true);
        assert_has(&diagnosis["notes"], "links Apple's framework");
    }
}

#[test]
fn a_module_s_loader_is_found_or_left_to_its_program() {
    let mac = mac();
    let link = format!("-DOLD -L{} -lOpenCL", tools::built("").display());
    let as_conda_s = format!("{link} -Wl,-rpath,@loader_path/../");
    let module = mac.mock("tests/c/mock_layer.c", "env/lib/pyopencl/_cl.so", &as_conda_s);
    assert_eq!(doctor(&mac, &module)["program"]["loader"], "clmux");

    let diagnosis = doctor(&mac, &mac.mock("tests/c/mock_layer.c", "bare.so", &link));
    assert_eq!(diagnosis["program"]["library"], "@rpath/libOpenCL.1.dylib");
    assert_eq!(diagnosis["healthy"], true);
}

#[test]
fn a_program_that_links_no_loader_is_told_what_dlopen_gives() {
    let mac = mac();
    let program = mac.copy(tools::compile(OPENS, &["-Wl,-rpath,@loader_path/env/lib"]), "opens");
    assert_eq!(mac.start(&program).arg("libOpenCL.dylib").succeeds().stdout, "clmux\n");
    let program = &doctor(&mac, &program)["program"];
    assert_eq!((&program["linked"], &program["loader"]), (&false.into(), &"clmux".into()));
}

#[test]
fn a_program_can_t_start_without_its_loader_unless_the_link_is_weak() {
    let mac = mac();
    let program = mac.client(OPENS, "app/bin/opens");
    assert_has(mac.start(&program).output().stderr, "Library not loaded");
    assert_has(&doctor(&mac, &program)["problems"], "can't start: @rpath/libOpenCL.1.dylib");

    let folder = format!("-L{}", tools::built("").display());
    let weak = tools::compile(OPENS, &[&folder, "-Wl,-weak-lOpenCL"]);
    assert_eq!(doctor(&mac, &weak)["program"]["error"], Value::Null);
}

#[test]
fn a_program_for_the_other_processor_is_read_and_said_to_be_so() {
    let mac = mac();
    let diagnosis = doctor(&mac, &tools::compile(OPENS, &[tools::ARM]));
    assert_has(&diagnosis["notes"], "built for Aarch64");
}

#[test]
fn a_file_that_can_t_be_read_is_trouble_and_no_diagnosis() {
    let mac = mac();
    let intel = pyopencl("x86_64");
    let cut = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    for (bytes, error) in [
        (cut(fs::read(&intel).unwrap()), "can't read"),
        (cut(universal(&[&intel])), "can't read"),
        (fs::read("/bin/true").unwrap(), "for another system"),
    ] {
        let output = mac.clmux("doctor").arg(mac.write("file", bytes)).output();
        assert_eq!((output.status.code(), output.stdout.as_str()), (Some(2), ""));
        assert_has(output.stderr, error);
    }
}
