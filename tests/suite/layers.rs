//! Layers, as `cl_loader_layers` 1.0.1 has them.

use crate::support::{Run, Sandbox, build};

const BOTH: &str = "-DOLD -DNEW";

/// A driver with id 3, and `OPENCL_LAYERS` naming layers `l0`, `l1`... with these options.
fn under(layers: &[&str], run: impl Fn(&Sandbox) -> Run) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=3");
    let paths = layers
        .iter()
        .enumerate()
        .map(|(index, options)| sandbox.layer(&format!("l{index}"), options));
    run(&sandbox).env("OPENCL_LAYERS", std::env::join_paths(paths).unwrap()).lines()
}

fn expect(layers: &[&str], expected: &[&str]) {
    assert_eq!(under(layers, |sandbox| sandbox.probe("call:clFinish:0")), expected);
}

fn with(options: &str) -> String {
    format!("{BOTH} {options}")
}

const THROUGH_L0: &[&str] = &["l0: clFinish", "3"];
const THROUGH_L1: &[&str] = &["l1: clFinish", "3"];

cases! {
    first_generation: expect(&["-DOLD"], THROUGH_L0);
    second_generation: expect(&["-DNEW"], THROUGH_L0);
    the_last_is_nearest_the_program: expect(&[BOTH, BOTH, BOTH], &["l2: clFinish", "l1: clFinish", "l0: clFinish", "3"]);
    short_table: expect(&[&with("length=48")], THROUGH_L0);
    table_without_the_function: expect(&[BOTH, &with("length=47")], THROUGH_L0);
    empty_table: expect(&[BOTH, &with("length=0")], THROUGH_L0);
    long_table: expect(&[&with("length=400")], THROUGH_L0);
    table_copied_from_beneath: expect(&[&with("copies")], THROUGH_L0);
    slot_bound_to_the_loader: expect(&[&with("bound")], THROUGH_L0);
    failing_layer: expect(&[&with("fault=init"), BOTH], THROUGH_L1);
    unknown_api_version: expect(&[&with("fault=version"), BOTH], THROUGH_L1);
    null_table: expect(&[&with("fault=null_table"), BOTH], THROUGH_L1);
    library_that_is_no_layer: expect(&["", BOTH], THROUGH_L1);
    calls_the_loader_while_starting: expect(&[&with("calls")], &["l0: sees 1", "l0: clFinish", "3"]);
    finished_outermost_first: assert_eq!(
        under(&["-DNEW leaves", "-DNEW leaves"], |sandbox| sandbox.probe("platforms")),
        ["a", "l1: clDeinitLayer", "l0: clFinish", "l0: clDeinitLayer"],
    );
    older_layers_end_first_by_their_own_exit_handlers: assert_eq!(
        under(&["-DNEW leaves", "-DOLD leaves", "-DNEW leaves"], |sandbox| sandbox.probe("platforms")),
        ["a", "l1: atexit", "l0: clFinish", "l2: clDeinitLayer", "l1: clFinish", "l0: clFinish", "l0: clDeinitLayer"],
    );
    newer_generation_is_preferred: assert_eq!(
        under(&[&with("chatty leaves")], |sandbox| sandbox.probe("platforms")),
        ["l0: clInitLayerWithProperties", "a", "l0: clDeinitLayer"],
    );
    legacy_termination: assert_eq!(
        under(&[&with("chatty leaves")], |sandbox| sandbox.probe("platforms").env("OCL_ICD_FORCE_LEGACY_TERMINATION", "True")),
        ["l0: clInitLayer", "a", "l0: atexit"],
    );
    layers_see_the_program_s_exit_handlers: assert_eq!(
        under(&["-DNEW leaves"], |sandbox| sandbox.process("atexit")),
        ["l0: clFinish", "atexit: 1", "l0: clDeinitLayer"],
    );
    later_calls_skip_finished_layers: assert_eq!(
        under(&["-DNEW leaves", "-DOLD", "-DNEW"], |sandbox| {
            sandbox.process("destructor").arg(build::shared("tests/c/constructor.c", &[]))
        }),
        ["l0: clDeinitLayer", "l1: clFinish", "destructor: 1"],
    );
}

#[test]
fn repeated_missing_and_empty_items() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=3");
    let layer = sandbox.layer("l0", BOTH);
    let list = format!(
        "::{0}:libgone.so::{0}:{1}:",
        layer.display(),
        sandbox.link(&layer, "link.so").display()
    );
    assert_eq!(sandbox.probe("call:clFinish:0").env("OPENCL_LAYERS", list).lines(), THROUGH_L0);
}

#[test]
fn files_load_in_name_order_before_the_variable() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=3");
    for name in ["20", "10", "30"] {
        sandbox.entry(format!("lay/{name}.lay"), sandbox.layer(name, BOTH));
    }
    let run = sandbox.probe("call:clFinish:0").env("OPENCL_LAYER_PATH", sandbox.path("lay"));
    let lines = run.env("OPENCL_LAYERS", sandbox.layer("named", BOTH)).lines();
    assert_eq!(lines, ["named: clFinish", "30: clFinish", "20: clFinish", "10: clFinish", "3"]);
}

#[test]
fn files_are_read_as_icd_files_are() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=3");
    sandbox.layer("l0", BOTH);
    sandbox.write("layers/A.LAY", "\u{FEFF}# a layer\r\n libl0.so \r\n");
    sandbox.write("layers/empty.lay", "");
    build::tool(std::process::Command::new("mkfifo").arg(sandbox.path("layers/fifo.lay")));
    assert_eq!(
        sandbox.probe("call:clFinish:0").env("OPENCL_LAYER_PATH", sandbox.path("layers")).lines(),
        THROUGH_L0
    );
}
