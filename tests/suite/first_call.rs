//! The first call works in whatever state the process is, and leaves it as it was.

use std::process::Command;

use crate::support::{Run, Sandbox, build};

/// Two drivers, the first with these options.
fn drivers(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.driver("a", &format!("id=1 {options}"));
    sandbox.driver("b", "id=2 kind=icd2");
    sandbox
}

fn at(sandbox: &Sandbox, moment: &str, flags: &[&str]) -> Run {
    let program = build::compile("tests/c/first_call.c", flags);
    sandbox.enter(Run::new(program)).arg(moment).arg(sandbox.path("lib/libOpenCL.so.1"))
}

/// With no layer, and under one whose table is too short for it to print.
fn expect(moment: &str, options: &str, expected: &[&str]) {
    let sandbox = drivers(options);
    assert_eq!(at(&sandbox, moment, &["-rdynamic"]).lines(), expected);
    let layered = at(&sandbox, moment, &["-rdynamic"]).env("CLMUX_DEVICES", "cpu");
    let layer = sandbox.layer("quiet", "-DOLD -DNEW length=40 copies");
    assert_eq!(layered.env("OPENCL_LAYERS", layer).lines(), expected);
}

const IN_LISTING: &str = "when=list meets";
const IN_SORTING: &str = "when=devices meets";

cases! {
    on_the_smallest_stack: expect("small_stack", "", &["thread: 2", "2"]);
    with_one_free_descriptor: expect("one_descriptor", "", &["2"]);
    a_table_s_end_is_found_with_no_free_descriptor: for end in ["data", "junk"] {
        expect("no_descriptor_later", &format!("length=149 end={end}"), &["newest: -59", "2"]);
    };
    with_standard_output_closed: expect("no_output", "", &["still closed: 1", "2"]);
    under_a_filter_that_forbids_pipes: expect("no_pipes", "", &["2"]);
    a_fork_while_a_driver_is_listed: expect("fork", IN_LISTING, &["child: 2", "thread: 2", "2"]);
    a_fork_while_platforms_are_sorted: expect("fork", IN_SORTING, &["child: 2", "thread: 2", "2"]);
    a_cancellation_while_a_driver_is_listed: expect("cancel", IN_LISTING, &["thread: -1", "2"]);
    a_cancellation_while_platforms_are_sorted: expect("cancel", IN_SORTING, &["thread: -1", "2"]);
    a_pending_cancellation_waits_for_the_program: expect("cancel_pending", "", &["thread: 2, then -1", "2"]);
}

/// No loader can open a file then, so the drivers are ones that the process already has.
#[test]
fn with_no_free_descriptor() {
    let sandbox = Sandbox::new();
    let drivers = [("a", "generated=mapped"), ("b", "fault=wild_table"), ("c", "kind=icd2")]
        .map(|(name, options)| sandbox.driver(name, &format!("{options} -Wl,-Bsymbolic")));
    let list = std::env::join_paths(drivers).unwrap();
    let run = at(&sandbox, "no_descriptor", &["-rdynamic"]).env("LD_PRELOAD", &list);
    assert_eq!(run.env("OCL_ICD_FILENAMES", &list).lines(), ["2"]);
}

#[test]
fn in_a_static_program() {
    let sandbox = drivers("version=1.1");
    for flags in [["-static"], ["-static-pie"]] {
        assert_eq!(at(&sandbox, "plain", &flags).lines(), ["2"]);
    }
}

#[test]
fn an_exception_out_of_a_driver_lets_any_thread_start_again() {
    let flags = ["-rdynamic", &format!("{}/tests/c/catching.cpp", build::ROOT), "-lstdc++"];
    for when in [IN_LISTING, IN_SORTING] {
        let sandbox = drivers(when);
        assert_eq!(at(&sandbox, "exception", &flags).lines(), ["caught: 1", "2"]);
        let other_thread = at(&sandbox, "exception", &flags).arg("thread");
        assert_eq!(other_thread.lines(), ["caught: 1", "thread: 2", "2"]);
    }
}

/// The layer is built with the sanitizer too, so its own variables are watched.
#[test]
fn thread_sanitizer_sees_no_race() {
    let sandbox = drivers("");
    let layer = sandbox.layer("watched", "-DNEW -fsanitize=thread");
    let shared = &["-rdynamic", "-fsanitize=thread"][..];
    // Linked into the program, the sanitizer exports nothing but the functions that it replaces.
    let built_in = &["-fsanitize=thread", "-static-libtsan"][..];
    for (flags, layers) in [(shared, "".into()), (shared, layer), (built_in, "".into())] {
        let program = build::compile("tests/c/first_call.c", flags);
        // This sanitizer needs fixed addresses on newer kernels, and maps terabytes.
        let run = sandbox.enter(Run::new("setarch").uncapped().arg("-R").arg(program));
        let run = run.arg("threads").arg(sandbox.path("lib/libOpenCL.so.1"));
        assert!(run.env("OPENCL_LAYERS", layers).lines().contains(&"threads: 6".into()));
    }
}

#[test]
fn the_report_is_right_where_the_c_library_speaks_another_language() {
    build::provide(&["packages", "gettext"]);
    let sandbox = drivers("");
    sandbox.entry("vendors/gone.icd", "libgone.so");
    let catalogue = "msgid \"cannot open shared object file\"\nmsgstr \"geht nicht auf\"\n";
    let mut compile = Command::new("msgfmt");
    compile.arg(sandbox.write("libc.po", catalogue));
    build::tool(compile.arg("-o").arg(sandbox.prepare("locale/de/LC_MESSAGES/libc.mo")));
    // Every system has this locale, which here takes the place of a German one.
    sandbox.link("/usr/lib/locale/C.utf8", "locale/de_DE.UTF-8");

    let run = at(&sandbox, "locale", &["-rdynamic"]).arg(sandbox.path("locale"));
    let run = run.env("LOCPATH", sandbox.path("locale")).env("LC_ALL", "de_DE.UTF-8");
    let text = run.lines().join("\n");
    for expected in
        ["libgone.so: skipped: the library was not found", "left over: nothing", "geht nicht auf"]
    {
        assert!(text.contains(expected), "no {expected:?} in:\n{text}");
    }
}

/// The suite's own run under valgrind can't show this, since it lets broken drivers be tested.
#[test]
fn valgrind_says_nothing_about_integer_handles() {
    build::provide(&["packages", "valgrind"]);
    let sandbox = drivers("");
    sandbox.driver("direct", &format!("id=3 gpus=1 {}", crate::dispatch::DIRECT));
    let run = Run::new("valgrind").heavy().args(["--quiet", "--error-exitcode=9"]);
    let run = sandbox.enter(run).arg(build::client("tests/c/probe.c", &[]));
    assert_eq!(
        run.args(["devices:0:4", "call:clFinish:0", "call:clFinish:1"]).lines(),
        ["direct-gpu0", "3", "1"]
    );
}

#[test]
fn layers_end_after_a_program_s_destructors_where_it_has_linked_the_static_library() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=3");
    let program = build::compile("tests/c/destructor.c", &[build::release().join("libOpenCL.a")]);
    let run =
        sandbox.enter(Run::new(program)).env("OPENCL_LAYERS", sandbox.layer("l0", "-DNEW leaves"));
    assert_eq!(run.lines(), ["l0: clFinish", "destructor: 3", "l0: clDeinitLayer"]);
}
