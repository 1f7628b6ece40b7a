//! Finding and opening drivers, where dyld differs from the linkers of other systems.

use std::fs;

use serde_json::Value;

use crate::mac::{Mac, assert_has, json};
use crate::tools;

/// What `doctor` says about the driver `odd`.
fn diagnosis(mac: &Mac) -> Value {
    let diagnosis = json(mac.clmux("doctor"));
    let drivers = diagnosis["drivers"].as_array().unwrap();
    drivers.iter().find(|driver| driver["name"] == "odd").unwrap().clone()
}

#[test]
fn only_a_driver_that_is_not_there_is_called_missing() {
    let mac = Mac::new();
    let library = mac.driver("odd", tools::ARM);
    assert_eq!(diagnosis(&mac)["verdict"], "wrong_architecture");

    fs::write(&library, "not a library, but long enough to be taken for one").unwrap();
    assert_has(&diagnosis(&mac)["cause"], "not valid mach-o file");

    let whole = fs::read(mac.driver("odd", "")).unwrap();
    fs::write(&library, &whole[..whole.len() / 2]).unwrap();
    assert_eq!(diagnosis(&mac)["verdict"], "failed");

    let needed = mac.mock("tests/c/mock_layer.c", "gone", "-DOLD -Wl,-soname,@rpath/libgone.dylib");
    mac.driver("odd", needed.to_str().unwrap());
    let odd = diagnosis(&mac);
    assert_eq!(odd["verdict"], "missing_dependency");
    assert_has(&odd["cause"], "libgone.dylib");

    fs::remove_file(library).unwrap();
    assert_eq!(diagnosis(&mac)["verdict"], "missing_library");
}

#[test]
fn a_driver_with_a_loader_s_name_is_accepted() {
    let mac = Mac::new();
    let options = "name=clvk -Wl,-soname,@rpath/libOpenCL.1.dylib";
    for file in ["libOpenCL.dylib", "libOpenCL.1.dylib"] {
        mac.register("clvk", mac.mock("tests/c/mock_driver.c", format!("clvk/{file}"), options));
        assert_eq!(mac.platforms(), "clvk");
        // Here dyld is told to take clmux for every library of that name.
        assert_eq!(mac.clmux("run env/bin/probe platforms").lines(), ["clvk"]);
    }
}

#[test]
fn a_copy_of_clmux_is_not_taken_for_a_driver() {
    let mac = Mac::new();
    mac.driver("good", "");
    mac.register("odd", mac.copy(tools::library(), "librenamed.dylib"));
    mac.register("itself", mac.path("env/lib/libOpenCL.dylib"));
    assert_eq!(mac.platforms(), "good");
    assert_eq!(diagnosis(&mac)["verdict"], "not_a_driver");
}

#[test]
fn a_program_that_is_started_through_a_link_has_its_own_prefix() {
    let mac = Mac::new();
    let program = mac.client("tests/c/probe.c", "app/bin/probe");
    mac.link(mac.path("env/lib"), "app/lib");
    let driver = mac.mock("tests/c/mock_driver.c", "libown.dylib", "name=own");
    mac.entry("app/etc/OpenCL/vendors/own.icd", driver);
    let link = mac.link(program, "elsewhere/bin/probe");
    assert_eq!(mac.start(link).arg("platforms").lines(), ["own"]);
}
