//! Drivers that misbehave. The healthy ones beside them always stay usable.

mod tables;

use std::path::PathBuf;

use crate::support::functions::slot;
use crate::support::{Sandbox, build};

/// A driver `odd` with id 5, and a healthy `good` with id 9.
fn beside_good(options: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.driver("odd", &format!("id=5 {options}"));
    sandbox.driver("good", "id=9");
    sandbox
}

fn index_of(sandbox: &Sandbox, name: &str) -> usize {
    sandbox
        .platforms()
        .split(' ')
        .position(|found| found == name)
        .unwrap_or_else(|| panic!("{name} was lost"))
}

fn assert_works(sandbox: &Sandbox, name: &str, id: &str) {
    let index = index_of(sandbox, name);
    assert_eq!(
        sandbox.probe(&format!("call:clFinish:{index} call:clCreatePipe:{index}")).lines(),
        [id, id]
    );
}

fn accepted(options: &str, platforms: &str) {
    let sandbox = beside_good(options);
    sandbox.assert_platforms(&format!("good {platforms}"));
    assert_works(&sandbox, platforms.split(' ').next().unwrap(), "5");
    assert_works(&sandbox, "good", "9");
}

fn skipped(options: &str, reason: &str) {
    let sandbox = beside_good(options);
    sandbox.assert_platforms("good");
    sandbox.assert_reported("odd", reason);
    assert_works(&sandbox, "good", "9");
}

cases! {
    several_platforms: accepted("platforms=3", "odd.0 odd.1 odd.2");
    several_icd2_platforms: accepted("platforms=2 kind=icd2", "odd.0 odd.1");
    icd2_forgets_its_data: accepted("kind=icd2 fault=forgets_data", "odd");
    icd_extension_not_listed: accepted("fault=unlisted_icd", "odd");
    platform_info_only_in_the_table: accepted("-DNO_INFO", "odd");
    entry_point_only_as_a_symbol: accepted("fault=hidden_entry -DEXPORT_ENTRY", "odd");
    entry_point_and_no_lookup: accepted("-DEXPORT_ENTRY -DNO_LOOKUP", "odd");
    no_suffix: accepted("fault=no_suffix", "odd");
    absurd_string_size: accepted("fault=huge_text", "odd");
    unterminated_string: accepted("fault=unterminated", "odd");
    nonsense_version: accepted("version=banana", "odd");
    devices_cannot_be_listed: accepted("fault=devices_error", "odd");
    device_listing_is_missing: accepted("empty=clGetDeviceIDs", "odd");
    one_null_platform: accepted("platforms=2 fault=null_platform", "odd.1");
    one_null_table: accepted("platforms=2 fault=null_table", "odd.1");
    one_platform_twice: accepted("platforms=2 fault=repeats", "odd.0");
    gives_the_list_or_the_count: accepted("fault=list_or_count", "odd");
    count_shrinks: accepted("fault=shrinks", "odd");
    count_grows: accepted("platforms=3 fault=grows", "odd.0");
    writes_more_than_asked: accepted("platforms=4 fault=overflows", "odd.0");
    absurd_count: accepted("fault=huge_count", "odd");

    no_platforms: skipped("fault=none", "offers no platform");
    listing_fails: skipped("fault=error", "CL_OUT_OF_HOST_MEMORY");
    no_entry_point: skipped("fault=hidden_entry", "not an OpenCL driver");
    null_platform: skipped("fault=null_platform", "offers no platform");
    wild_platform: skipped("fault=wild_platform", "points at nothing");
    null_table: skipped("fault=null_table", "no dispatch table");
    wild_table: skipped("fault=wild_table", "no dispatch table");
    answers_nothing: skipped("fault=silent", "doesn't answer");
    platform_info_is_missing: skipped("empty=clGetPlatformInfo -DNO_INFO", "doesn't answer");
    icd2_tag_in_the_first_slot_only: skipped("kind=icd2 fault=first_tag", "only one of the two");
    icd2_tag_in_the_second_slot_only: skipped("kind=icd2 fault=second_tag", "only one of the two");
    icd2_without_its_getter: skipped("kind=icd2 fault=no_get", "lacks one of the ICD 2");
    icd2_without_its_setter: skipped("kind=icd2 fault=no_set", "lacks one of the ICD 2");
    unresolved_symbol: skipped("-DUNRESOLVED -Wl,-z,lazy", "nobody_defines_this");

    lists_platforms_while_loading: accepted("when=load calls=clGetPlatformIDs", "odd");
    looks_up_while_loading: accepted("when=load calls=clGetExtensionFunctionAddress", "odd");
    lists_platforms_while_listed: accepted("when=list calls=clGetPlatformIDs", "odd");
    uses_the_null_platform_while_listed: accepted("when=list calls=clGetDeviceIDs", "odd");
    uses_its_own_object_while_listed: accepted("when=list calls=clRetainDevice", "odd");
    its_thread_calls_while_it_loads: accepted("when=load calls=clRetainDevice on_thread", "odd");
    its_thread_calls_while_it_is_listed: accepted("when=list calls=clRetainDevice on_thread", "odd");
    its_thread_calls_through_a_heap_table: accepted("when=list calls=clRetainDevice on_thread tables=heap", "odd");
    its_thread_calls_while_it_is_sorted: accepted("when=devices calls=clRetainDevice on_thread kind=icd2", "odd");
    its_thread_calls_a_bound_slot: accepted("when=load calls=clRetainDevice on_thread bound -DEXPORTS=31", "odd");
    its_thread_calls_with_no_table: accepted("when=list calls=clRetainDevice on_thread kind=direct -DEXPORTS=31", "odd");
    lists_platforms_while_sorted: accepted("when=devices calls=clGetPlatformIDs", "odd");
    uses_its_own_object_while_sorted: accepted("when=devices calls=clRetainDevice", "odd");
    slots_bound_to_the_loader: accepted("bound -DEXPORTS=31", "odd");
    calls_its_own_export: accepted("fault=calls_itself bound -DEXPORTS=31", "odd");
    calls_its_own_export_with_no_table: accepted("fault=calls_itself kind=direct -DEXPORTS=31", "odd");
    icd2_lists_through_its_own_export: accepted("fault=lists_by_export kind=icd2 -DEXPORTS=31", "odd");
    marker_in_a_direct3d_slot: accepted(&format!("marker={}", slot("clCreateFromD3D10BufferKHR")), "odd");
    built_as_clvk_is: accepted("-Wl,-soname,libOpenCL.so.1 -Wl,--default-symver -DEXPORTS=31 -Wl,-Bsymbolic", "odd");
    has_a_loader_s_strings_and_an_icd_s_entry: accepted("-DLOADER -DEXPORTS=31 -DEXPORT_ENTRY", "odd");
    has_a_loader_s_strings_and_few_exports: accepted("-DLOADER", "odd");
    links_the_loader_and_has_no_lookup:
        accepted(&format!("-DEXPORT_ENTRY -DNO_LOOKUP -Wl,--no-as-needed,{}", build::loader().display()), "odd");
    links_the_loader: accepted(&format!("-Wl,--no-as-needed,{}", build::loader().display()), "odd");
}

#[test]
fn a_driver_that_is_being_listed_can_use_another() {
    // The second has a table that nothing shows to be an ICD's.
    for options in ["", "tables=heap generated=mapped"] {
        let sandbox = Sandbox::new();
        let wrapped = sandbox.library("libwrapped.so", &format!("name=wrapped {options}"));
        sandbox.driver("wrapper", &format!("when=list wraps={} -DEXPORTS=31", wrapped.display()));
        sandbox.assert_platforms("wrapper");
    }
}

fn names_a_loader(loader: impl Fn(&Sandbox) -> PathBuf) {
    let sandbox = Sandbox::new();
    sandbox.driver("good", "id=9");
    sandbox.entry("vendors/bad.icd", loader(&sandbox));
    sandbox.assert_platforms("good");
    sandbox.assert_reported("bad", "is an OpenCL loader");
}

cases! {
    file_names_the_loader: names_a_loader(|_| "libOpenCL.so.1".into());
    file_names_a_copy_of_the_loader: names_a_loader(|sandbox| sandbox.copy(build::loader(), "libcopy.so"));
    file_names_a_loader_that_hangs_when_called: names_a_loader(|sandbox| {
        let flags = "-DLOADER -DEXPORTS=31 -Wl,-Bsymbolic";
        sandbox.library("libother.so", &format!("fault=hang when=list {flags}"))
    });
    file_names_a_library_that_only_links_the_loader: names_a_loader(|sandbox| {
        sandbox.layer("client", &format!("-Wl,--no-as-needed,{}", build::loader().display()))
    });
}

/// As a driver for macOS may link Apple's framework.
#[test]
fn a_driver_that_links_another_opencl_does_not_take_its_place() {
    for (options, expected) in
        [("-DEXPORT_ENTRY -DNO_LOOKUP", "direct icd"), ("fault=none", "direct")]
    {
        let sandbox = Sandbox::new();
        let direct = sandbox.driver("direct", "kind=direct -DEXPORTS=12 -Wl,-Bsymbolic");
        let links = format!("{options} -Wl,--no-as-needed,{}", direct.display());
        sandbox.driver_in("vendors/a.icd", "icd", &links);
        sandbox.assert_platforms(expected);
        sandbox.assert_reported("direct", "loaded in");
    }
}

#[test]
#[should_panic = "has no option fault=nul_table"]
fn a_mistyped_option_fails_the_test() {
    beside_good("fault=nul_table");
}

#[test]
fn the_same_library_counts_once() {
    let sandbox = Sandbox::new();
    let library = sandbox.driver("a", "");
    sandbox.entry("vendors/b.icd", &library);
    sandbox.entry("vendors/c.icd", sandbox.link(&library, "liblink.so"));
    sandbox.assert_platforms("a");
    sandbox.assert_reported("c", "duplicate of");
}

#[test]
fn the_same_platform_through_a_forwarder_counts_once() {
    let sandbox = Sandbox::new();
    let library = sandbox.driver("a", "");
    sandbox.entry(
        "vendors/b.icd",
        sandbox.layer("forwarder", &format!("-Wl,--no-as-needed,{}", library.display())),
    );
    sandbox.assert_platforms("a");
}
