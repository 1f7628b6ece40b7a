//! Which slots of a driver's table are called, and which are refused.

use super::{assert_works, beside_good, index_of};
use crate::support::functions::{routed, slot};
use crate::support::{Run, Sandbox, build};

/// Calls every function on `odd`: those that `is_there` must work, and the rest must refuse.
fn has_only(options: &str, is_there: impl Fn(usize) -> bool) {
    let sandbox = beside_good(options);
    let lines = sandbox.probe(&format!("each:{}", index_of(&sandbox, "odd"))).lines();
    assert_eq!(lines.len(), routed().count());
    // Loaders older than OpenCL 3.1 aren't marked down for that here.
    for (row, line) in routed().zip(lines).filter(|(_, line)| !line.contains("is not exported")) {
        let status = match row.name {
            _ if is_there(slot(row.name)) => 5,
            "clSVMAlloc" | "clSVMFree" => 0,
            _ => -59,
        };
        assert_eq!(line, format!("{} {status}", row.name));
    }
    assert_works(&sandbox, "good", "9");
}

fn lacks(options: &str, names: &[&str]) {
    has_only(&format!("{options} empty={}", names.join(",")), |index| {
        names.iter().all(|name| slot(name) != index)
    });
}

fn last_slot_is_called(options: &str) {
    let sandbox = beside_good(&format!("length=149 {options}"));
    let step = format!("call:clGetKernelSuggestedLocalWorkSize:{}", index_of(&sandbox, "odd"));
    assert_eq!(sandbox.probe(&step).lines(), ["5"]);
}

fn ends(version: &str, length: usize, end: &str) {
    has_only(&format!("version={version} length={length} end={end}"), |index| index < length);
}

cases! {
    empty_core_slots: lacks("", &["clFlush", "clCreateBuffer", "clSVMAlloc", "clSVMFree", "clEnqueueMapBuffer"]);
    empty_extension_slots: lacks("", &["clCreateFromGLBuffer", "clRetainDeviceEXT"]);
    empty_slots_of_calls_that_route_on_a_list: lacks("", &["clCreateContext", "clWaitForEvents"]);
    empty_slots_in_a_second_table: lacks("tables=2", &["clFlush"]);
    empty_slot_of_the_reported_version: lacks("version=3.1", &["clGetKernelSuggestedLocalWorkSize"]);
    icd2_lacks_functions: lacks("kind=icd2", &["clFlush", "clCreateBuffer"]);
    slots_past_the_reported_version: lacks("version=1.1", &["clCreatePipe"]);
    table_ends_at_an_unmapped_page: ends("1.2", 109, "unmapped");
    table_ends_at_a_protected_page: ends("1.1", 93, "protected");
    table_ends_in_junk: ends("1.2", 123, "junk");
    table_ends_in_a_pointer_to_data: ends("1.2", 123, "data");
    table_ends_in_a_pointer_to_a_string: ends("2.0", 137, "rodata");
    table_ends_in_a_pointer_into_a_function: ends("1.0", 81, "middle");
    table_of_3_0_ends_in_junk: ends("3.0", 149, "junk");
    table_is_shorter_than_its_version: ends("3.0", 123, "unmapped");
    table_is_shorter_than_its_version_and_ends_in_junk: ends("3.1", 144, "junk");
    table_is_shorter_than_its_version_and_ends_in_data: ends("3.1", 149, "data");
    table_ends_in_a_pointer_to_the_heap: ends("1.2", 123, "heap");
    table_goes_on_with_the_vendor_s_functions: ends("3.0", 149, "vendor");
    icd2_table_goes_on_with_the_vendor_s_functions: has_only(
        "kind=icd2 old_loaders unnamed=clGetKernelSuggestedLocalWorkSize length=149 end=vendor",
        |index| index < 149,
    );
    a_later_slot_may_hold_the_linker_s_stub: last_slot_is_called("end=stub");
    a_later_slot_may_share_a_function_with_an_earlier_one: last_slot_is_called("end=vendor shared_stub");
    within_the_version_a_function_may_have_any_name: last_slot_is_called("version=3.1 end=vendor");
    junk_before_generated_code_costs_only_that:
        has_only("version=1.1 marker=123 generated=mapped", |index| index != 123);
    every_slot_bound_to_the_loader: has_only("bound -DEXPORTS=31", |_| true);
    bound_with_the_older_hash_table: has_only("bound -DEXPORTS=31 -Wl,--hash-style=sysv", |_| true);
    a_slot_that_only_leads_back: has_only("unmeant", |index| index != slot("clFlush"));
    junk_in_one_slot_costs_only_that: has_only("version=1.1 marker=123", |index| index != 123);
    stripped_and_without_unwind_tables: has_only("version=1.1 -fno-asynchronous-unwind-tables -fno-unwind-tables -s", |_| true);
    generated_code: has_only("version=1.1 generated=mapped", |_| true);
    generated_code_that_cannot_be_read: has_only("version=1.1 generated=hidden", |_| true);
    generated_code_in_its_own_data: has_only("version=1.1 generated=static", |_| true);
    a_slot_holds_another_function_of_the_loader: has_only("alias", |_| true);
}

#[test]
fn empty_slots_of_the_calls_that_the_loader_routes_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.driver("odd", "empty=clCreateContextFromType,clGetGLContextInfoKHR");
    assert_eq!(sandbox.probe("from_type:0 gl:0").lines(), ["-59", "-59"]);
}

/// A program that isn't position-independent has stubs for the functions whose addresses it takes,
/// and the driver's references are bound to those.
#[test]
fn slots_bound_to_the_program_s_stubs() {
    let sandbox = Sandbox::new();
    sandbox.driver("odd", "id=5 bound -DEXPORTS=31");
    let probe = build::client("tests/c/probe.c", &["-no-pie", "-fno-pie", "-DTAKES_ADDRESSES"]);
    assert_eq!(sandbox.enter(Run::client(probe)).arg("call:clFinish:0").lines(), ["5"]);
}
