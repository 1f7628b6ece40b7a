//! `CLMUX_DEVICES`.

use crate::support::Sandbox;

/// Unfiltered, the devices are: 0 a-gpu0, 1 a-gpu1, 2 a-cpu2, 3 b-cpu0, 4 b-other1.
fn filtered(choice: &str, steps: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=1 gpus=2 empty=clCreateContextFromType");
    sandbox.driver("b", "id=2 others=1 kind=icd2 empty=clCreateContextFromType");
    sandbox.probe(steps).env("CLMUX_DEVICES", choice).lines()
}

fn expect(choice: &str, expected: [&str; 3]) {
    assert_eq!(filtered(choice, "platforms devices:0:0xffffffff devices:1:0xffffffff"), expected);
}

cases! {
    by_index: expect("1", ["a b", "a-gpu1", "-1"]);
    in_the_order_given: expect("2,0,2", ["a b", "a-cpu2 a-gpu0", "-1"]);
    the_first_device_s_platform_comes_first: expect("4,1,3", ["b a", "b-other1 b-cpu0", "a-gpu1"]);
    by_type: expect("CPU", ["a b", "a-cpu2", "b-cpu0"]);
    by_types_in_order: expect("accelerator, gpu", ["b a", "b-other1", "a-gpu0 a-gpu1"]);
    by_part_of_a_name: expect("B-CP", ["b a", "b-cpu0", "-1"]);
    the_rest: expect("1,*", ["a b", "a-gpu1 a-gpu0 a-cpu2", "b-cpu0 b-other1"]);
    an_index_out_of_range: expect("5", ["a b", "-1", "-1"]);
    a_negative_index: expect("-1", ["a b", "-1", "-1"]);
    the_default_device_is_the_first: assert_eq!(filtered("2,1", "devices:0:1 devices:null:1"), ["a-cpu2", "a-cpu2"]);
    types_still_apply: assert_eq!(filtered("2,1", "devices:0:4 devices:0:8 devices:0:0"), ["a-gpu1", "-1", "-31"]);
    contexts_from_a_type_hold_visible_devices: assert_eq!(
        filtered("3", "from_type:none from_type:0:2 from_type:0:8 from_type:1 from_type:null"),
        ["2", "2", "-1", "-1", "-32"],
    );
}

#[test]
fn the_report_says_what_is_hidden() {
    let report = filtered("radeon", "report").join("\n");
    assert!(
        report.contains("CLMUX_DEVICES=radeon matches no device, so all are hidden"),
        "{report}"
    );
    assert!(report.contains("device 4: b-other1: hidden"), "{report}");
}

#[test]
fn a_long_number_that_is_no_index_is_part_of_a_name() {
    let sandbox = Sandbox::new();
    sandbox.driver("RTX3060", "");
    sandbox.driver("RTX4090", "");
    for (choice, expected) in
        [("4090", "RTX4090-cpu0"), ("001", "RTX4090-cpu0"), ("306", "RTX3060-cpu0"), ("90", "-1")]
    {
        assert_eq!(sandbox.probe("devices:0:2").env("CLMUX_DEVICES", choice).lines(), [expected]);
    }
}

#[test]
fn a_driver_that_takes_one_device_for_each_context_still_makes_one_from_a_type() {
    let sandbox = Sandbox::new();
    sandbox.driver("clvk", "id=4 gpus=2 one_device");
    assert_eq!(sandbox.probe("from_type:0").env("CLMUX_DEVICES", "gpu").lines(), ["4"]);
}

#[test]
fn custom_devices_can_be_chosen() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "others=1 custom");
    assert_eq!(sandbox.probe("devices:0:16").env("CLMUX_DEVICES", "custom").lines(), ["a-other1"]);
}
