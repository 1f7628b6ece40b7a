//! The `clmux` command, run as a user would on failures that are set up for real.

#[path = "../support/mod.rs"]
mod support;

#[test]
fn list_shows_a_driver_s_device() {
    let sandbox = support::Sandbox::new();
    sandbox.driver("a", "");
    let clmux = support::Run::new(support::build::release().join("clmux"));
    assert!(sandbox.enter(clmux).succeeds().stdout.contains("Device 0  cpu  a-cpu0"));
}
