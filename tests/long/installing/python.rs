//! The Python package, laid out as a wheel has it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{on_pocl, scratch};
use crate::support::{Run, build};

fn package() -> TempDir {
    let folder = scratch();
    let source = Path::new(build::ROOT).join("packaging/python/clmux");
    build::tool(Command::new("cp").arg("-r").arg(source).arg(folder.path()));
    fs::copy(build::release().join("libOpenCL.so"), folder.path().join("clmux/libOpenCL.so"))
        .unwrap();
    folder
}

fn python(package: &TempDir, script: &str) -> Run {
    let python = on_pocl("/usr/bin/python3").env("PYTHONPATH", package.path());
    // The machine's site packages may import modules of their own.
    python.args(["-S", "-c", script]).arg(package.path())
}

#[test]
fn importing_it_loads_no_module_beyond_ctypes() {
    let script = "import ctypes, sys; before = set(sys.modules); import clmux
print(*sorted(set(sys.modules) - before))";
    assert_eq!(python(&package(), script).succeeds().stdout, "clmux clmux._loaded\n");
}

#[test]
fn a_loader_is_known_after_its_path_has_stopped_leading_to_it() {
    let (ours, theirs) =
        (build::release().join("libOpenCL.so"), build::system_library("libOpenCL.so.1"));
    for load_and_lose in [
        "ctypes.CDLL('./libOpenCL.so'); os.chdir('/')",
        // The same relative path then leads to the package's own library.
        "ctypes.CDLL('./libOpenCL.so'); os.chdir('clmux')",
        "ctypes.CDLL(os.path.abspath('libOpenCL.so')); os.remove('libOpenCL.so')",
    ] {
        let script = format!(
            "import ctypes, os, sys; os.chdir(sys.argv[1]); {load_and_lose}
import clmux; print(clmux.report())"
        );
        let after = |loader: &Path| {
            let package = package();
            fs::copy(loader, package.path().join("libOpenCL.so")).unwrap();
            python(&package, &script).output()
        };
        let (on_ours, on_theirs) = (after(&ours), after(&theirs));
        assert!(on_ours.stdout.contains("libpocl"), "{load_and_lose}: {}", on_ours.stderr);
        assert!(on_theirs.stderr.contains("too late"), "{load_and_lose}: {}", on_theirs.stderr);
    }
}
