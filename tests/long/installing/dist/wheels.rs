//! The wheels, and the Python package in them.

use std::path::{Path, PathBuf};

use super::{VERSION, artefact, assert_has_licences, assert_is_build_for, unzip};
use crate::installing::{
    OUR_LOADER, PYOPENCL_WHEELS, assert_reports, assert_runs_kernels, client_source, on_pocl,
    python_environment, scratch, sums, with_network,
};
use crate::support::{Run, build};

const RUN_CLIENT: &str = "import runpy, sys; runpy.run_path(sys.argv[1])";

fn wheel(platform: &str) -> PathBuf {
    artefact(&format!("clmux-*-py3-none-{platform}.whl"))
}

#[test]
fn each_has_the_build_that_its_tag_promises() {
    for (platform, target, library) in [
        ("manylinux_2_17_x86_64", "x86_64-unknown-linux-gnu", "libOpenCL.so"),
        ("manylinux_2_17_aarch64", "aarch64-unknown-linux-gnu", "libOpenCL.so"),
        ("macosx_10_12_x86_64", "x86_64-apple-darwin", "libOpenCL.dylib"),
        ("macosx_11_0_arm64", "aarch64-apple-darwin", "libOpenCL.dylib"),
    ] {
        let folder = scratch();
        unzip(&wheel(platform), folder.path());
        let [data, about] =
            ["data", "dist-info"].map(|kind| folder.path().join(format!("clmux-{VERSION}.{kind}")));
        assert_is_build_for(target, "clmux", &data.join("scripts/clmux"));
        assert_is_build_for(target, library, &data.join("data/lib/clmux").join(library));
        assert_is_build_for(target, library, &folder.path().join("clmux").join(library));
        assert_has_licences(&about.join("extra_metadata/THIRD-PARTY-LICENSES"));
        assert!(folder.path().join("clmux/py.typed").exists());
    }
}

#[test]
fn pyopencl_s_own_wheel_runs_on_clmux_only_when_asked() {
    let prefix = scratch();
    let prefix = prefix.path();
    build::tool(
        python_environment(prefix).arg(wheel("manylinux_2_17_x86_64")).args(PYOPENCL_WHEELS),
    );
    assert_runs_kernels(prefix);

    let client = |run: Run, first: &str| {
        let run = run.env("HOME", prefix).env("CLMUX_TRACE", "1");
        run.args(["-c", &format!("{first}; {RUN_CLIENT}")]).arg(client_source("vector_add.py"))
    };
    let python = || on_pocl(prefix.join("bin/python"));
    let clmux_run = || on_pocl(prefix.join("bin/clmux")).arg("run").arg(prefix.join("bin/python"));
    let plain = sums(client(python(), "pass"));
    assert!(plain.0.starts_with("loader: OpenCL ICD Loader"), "{}", plain.0);

    // Only clmux's trace can show that pyopencl's own calls went through it.
    for run in [client(python(), "import clmux"), client(clmux_run(), "import pyopencl, clmux")] {
        let output = run.succeeds();
        assert_eq!(output.stdout, format!("{OUR_LOADER}\n{}", plain.1));
        assert!(output.stderr.contains("clEnqueueNDRangeKernel"), "{}", output.stderr);
    }

    let late = client(python(), "import pyopencl, clmux").output();
    assert!(
        !late.status.success() && late.stderr.contains("ImportError: clmux was imported too late")
    );
    assert_reports(python());

    build::tool(with_network(prefix.join("bin/python")).args([
        "-m",
        "pip",
        "uninstall",
        "-y",
        "clmux",
    ]));
    assert!(!prefix.join("bin/clmux").exists() && !prefix.join("lib/clmux").exists());
}

#[test]
fn works_from_a_plain_folder_of_packages() {
    let (prefix, packages) = (scratch(), scratch());
    let mut pip = python_environment(prefix.path());
    build::tool(pip.arg("--target").arg(packages.path()).arg(wheel("manylinux_2_17_x86_64")));
    assert_reports(on_pocl(Path::new("/usr/bin/python3")).env("PYTHONPATH", packages.path()));
    on_pocl(packages.path().join("bin/clmux")).args(["run", "true"]).succeeds();
}
