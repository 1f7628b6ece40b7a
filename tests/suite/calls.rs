//! The calls that don't route on their first argument, and the order of platforms.

use crate::support::Sandbox;

/// A CPU platform `a` (id 1) and a GPU platform `b` (id 2), which comes first.
fn expect(variables: &[(&str, &str)], steps: &str, expected: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=1 suffix=SAME extension=clOnlyASAME");
    sandbox.driver("b", "id=2 suffix=SAME extension=clOnlyBSAME gpus=1");
    assert_eq!(sandbox.probe(steps).envs(variables).lines(), expected);
}

/// With `a` first on every loader, for the cases that aren't about order.
fn in_order(steps: &str, expected: &[&str]) {
    let sandbox = Sandbox::new();
    let a = sandbox.library("a.so", "name=a id=1 gpus=2 suffix=SAME extension=clOnlyASAME");
    let b = sandbox.library("b.so", "name=b id=2 suffix=SAME extension=clOnlyBSAME");
    sandbox.entry("vendors/b.icd", b);
    sandbox.entry("vendors/a.icd", &a);
    assert_eq!(sandbox.probe(steps).env("OCL_ICD_FILENAMES", a).lines(), expected);
}

cases! {
    gpus_come_first: expect(&[], "platforms", &["b a"]);
    sort_none_keeps_name_order: expect(&[("OCL_ICD_PLATFORM_SORT", "none")], "platforms", &["a b"]);
    null_platform_is_the_first: in_order("default devices:null:4 unload", &["a", "a-gpu0 a-gpu1", "0 1"]);
    default_platform_can_be_chosen:
        expect(&[("OCL_ICD_DEFAULT_PLATFORM", "1")], "platforms default from_type:none", &["b a", "a", "1"]);
    default_platform_out_of_range: expect(&[("OCL_ICD_DEFAULT_PLATFORM", "2")], "from_type:none", &["2"]);
    default_platform_not_a_number: expect(&[("OCL_ICD_DEFAULT_PLATFORM", "-x")], "from_type:none", &["2"]);
    unused_tail_of_the_list_is_untouched: in_order("ids:8 ids:1", &["2, wrote 2", "2, wrote 1"]);
    platform_list_checks_its_arguments: in_order("ids:0 ids:nowhere", &["-30", "-30"]);
    context_from_type_follows_the_property: in_order("from_type:0 from_type:1", &["1", "2"]);
    context_from_type_without_properties: in_order("from_type:none", &["1"]);
    context_from_type_without_a_platform: in_order("from_type:other", &["1"]);
    context_from_type_on_the_null_platform: in_order("from_type:null", &["-32"]);
    context_from_type_on_an_unknown_platform: in_order("from_type:wild from_type:unmapped", &["-32", "-32"]);
    context_follows_its_first_device: in_order("context:1:none context:1:0 context:0:wild", &["2", "2", "1"]);
    context_without_devices: in_order("context:none:0 context:unlisted:0 context:shared", &["-30"; 3]);
    context_on_a_null_device: in_order("context:null:0", &["-33"]);
    gl_info_follows_the_property: in_order("gl:1 gl:other gl:none", &["2", "1", "1"]);
    gl_info_on_a_bad_platform: in_order("gl:null gl:wild", &["-32", "-32"]);
    waiting_follows_the_first_event: in_order("wait:1:0 wait:1:1", &["1", "2"]);
    waiting_checks_its_list: in_order("wait:0:0 wait:1:none wait:1:null", &["-30", "-30", "-58"]);
    lookup_takes_the_first_match_that_has_it:
        in_order("extension:clOnlyASAME extension:clOnlyBSAME extension:clNoneSAME", &["1", "2", "NULL"]);
    lookup_for_a_platform_asks_only_that:
        in_order("extension:clOnlyBSAME:1 extension:clOnlyBSAME:0", &["2", "NULL"]);
    lookup_for_the_null_platform: in_order("extension:clOnlyASAME:null", &["1"]);
    lookup_of_no_name: in_order("found:null found:null:0", &["NULL", "NULL"]);
    lookup_gives_dispatched_extensions: in_order(
        "found:clGetGLContextInfoKHR found:clRetainDeviceEXT:1 found:clCreateFromGLBuffer found:clFinish",
        &["loader's", "loader's", "loader's", "NULL"],
    );
}

#[test]
fn lookup_never_gives_the_icd_hooks() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "kind=icd2 suffix=KHR");
    for hook in [
        "clIcdGetPlatformIDsKHR",
        "clIcdGetFunctionAddressForPlatformKHR",
        "clIcdSetPlatformDispatchDataKHR",
    ] {
        assert_eq!(
            sandbox.probe(&format!("found:{hook} found:{hook}:0")).lines(),
            ["NULL", "NULL"]
        );
    }
}

#[test]
fn lookup_asks_only_the_drivers_with_the_name_s_suffix_or_with_none() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=1 extension=clOneELSE");
    sandbox.driver("b", "id=2 extension=clTwoELSE fault=no_suffix");
    assert_eq!(sandbox.probe("extension:clOneELSE extension:clTwoELSE").lines(), ["NULL", "2"]);
}

#[test]
fn lookup_works_on_a_driver_of_opencl_1_1() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=4 version=1.1 length=89 end=unmapped extension=clOldMOCK");
    assert_eq!(sandbox.probe("extension:clOldMOCK extension:clOldMOCK:0").lines(), ["4", "4"]);
}

#[test]
fn platforms_that_share_a_table_keep_the_functions_that_they_give_only_by_name() {
    const BY_NAME: &str = "kind=icd2 empty=clGetGLObjectInfo extension=clGetGLObjectInfo";
    let sandbox = Sandbox::new();
    let first = sandbox.driver("a", &format!("id=1 {BY_NAME}"));
    let found = || sandbox.probe("found:clGetGLObjectInfo:0").lines();
    assert_eq!(found(), ["loader's"]);
    sandbox.driver("b", &format!("id=2 {BY_NAME} table_of={}", first.display()));
    assert_eq!(found(), ["driver's"]);
    let run = sandbox.probe("extension:clGetGLObjectInfo:0 extension:clGetGLObjectInfo:1");
    assert_eq!(run.lines(), ["1", "2"]);
}

#[test]
fn no_driver_at_all() {
    let lines = Sandbox::new()
        .probe("platforms default gl:other extension:clAnyMOCK from_type:none")
        .lines();
    assert_eq!(lines, ["-1001 with 0", "-32", "-32", "NULL", "-32"]);
}

#[test]
fn platforms_are_ordered_by_gpus_then_cpus_then_others_then_name() {
    let sandbox = Sandbox::new();
    let drivers = [
        ("a", "cpus=0"),
        ("b", "cpus=0 others=5"),
        ("c", "cpus=1"),
        ("d", "cpus=1"),
        ("e", "cpus=1 others=1"),
        ("f", "cpus=2"),
        ("g", "gpus=1 cpus=0"),
        ("h", "gpus=2 cpus=0"),
        ("i", "gpus=3 fault=devices_error"),
    ];
    for (name, options) in drivers {
        sandbox.driver(name, options);
    }
    assert_eq!(sandbox.platforms(), "h g f e c d b a i");
}

/// Asking for devices can start a driver's threads.
fn asked_for_devices(drivers: &[(&str, &str)], sort: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (name, options) in drivers {
        sandbox.driver(name, &format!("chatty {options}"));
    }
    let lines = sandbox.probe("platforms").env("OCL_ICD_PLATFORM_SORT", sort).lines();
    let mut asked: Vec<_> =
        lines.iter().filter_map(|line| line.strip_suffix(": devices")).map(String::from).collect();
    asked.dedup();
    asked
}

cases! {
    a_lone_platform_is_not_asked: assert_eq!(asked_for_devices(&[("a", "")], "devices"), [""; 0]);
    pocl_is_not_asked_beside_a_gpu_or_no_device:
        assert_eq!(asked_for_devices(&[("a", "suffix=POCL"), ("b", "gpus=1"), ("c", "cpus=0")], ""), ["b", "c"]);
    pocl_is_asked_beside_a_cpu: assert_eq!(asked_for_devices(&[("a", "suffix=POCL"), ("b", "")], ""), ["b", "a"]);
    pocl_is_asked_on_request:
        assert_eq!(asked_for_devices(&[("a", "suffix=POCL"), ("b", "gpus=1")], "devices"), ["a", "b"]);
    sort_none_asks_nobody: assert_eq!(asked_for_devices(&[("a", ""), ("b", "")], "none"), [""; 0]);
}

#[test]
fn pocl_with_a_gpu_comes_before_a_cpu() {
    let sandbox = Sandbox::new();
    sandbox.driver("intel", "cpus=2");
    sandbox.driver("pocl", "suffix=POCL gpus=1");
    assert_eq!(sandbox.platforms(), "pocl intel");
}

#[test]
fn a_driver_with_several_platforms_is_told_which_is_the_default() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=5 platforms=2");
    let run = sandbox.probe("from_type:none from_type:other from_type:0");
    assert_eq!(run.env("OCL_ICD_DEFAULT_PLATFORM", "1").lines(), ["6", "6", "5"]);
}
