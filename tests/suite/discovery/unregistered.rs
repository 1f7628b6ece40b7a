//! Drivers that are installed, but that no working `.icd` file in a usual place leads to.

use std::os::unix::process::CommandExt;

use super::{NONE, SYSTEM, linux};
use crate::support::{Run, Sandbox, build};

fn with_rocm() -> Sandbox {
    let sandbox = linux();
    sandbox.library("root/opt/rocm-6.2.0/lib/libamdocl64.so", "name=current");
    sandbox.link("rocm-6.2.0", "root/opt/rocm");
    sandbox
}

#[test]
fn rocm_is_found_only_once_it_is_registered() {
    let sandbox = with_rocm();
    assert_eq!(sandbox.platforms(), NONE);
    for name in ["libamdocl64.so", "/opt/rocm-0.1.0/lib/libamdocl64.so"] {
        sandbox.entry(format!("{SYSTEM}/amdocl64_60100_1.icd"), name);
        assert_eq!(sandbox.platforms(), "current");
        sandbox.assert_reported("amdocl64_60100_1", "opt/rocm/lib/libamdocl64.so: loaded");
    }
}

#[test]
fn a_stale_file_brings_no_second_rocm_beside_one_that_works() {
    let sandbox = with_rocm();
    sandbox.entry(format!("{SYSTEM}/amdocl64_1.icd"), "/opt/rocm-0.1.0/lib/libamdocl64.so");
    let chosen = sandbox.library("lib/libamdocl64.so", "name=chosen");
    for name in [chosen, "libamdocl64.so".into()] {
        sandbox.entry(format!("{SYSTEM}/amdocl64_2.icd"), name);
        assert_eq!(sandbox.platforms(), "chosen");
    }
}

#[test]
fn libmali_is_tried_only_on_a_board_with_its_device() {
    for name in ["libmali.so.1", "libmali.so"] {
        let sandbox = linux();
        sandbox.library(format!("lib/{name}"), "name=mali gpus=1");
        assert_eq!(sandbox.platforms(), NONE);
        sandbox.write("root/dev/mali0", "");
        assert_eq!(sandbox.platforms(), "mali");
        sandbox.entry(format!("{SYSTEM}/arm.icd"), name);
        assert_eq!(sandbox.platforms(), "mali");
        assert_eq!(sandbox.probe("platforms").env("CLMUX_DRIVERS", "!mali").lines(), [NONE]);
    }
}

/// Intel's CPU runtime as pip installs it.
fn install_intel(sandbox: &Sandbox) {
    sandbox.library("venv/lib/libintelocl.so", "name=intel");
    sandbox.entry(
        "venv/etc/OpenCL/vendors/intel-cpu.icd",
        "/opt/anaconda1anaconda2anaconda3/lib/libintelocl.so",
    );
}

#[test]
fn conda_s_placeholder_means_the_file_s_own_prefix() {
    let sandbox = Sandbox::new();
    install_intel(&sandbox);
    let run = sandbox.probe("platforms").env("OCL_ICD_VENDORS", "venv/etc/OpenCL/vendors");
    assert_eq!(run.lines(), ["intel"]);
}

const COUNT_PLATFORMS: &str = "
import ctypes
loader, count = ctypes.CDLL('libOpenCL.so.1'), ctypes.c_uint()
assert loader.clGetExtensionFunctionAddress(b'clmuxGetReport')
loader.clGetPlatformIDs(0, None, ctypes.byref(count))
print(count.value)
";

#[test]
fn a_virtual_environment_is_the_prefix_of_its_python() {
    let sandbox = linux();
    let (venv, system) = (sandbox.path("venv"), "/usr/bin/python3");
    Run::new(system).args(["-m", "venv", "--without-pip"]).arg(&venv).succeeds();
    install_intel(&sandbox);
    let script = sandbox.write("tool", format!("#!{}/bin/python{COUNT_PLATFORMS}", venv.display()));
    build::tool(std::process::Command::new("chmod").arg("+x").arg(&script));
    let count = |run: Run| sandbox.enter(run).arg(&script).succeeds().stdout;

    assert_eq!(count(Run::new(venv.join("bin/python"))), "1\n");
    assert_eq!(count(Run::new("env").arg("venv/bin/python3")), "1\n");
    assert_eq!(
        count(Run::new("python").env("PATH", format!("/gone:{}/bin", venv.display()))),
        "1\n"
    );
    assert_eq!(count(Run::new(&script)), "1\n");
    assert_eq!(count(Run::new(system).env("VIRTUAL_ENV", &venv)), "0\n");
    let mut retitled = Run::new(system).env("VIRTUAL_ENV", &venv);
    retitled.command.arg0("worker");
    assert_eq!(count(retitled), "1\n");

    // Only an absolute name shows that the program really runs in another user's environment.
    let give = |user: u32| {
        build::tool(build::as_root("chown").args(["-hR", &user.to_string()]).arg(&venv))
    };
    give(4000);
    let counts = [venv.join("bin/python"), "venv/bin/python".into()]
        .map(|python| count(Run::new("env").arg(python)));
    let by_path = count(Run::new("python").env("PATH", venv.join("bin")));
    let later =
        format!("import os; os.environ['PATH'] = '{}/bin'{COUNT_PLATFORMS}", venv.display());
    let by_later_path = count(Run::new("python3").env("PATH", "/usr/bin").args(["-c", &later]));
    give(clmux::os::effective_user());
    assert_eq!([counts, [by_path, by_later_path]], [["1\n", "0\n"]; 2]);
}
