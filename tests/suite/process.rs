//! Threads, constructors, fork, exit, unloading and privilege.

use crate::clients::RIGHT;
use crate::support::{Run, Sandbox, build};

/// Two drivers, the first with these options. Gives the sandbox, and the run for that moment.
fn at(moment: &str, options: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox.driver("a", &format!("id=1 {options}"));
    sandbox.driver("b", "id=2");
    let run = sandbox.process(moment).arg(build::shared("tests/c/constructor.c", &[]));
    (sandbox, run)
}

fn expect(moment: &str, options: &str, expected: &[&str]) {
    let (_sandbox, run) = at(moment, options);
    assert_eq!(run.lines(), expected);
}

/// The layer's table is too short to hold clFinish, so it prints nothing.
fn expect_under_a_layer(moment: &str, options: &str, expected: &[&str]) {
    let (sandbox, run) = at(moment, options);
    assert_eq!(
        run.env("OPENCL_LAYERS", sandbox.layer("quiet", "-DOLD -DNEW length=40 copies")).lines(),
        expected
    );
}

const BOTH: &[&str] = &["constructor: 2", "thread: 2"];
const IN_LISTING: &str = "when=list meets";

/// A driver's references are bound only to a loader that is in the global scope.
fn race_when_bound(options: &str) {
    let (_sandbox, run) = at("thread_first", &format!("{IN_LISTING} bound {options}"));
    assert_eq!(run.env("LD_PRELOAD", "libOpenCL.so.1").lines(), BOTH);
}

cases! {
    threads_race: expect("race", IN_LISTING, &["total: 128"]);
    endless_tables_take_bounded_memory: expect("endless_tables", "", &["total: 20000, growth: 0 KiB"]);
    threads_race_on_icd2: expect("race", "when=list meets kind=icd2", &["total: 128"]);
    threads_race_under_a_layer: expect_under_a_layer("race", "when=devices meets", &["total: 128"]);
    constructor_calls_while_a_thread_opens: expect("constructor_first", "", BOTH);
    constructor_calls_while_a_thread_lists: expect("thread_first", IN_LISTING, BOTH);
    constructor_calls_while_a_thread_sorts: expect("thread_first", "when=devices meets", BOTH);
    constructor_race_under_a_layer:
        expect_under_a_layer("thread_first", "when=devices meets version=1.1 length=93 end=middle", BOTH);
    constructor_race_with_bound_slots: race_when_bound("-DEXPORTS=31");
    constructor_race_with_an_export_in_an_icd2_table: race_when_bound("kind=icd2");
    call_from_atexit: expect("atexit", "", &["atexit: 2"]);
    first_call_from_atexit: expect("first_at_exit", "", &["atexit: 2"]);
    first_call_from_atexit_under_a_layer: expect_under_a_layer("first_at_exit", "", &["atexit: 2"]);
    call_from_a_late_destructor: expect("destructor", "", &["destructor: 2"]);
    call_from_a_late_destructor_on_icd2: expect("destructor", "kind=icd2", &["destructor: 2"]);
    call_from_a_late_destructor_under_a_layer: expect_under_a_layer("destructor", "", &["destructor: 2"]);
    thread_runs_through_exit: expect("running_thread", "", &[]);
    thread_runs_through_exit_on_icd2: expect("running_thread", "kind=icd2", &[]);
    thread_runs_through_exit_under_a_layer: expect_under_a_layer("running_thread", "", &[]);
    opening_and_closing_grows_nothing: expect("cycles", "", &["total: 400, growth: 0"]);
}

/// With one driver, the constructor's thread may get to publish while the other still lists.
#[test]
fn constructor_race_on_a_lone_driver() {
    let (sandbox, run) = at("thread_first", IN_LISTING);
    std::fs::remove_file(sandbox.path("vendors/b.icd")).unwrap();
    assert_eq!(run.lines(), ["constructor: 1", "thread: 1"]);
}

/// How often the driver says this while 64 threads run into it.
fn said_in_a_race(when: &str) -> usize {
    let (_sandbox, run) = at("race", &format!("chatty meets when={when}"));
    run.lines().iter().filter(|line| **line == format!("a: {when}")).count()
}

cases! {
    racing_threads_list_a_driver_once: assert_eq!(said_in_a_race("list"), 1);
    racing_threads_count_each_type_of_device_once: assert_eq!(said_in_a_race("devices"), 3);
}

#[test]
fn a_second_loader_shares_an_icd2_driver() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=1 kind=icd2");
    sandbox.driver("b", "id=2");
    let other = build::provide(&["pocl7"]).join("lib/libOpenCL.so.1");
    assert_eq!(
        sandbox.process("two_loaders").arg(other).lines(),
        ["first: 2", "second: 2", "first again: 2"]
    );
}

/// The older loader's table, which the driver now points at, ends before OpenCL 3.1.
#[test]
fn an_older_loader_leaves_a_lone_icd2_driver_its_newest_function() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=7 kind=icd2");
    let older = build::provide(&["pocl7"]).join("lib/libOpenCL.so.1");
    assert_eq!(
        sandbox.process("older_loader").arg(older).lines(),
        ["older: 1", "newest: 7", "newest: 7"]
    );
}

#[test]
fn a_child_forked_after_listing_runs_kernels_on_pocl() {
    let sandbox = Sandbox::new();
    sandbox.entry("vendors/pocl.icd", "libpocl.so.2");
    sandbox.entry("vendors/mesa.icd", "libMesaOpenCL.so.1");
    let lines = sandbox.program(build::client("tests/c/fork.c", &[])).lines();
    assert_eq!(lines.last().unwrap(), RIGHT);
}

/// A mock is offered in one way, which must work until the program is made setuid.
fn setuid_ignores(offer: impl Fn(&Sandbox, Run) -> Run) {
    let sandbox = Sandbox::new();
    let program =
        sandbox.copy(build::compile("tests/c/process.c", &["-rdynamic"]), "app/bin/program");
    let loader = sandbox.copy(build::loader(), "loader/lib/libOpenCL.so.1");
    let run = || offer(&sandbox, Run::new(&program).heavy().arg("setuid").arg(&loader)).lines();
    assert!(
        run().contains(&"planted".into()) || std::env::var_os("CLMUX_TEST_LOADER_NAME").is_some()
    );

    build::tool(build::as_root("chown").arg("nobody").arg(&program));
    build::tool(build::as_root("chmod").arg("4755").arg(&program));
    let lines = run();
    assert_eq!(lines[0], "privileged: 1");
    assert!(!lines.iter().any(|line| line.contains("planted")), "{lines:?}");
}

cases! {
    setuid_ignores_vendors: setuid_ignores(|sandbox, run| {
        sandbox.driver("planted", "");
        run.env("OCL_ICD_VENDORS", sandbox.path("vendors"))
    });
    setuid_ignores_filenames_and_layers: setuid_ignores(|sandbox, run| {
        let layer = sandbox.layer("planted", "-DOLD -DNEW chatty");
        run.env("OCL_ICD_FILENAMES", sandbox.driver("planted", "")).env("OPENCL_LAYERS", layer)
    });
    setuid_ignores_the_home_folder: setuid_ignores(|sandbox, run| {
        sandbox.driver_in("wheel/.libs/a.icd", "planted", "");
        sandbox.driver_in("home/.config/OpenCL/vendors/a.icd", "planted", "");
        run.env("HOME", sandbox.path("home")).env("PYOPENCL_HOME", sandbox.path("wheel"))
    });
    setuid_ignores_the_program_s_prefix: setuid_ignores(|sandbox, run| {
        sandbox.driver_in("app/etc/OpenCL/vendors/a.icd", "planted", "");
        run
    });
}

#[test]
fn a_foreign_handle_works_after_a_fork_that_left_the_linker_s_list_locked() {
    let sandbox = Sandbox::new();
    let run = sandbox.process("foreign_handle_after_fork");
    assert_eq!(run.arg(sandbox.library("libforeign.so", "id=4")).lines(), ["child: 4"]);
}
