//! Termux's packages, with dpkg in a scratch root. The other packages there are stand-ins with
//! the names, files and dependencies of Termux's.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{artefact, assert_has_licences, assert_is_build_for, inspect};
use crate::installing::trees::write;
use crate::installing::{assert_names_no_static_library, scratch};
use crate::support::build;

const PREFIX: &str = "data/data/com.termux/files/usr";
const OCL_ICD_FILES: [&str; 3] =
    ["lib/libOpenCL.so", "lib/libOpenCL.so.1", "lib/pkgconfig/OpenCL.pc"];

fn stand_in(
    folder: &Path,
    architecture: &str,
    name: &str,
    depends: &str,
    files: &[&str],
) -> PathBuf {
    let tree = folder.join(name);
    let control = format!(
        "Package: {name}\nVersion: 2.3.1\nArchitecture: {architecture}\nMaintainer: none\nDepends: {depends}\nDescription: none\n"
    );
    write(tree.join("DEBIAN/control"), control);
    for file in files {
        write(tree.join(PREFIX).join(file), name);
    }
    inspect("dpkg-deb --build", &tree);
    tree.with_extension("deb")
}

#[test]
fn each_takes_ocl_icd_s_place_and_gives_it_back() {
    for (architecture, target) in [
        ("aarch64", "aarch64-linux-android"),
        ("arm", "armv7-linux-androideabi"),
        ("x86_64", "x86_64-linux-android"),
    ] {
        let scratch = scratch();
        let root = scratch.path().join("root");
        let prefix = root.join(PREFIX);
        write(root.join("var/lib/dpkg/status"), "");
        let dpkg = |arguments: &[&str]| {
            let mut dpkg = Command::new("dpkg");
            dpkg.arg("--root").arg(&root).args([
                "--force-not-root",
                "--force-architecture",
                "--log=/dev/null",
            ]);
            build::tool(dpkg.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").args(arguments))
        };
        let install = |package: &Path| dpkg(&["--install", package.to_str().unwrap()]);
        let ocl_icd = stand_in(scratch.path(), architecture, "ocl-icd", "", &OCL_ICD_FILES);
        install(&ocl_icd);
        install(&stand_in(scratch.path(), architecture, "clinfo", "ocl-icd", &[]));

        let package = artefact(&format!("clmux_*_{architecture}.deb"));
        assert!(
            inspect("dpkg-deb --field", &package)
                .contains(&format!("Architecture: {architecture}\n"))
        );
        install(&package);
        assert!(fs::symlink_metadata(prefix.join("lib/libOpenCL.so")).unwrap().is_file());
        for library in ["lib/libOpenCL.so.1", "lib/clmux/libOpenCL.so"] {
            assert_is_build_for(target, "libOpenCL.so", &prefix.join(library));
        }
        assert_is_build_for(target, "clmux", &prefix.join("bin/clmux"));
        assert_has_licences(&prefix.join("share/doc/clmux/THIRD-PARTY-LICENSES"));
        assert_names_no_static_library(&prefix);
        assert_eq!(dpkg(&["--verify", "clmux"]), "");

        // These are the steps that apt takes for `apt install ocl-icd`.
        dpkg(&["--force-depends", "--remove", "clmux"]);
        install(&ocl_icd);
        for file in OCL_ICD_FILES {
            assert_eq!(fs::read_to_string(prefix.join(file)).unwrap(), "ocl-icd");
        }
        assert!(!prefix.join("bin/clmux").exists());
        assert!(dpkg(&["--status", "clinfo"]).contains("Status: install ok installed"));
    }
}
