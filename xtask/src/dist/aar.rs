//! An Android archive (AAR) with a Prefab package, which gives an app's CMake build `clmux::OpenCL`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;
use xshell::cmd;

use super::release::{LICENCES, Release};
use crate::project::VERSION;
use crate::target::{ANDROID_API, Processor, Target};

/// Prefab requires an NDK version, but only uses it to choose among several builds for one ABI.
const NDK: u32 = 27;

pub fn build(release: &Release, targets: &[Target]) -> Result<()> {
    let (sh, root) = (&release.project.sh, release.scratch("aar"));
    let module = root.join("prefab/modules/OpenCL");
    let manifest = release.template("android/AndroidManifest.xml", &[])?;
    sh.write_file(root.join("AndroidManifest.xml"), manifest)?;
    let package =
        json!({"schema_version": 2, "name": "clmux", "version": VERSION, "dependencies": []});
    sh.write_file(root.join("prefab/prefab.json"), package.to_string())?;
    sh.write_file(module.join("module.json"), json!({"export_libraries": []}).to_string())?;

    // The NDK has no OpenCL headers, so Khronos's come along. Their licence is Apache-2.0.
    let khronos = release.project.provide("conda opencl-headers opencl-headers")?;
    let include = sh.create_dir(module.join("include"))?;
    cmd!(sh, "cp -RL {khronos}/include/CL include/clmux.h {include}").quiet().run()?;

    let notices = sh.create_dir(root.join("META-INF/clmux"))?;
    cmd!(sh, "cp LICENSE-APACHE LICENSE-MIT {notices}").quiet().run()?;
    let mut licences = BTreeSet::new();
    for &target in targets {
        let abi = match target.processor {
            Processor::Arm64 => "arm64-v8a",
            Processor::Arm => "armeabi-v7a",
            _ => "x86_64",
        };
        let folder = module.join(format!("libs/android.{abi}"));
        let about =
            json!({"abi": abi, "api": ANDROID_API, "ndk": NDK, "stl": "none", "static": false});
        sh.write_file(folder.join("abi.json"), about.to_string())?;
        sh.copy_file(release.binaries(target).join(target.library()), folder)?;
        licences.insert(sh.read_file(release.binaries(target).join(LICENCES))?);
    }
    sh.write_file(notices.join(LICENCES), licences.into_iter().collect::<String>())?;

    let (_in_root, dist) = (sh.push_dir(&root), &release.dist);
    Ok(cmd!(sh, "zip -qrX {dist}/clmux-{VERSION}.aar .").quiet().run()?)
}
