//! The Android archive. Its rules come from Prefab's documentation and metadata classes.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{
    VERSION, artefact, assert_has_licences, assert_is_build_for, inspect, target_folder, unzip,
};
use crate::installing::{client_source, scratch, setting};
use crate::support::build;

const ABIS: [(&str, &str); 3] = [
    ("arm64-v8a", "aarch64-linux-android"),
    ("armeabi-v7a", "armv7-linux-androideabi"),
    ("x86_64", "x86_64-linux-android"),
];

fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn is_a_prefab_package_that_cmake_links_for_each_abi() {
    let folder = scratch();
    unzip(&artefact("clmux-*.aar"), folder.path());
    assert_has_licences(&folder.path().join("META-INF/clmux/THIRD-PARTY-LICENSES"));
    // Prefab refuses an unknown key, and a version that isn't numbers.
    let package =
        json!({"schema_version": 2, "name": "clmux", "version": VERSION, "dependencies": []});
    assert_eq!(read_json(&folder.path().join("prefab/prefab.json")), package);
    assert!(VERSION.split('.').all(|part| part.parse::<u32>().is_ok()));
    let module = folder.path().join("prefab/modules/OpenCL");
    assert_eq!(read_json(&module.join("module.json")), json!({"export_libraries": []}));

    for (abi, target) in ABIS {
        let libraries = module.join(format!("libs/android.{abi}"));
        let about = json!({"abi": abi, "api": 24, "ndk": 27, "stl": "none", "static": false});
        assert_eq!(read_json(&libraries.join("abi.json")), about);
        assert_is_build_for(target, "libOpenCL.so", &libraries.join("libOpenCL.so"));

        let output = folder.path().join(abi);
        let mut cmake = Command::new("cmake");
        cmake.arg("-S").arg(client_source("android")).arg("-B").arg(&output);
        cmake.args([setting("-DMODULE", &module), setting("-DABI", abi)]);
        cmake.arg(setting("-DCMAKE_C_COMPILER", target_folder().join(target).join("stubs/cc")));
        // With no NDK there are only the compiler's own headers, and no libgcc.
        cmake.args(["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]);
        cmake.arg("-DCMAKE_C_FLAGS=-w -ffreestanding -nostdlibinc -nodefaultlibs -mno-sse");
        cmake.arg("-DCMAKE_C_STANDARD_LIBRARIES=-lc");
        build::tool(&mut cmake);
        inspect("cmake --build", &output);
        let dynamic = inspect("readelf --dynamic", &output.join("libapp.so"));
        assert!(dynamic.contains("Shared library: [libOpenCL.so]"), "{dynamic}");
    }
}

#[test]
fn android_s_own_tool_compiles_the_manifest_with_the_vendor_libraries() {
    build::provide(&["packages", "aapt", "android-framework-res"]);
    let folder = scratch();
    unzip(&artefact("clmux-*.aar"), folder.path());
    let aapt = |arguments: &str| {
        build::tool(Command::new("aapt").args(arguments.split(' ')).current_dir(&folder))
    };
    aapt(
        "package -M AndroidManifest.xml -I /usr/share/android-framework-res/framework-res.apk -F app.apk",
    );
    let compiled = aapt("dump xmltree app.apk AndroidManifest.xml");
    let declared: Vec<_> =
        compiled.split_once("E: application").unwrap().1.split("E: uses-native-library").collect();
    for name in ["libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so"] {
        let entry = declared.iter().find(|entry| entry.contains(&format!("=\"{name}\""))).unwrap();
        // Otherwise the app couldn't be installed on a phone that lacks the library.
        assert!(entry.contains("android:required(0x0101028e)=(type 0x12)0x0\n"), "{entry}");
    }
}
