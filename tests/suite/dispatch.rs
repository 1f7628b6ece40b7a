//! Every export reaches the right slot of the right driver, on every route.

use crate::support::Sandbox;
use crate::support::functions::routed;

pub const DIRECT: &str = "kind=direct -DEXPORTS=31 -Wl,-Bsymbolic";

/// Drivers `d0`, `d1`... with these options, and with ids from 7.
pub fn with_drivers(drivers: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (index, options) in drivers.iter().enumerate() {
        sandbox.driver(&format!("d{index}"), &format!("id={} {options}", index + 7));
    }
    sandbox
}

/// Checks every routed export on each driver.
fn verify(drivers: &[&str]) {
    let sandbox = with_drivers(drivers);
    let steps: Vec<_> = (0..drivers.len()).map(|index| format!("verify:{index}")).collect();
    let missing = |options: &&str| usize::from(options.contains("empty="));
    let expected: Vec<_> =
        drivers.iter().map(|options| format!("{} intact", 128 - missing(options))).collect();
    assert_eq!(sandbox.probe(&steps.join(" ")).lines(), expected);
    // A layer's table leads to the same places.
    let layered = sandbox
        .probe(&steps.join(" "))
        .env("OPENCL_LAYERS", sandbox.layer("pass", "-DNEW length=40 copies"));
    assert_eq!(layered.lines(), expected);
}

#[test]
fn all_but_six_exports_route_on_a_handle() {
    assert_eq!(routed().count(), 134 - 6);
}

cases! {
    icd1: verify(&[""]);
    two_icd1: verify(&["", "version=1.2"]);
    icd1_with_a_second_table: verify(&["tables=2", "empty=clFlush"]);
    icd2: verify(&["kind=icd2"]);
    two_icd2: verify(&["kind=icd2", "kind=icd2 empty=clFlush"]);
    both_kinds: verify(&["", "kind=icd2"]);
    both_kinds_with_gaps: verify(&["empty=clFlush", "kind=icd2", ""]);
    icd2_behind_a_vendor_s_loader: verify(&["kind=icd2 adopted -DEXPORTS=31 -Wl,-Bsymbolic", DIRECT]);
    icd2_with_a_function_only_in_its_table: verify(&["kind=icd2 old_loaders unnamed=clGetKernelSubGroupInfoKHR"]);
    direct: verify(&[DIRECT]);
    direct_beside_icd1: verify(&[DIRECT, ""]);
    icd2_with_a_second_table: verify(&["kind=icd2 tables=2", "kind=icd2 tables=2heap"]);
    direct_beside_heap_tables: verify(&[DIRECT, "tables=2heap", "tables=2heap generated=mapped"]);
    direct_with_odd_objects: for object in ["integer", "wide", "counter"] {
        verify(&[&format!("{DIRECT} object={object}")]);
    };
    direct_with_integer_objects_beside_an_icd: verify(&[&format!("{DIRECT} object=integer"), ""]);
    odd_objects_after_an_icd_s_objects: for object in ["integer", "wide", "counter"] {
        verify(&["", &format!("{DIRECT} object={object}")]);
    };
    direct_beside_all_kinds: verify(&["tables=2", "kind=icd2", DIRECT, "tables=heap empty=clFlush"]);
}

fn expect(drivers: &[&str], steps: &str, expected: &[&str]) {
    assert_eq!(with_drivers(drivers).probe(steps).lines(), expected);
}

cases! {
    a_patched_slot_is_followed: expect(&[""], "call:clFinish:0 patch:0", &["7", "99"]);
    a_slot_that_is_filled_late_is_followed: expect(&["empty=clFinish"], "call:clFinish:0 patch:0", &["-59", "99"]);
    an_object_with_no_table_is_invalid: expect(&[""], "tableless call:clFinish:0 tableless", &["-36", "7", "-36"]);
    an_extension_with_an_empty_slot_is_looked_up: for kind in ["", "kind=icd2", "version=1.1 empty=clGetGLObjectInfo,clGetExtensionFunctionAddressForPlatform"] {
        expect(&[&format!("{kind} extension=clGetGLObjectInfo empty=clGetGLObjectInfo")], "repeat:clGetGLObjectInfo:0", &["7"]);
    };
    a_number_that_is_also_an_address_opens_no_gate: for object in ["integer", "wide"] {
        expect(&[&format!("{DIRECT} object={object}")], "platforms stray call:clFinish:0", &["d0", "7", "7"]);
    };
    icd2_whose_entry_is_hidden_is_still_asked_by_name: expect(
        &["kind=icd2 fault=hidden_entry platforms=2 differs -DEXPORTS=31 -Wl,-Bsymbolic"],
        "call:clFlush:0 call:clFlush:1",
        &["7", "8"],
    );
    a_lone_platform_gets_the_program_s_own_properties: expect(&["no_properties"], "from_type:none from_type:0", &["7", "-30"]);
    only_a_direct_driver_s_opencl_functions_are_looked_up: expect(
        &[DIRECT, "-DEXPORTS=31"],
        "found:clExportedAPPLE:0 found:advice:0 found:clExportedAPPLE:1",
        &["driver's", "NULL", "NULL"],
    );
    a_heap_table_s_place_may_go_to_the_direct_driver: expect(&["", DIRECT], "recycle:0", &["7 8"]);
    a_direct_driver_may_allocate_some_devices_and_number_others: expect(&[DIRECT], "divide:0:heap divide:0:-2", &["7", "7"]);
    a_driver_with_the_name_s_suffix_is_asked_first:
        expect(&[&format!("{DIRECT} extension=clOwnMOCK"), "extension=clOwnMOCK"], "extension:clOwnMOCK", &["8"]);
    a_third_busy_driver_takes_over_safely: expect(
        &["", "kind=icd2", "empty=clFlush", ""],
        "repeat:clFlush:0 repeat:clFlush:1 repeat:clFlush:2 repeat:clFlush:3 repeat:clFlush:1 repeat:clFlush:0",
        &["7", "8", "-59", "10", "8", "7"],
    );
    icd2_platforms_that_share_a_table_keep_their_own_functions: expect(
        &["kind=icd2 platforms=2 differs"],
        "repeat:clFlush:0 repeat:clFlush:1 call:clFlush:0 data:0:null call:clFlush:0",
        &["7", "8", "7", "null", "7"],
    );
    icd2_objects_may_use_another_platform_s_table:
        expect(&["kind=icd2 platforms=2 differs own_tables"], "call:clFlush:0 call:clFlush:1", &["7", "8"]);
    icd2_objects_with_no_data_follow_their_platform_s_table: expect(
        &["kind=icd2 old_loaders platforms=2 differs own_tables=used"],
        "data:0:null data:1:null call:clFlush:0 call:clFlush:1",
        &["null", "null", "7", "8"],
    );
    icd2_s_second_table_needs_no_dispatch_data: expect(&["kind=icd2 tables=2"], "data:0:null call:clFlush:0", &["null", "7"]);
    icd2_needs_no_dispatch_data: for how in ["null", "freed", "unmapped"] {
        expect(&["kind=icd2", ""], &format!("call:clFlush:0 data:0:{how} call:clFlush:0 verify:0"), &["7", how, "7", "128 intact"]);
    };
}

#[test]
fn icd2_drivers_that_share_a_table_keep_their_own_functions() {
    let sandbox = Sandbox::new();
    let first = sandbox.driver("a", "id=1 kind=icd2");
    sandbox.driver("b", &format!("id=2 kind=icd2 table_of={}", first.display()));
    assert_eq!(
        sandbox.probe("repeat:clFlush:0 repeat:clFlush:1 platforms").lines(),
        ["1", "2", "a b"]
    );
}

fn null_handles(drivers: &[&str]) {
    let sandbox = with_drivers(drivers);
    // With a driver, the NULL platform is the default one.
    let rows = routed().filter(|row| row.routing != "Platform" || drivers.is_empty());
    let expected = rows.map(|row| {
        let status = match row.routing {
            _ if ["clSVMAlloc", "clSVMFree"].contains(&row.name) => 0,
            "Platform" => -32,
            "Device" => -33,
            "Context" => -34,
            "Queue" => -36,
            "Mem" => -38,
            "Sampler" => -41,
            "Program" => -44,
            "Kernel" => -48,
            _ => -58,
        };
        format!("{} {status}", row.name)
    });
    assert_eq!(sandbox.probe("each:null").lines(), expected.collect::<Vec<_>>());
}

cases! {
    null_handles_with_no_driver: null_handles(&[]);
    null_handles_on_icd1: null_handles(&[""]);
    null_handles_on_icd2: null_handles(&["kind=icd2"]);
    null_handles_on_both_kinds: null_handles(&["", "kind=icd2"]);
    null_handles_on_direct: null_handles(&[DIRECT]);
    null_handles_beside_direct: null_handles(&["", DIRECT]);
}
