//! `run`: programs land on our loader from any layout, and notice nothing else.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use crate::binding::{linked_to, unlinked};
use crate::machine::{Diagnosis, Machine, assert_has, ocl_icd, real_drivers};
use crate::support::{Run, build};

fn run(machine: &Machine) -> Run {
    let run = machine.clmux("run").unset("LD_LIBRARY_PATH");
    run.env("TMPDIR", machine.path(""))
}

/// Installs the command in `prefix`, and the library in its `folder`.
fn installed(prefix: &str, folder: &str) -> Machine {
    let mut machine = Machine::new();
    machine.command = machine.copy(&machine.command, format!("{prefix}/bin/clmux"));
    let library = machine.copy(build::loader(), format!("{prefix}/{folder}/libOpenCL.so.1.0.0"));
    let links = if folder == "lib" { "lib" } else { "lib/clmux" };
    machine.link(library, format!("{prefix}/{links}/libOpenCL.so"));
    machine
}

fn assert_every_binding_gets_ours(machine: &Machine) {
    let bundled = machine.copy(ocl_icd(), "bundle/libOpenCL.so.1");
    machine.link(&bundled, "bundle/libOpenCL.so");
    assert_eq!(run(machine).arg(linked_to(&bundled)).succeeds().stdout, "clmux\n");
    for name in ["libOpenCL.so", "libOpenCL.so.1"] {
        let opens =
            run(machine).arg(unlinked()).arg(name).env("LD_LIBRARY_PATH", machine.path("bundle"));
        assert_eq!(opens.succeeds().stdout, "clmux\n");
    }
}

#[test]
fn from_the_build_folder() {
    assert_every_binding_gets_ours(&Machine::new());
}

#[test]
fn from_an_installation_whatever_its_name_and_with_its_drivers() {
    for (prefix, folder) in [("p", "lib/x86_64-linux-gnu"), ("p", "lib"), ("a b:c;$LIB", "lib64")] {
        let machine = installed(prefix, folder);
        assert_every_binding_gets_ours(&machine);
        machine.install_as(format!("{prefix}/etc/OpenCL/vendors/own.icd"), "own", "");
        let probe = run(&machine).arg(build::client("tests/c/probe.c", &[])).arg("platforms");
        assert_eq!(probe.unset("OCL_ICD_VENDORS").env("CLMUX_DRIVERS", "own").lines(), ["own"]);
    }
}

#[test]
fn another_loader_is_not_taken_for_ours() {
    let mut machine = Machine::new();
    machine.command = machine.copy(&machine.command, "p/bin/clmux");
    machine.copy(ocl_icd(), "p/lib/libOpenCL.so");
    let output = run(&machine).arg("true").output();
    assert_eq!(output.status.code(), Some(125));
    assert_has(&output.stderr, &["libOpenCL.so is in none of", "p/lib/clmux"]);
}

#[test]
fn links_are_not_kept_where_others_can_change_them() {
    let machine = installed("p", "lib");
    // SAFETY: takes no argument.
    let folder = machine.path(format!("clmux-{}", unsafe { libc::geteuid() }));
    fs::create_dir(&folder).unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    let output = run(&machine).arg("true").output();
    assert_eq!(output.status.code(), Some(125));
    assert_has(&output.stderr, &["only you can change"]);
}

#[test]
fn under_umask_0_others_still_can_t_change_the_links() {
    let machine = installed("p", "lib");
    let script = format!("umask 0; {} run printenv LD_LIBRARY_PATH", machine.command.display());
    let shell = Run::new("sh").args(["-c", &script]).env("TMPDIR", machine.path(""));
    let printed = shell.succeeds().stdout;
    let links = Path::new(printed.trim());
    assert!(links.join("libOpenCL.so").exists());
    for folder in [links, links.parent().unwrap()] {
        assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o755);
    }
}

#[test]
fn a_temporary_folder_in_which_others_can_replace_the_links_is_refused() {
    let machine = installed("p", "lib");
    let open = machine.prepare("open/file").with_file_name("");
    for (mode, status) in [(0o777, 125), (0o1777, 0)] {
        fs::set_permissions(&open, Permissions::from_mode(mode)).unwrap();
        let output = run(&machine).env("TMPDIR", &open).arg("true").output();
        assert_eq!(output.status.code(), Some(status), "{}", output.stderr);
    }
}

#[test]
fn a_folder_to_which_others_can_add_libraries_is_not_put_on_the_search_path() {
    let mut machine = Machine::new();
    machine.command = machine.copy(&machine.command, "shared/clmux");
    machine.copy(build::loader(), "shared/libOpenCL.so");
    fs::set_permissions(machine.path("shared"), Permissions::from_mode(0o1777)).unwrap();
    let searched = run(&machine).args(["printenv", "LD_LIBRARY_PATH"]).succeeds().stdout;
    assert_has(&searched, &["/links-"]);
    assert_every_binding_gets_ours(&machine);
}

#[test]
fn a_program_built_with_address_sanitizer_starts() {
    let machine = Machine::new();
    let program = build::compile("tests/command/opens.c", &["-fsanitize=address"]);
    // The sanitizer needs more address space than `Run` allows, and needs it at fixed addresses.
    let mut fixed = Command::new("setarch");
    fixed.arg("-R").arg(&machine.command).arg("run").arg(program).arg("libOpenCL.so.1");
    fixed.env("OCL_ICD_VENDORS", machine.path("vendors")).env("ASAN_OPTIONS", "detect_leaks=0");
    assert_eq!(build::tool(&mut fixed), "clmux\n");
}

#[test]
fn ignored_and_blocked_signals_are_inherited() {
    let machine = Machine::new();
    let settings = |options: &[&str], through: &[&OsStr]| {
        let status = ["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"];
        Run::new("env").args(options).args(through).args(status).succeeds().stdout
    };
    let changed = ["--ignore-signal=PIPE,CHLD,HUP,SEGV", "--block-signal=USR1,PIPE"];
    assert_ne!(settings(&changed, &[]), settings(&[], &[]));
    for options in [&changed[..], &[]] {
        let through = [machine.command.as_os_str(), "run".as_ref()];
        assert_eq!(settings(options, &through), settings(options, &[]));
    }
}

#[test]
fn arguments_signals_and_the_status_pass_through() {
    let machine = Machine::new();
    let arguments = run(&machine).args(["printf", "[%s]", "--help", "--", "", "a b", "--json"]);
    let printed = arguments.arg(OsStr::from_bytes(b"\xff")).succeeds().stdout;
    assert_eq!(printed, "[--help][--][][a b][--json][\u{fffd}]");
    assert_eq!(run(&machine).args(["echo", "-h"]).succeeds().stdout, "-h\n");
    assert_eq!(run(&machine).args(["printf", "--", "%s", "--"]).succeeds().stdout, "--");

    let status = |script| run(&machine).args(["sh", "-c", script]).output().status;
    assert_eq!(status("exit 42").code(), Some(42));
    assert_eq!(status("kill -TERM $$").signal(), Some(libc::SIGTERM));
    assert_eq!(status("kill -PIPE $$").signal(), Some(libc::SIGPIPE));
    let parent = run(&machine).args(["sh", "-c", "echo $PPID"]).succeeds().stdout;
    assert_eq!(parent.trim(), std::process::id().to_string());

    assert_eq!(run(&machine).arg("nowhere").output().status.code(), Some(127));
    assert_eq!(run(&machine).arg(machine.write("text", "")).output().status.code(), Some(126));
}

#[test]
fn the_linker_s_variables_keep_what_they_had_and_do_not_grow() {
    let machine = Machine::new();
    let (ours, other) = (build::loader().canonicalize().unwrap(), ocl_icd());
    let twice = run(&machine).arg(&machine.command).args([
        "run",
        "printenv",
        "LD_PRELOAD",
        "LD_LIBRARY_PATH",
    ]);
    let twice = twice
        .env("LD_PRELOAD", format!("libm.so.6 {}", other.display()))
        .env("LD_LIBRARY_PATH", "/a b");
    let (folder, ours, other) = (ours.parent().unwrap().display(), ours.display(), other.display());
    assert_eq!(twice.succeeds().stdout, format!("libm.so.6:{ours}:{other}\n{folder}:/a b\n"));
}

/// pyopencl's own loader is ocl-icd, which prints no trace.
fn assert_pyopencl_lands_on_ours(python: &Path, packages: &Path, vendors: &str) {
    let machine = Machine::new();
    let script = Path::new(build::ROOT).join("tests/command/on_pyopencl.py");
    let run = machine.clmux_on(vendors, "run").unset("LD_LIBRARY_PATH").arg(python).arg(script);
    let output = run.env("PYTHONPATH", packages).env("CLMUX_TRACE", "calls").succeeds();
    assert_eq!(output.stdout, "Portable Computing Language 42\n");
    assert_has(&output.stderr, &["clGetPlatformIDs(", "clEnqueueNDRangeKernel("]);

    let files = fs::read_dir(packages.join("pyopencl")).unwrap().map(|entry| entry.unwrap().path());
    let module = files.into_iter().find(|file| file.extension() == Some("so".as_ref())).unwrap();
    machine.install("a", "");
    let program = &Diagnosis::of(machine.clmux("doctor").arg(module)).0["program"];
    assert_eq!((&program["loader"], &program["linked"]), (&"ocl-icd".into(), &true.into()));
}

#[test]
fn pyopencl_s_wheel() {
    let python = build::provide(&["pocl7"]).join("bin/python");
    let packages = Path::new(build::SCRATCH).join("pyopencl-wheel");
    if !packages.join("pyopencl").exists() {
        let mut pip = Command::new(&python);
        pip.args(["-m", "pip", "install", "--only-binary=:all:", "pyopencl==2026.1.5", "--target"]);
        build::tool(pip.arg(&packages));
    }
    assert_pyopencl_lands_on_ours(&python, &packages, real_drivers());
}

#[test]
fn conda_s_pyopencl_with_its_own_drivers() {
    let prefix = build::provide(&["pocl7"]);
    assert_pyopencl_lands_on_ours(
        &prefix.join("bin/python"),
        &prefix.join("lib/python3.12/site-packages"),
        "",
    );
}
