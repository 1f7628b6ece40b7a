//! `include/clmux.h` is fresh, and compiles wherever the Khronos headers do.

use std::fs;
use std::path::Path;

use crate::support::{Sandbox, build};

#[test]
fn is_what_cbindgen_makes() {
    let root = Path::new(build::ROOT);
    let config = cbindgen::Config::from_file(root.join("include/cbindgen.toml")).unwrap();
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(root.join("src/exports/clmux.rs"));
    let mut made = Vec::new();
    builder.generate().unwrap().write(&mut made);
    if std::env::var_os("CLMUX_WRITE_HEADER").is_some() {
        fs::write(root.join("include/clmux.h"), &made).unwrap();
    }
    let committed = fs::read_to_string(root.join("include/clmux.h")).unwrap();
    assert_eq!(committed, String::from_utf8(made).unwrap(), "run `make header`");
}

#[test]
fn compiles_as_c99_and_cpp_for_every_target_version() {
    let sandbox = Sandbox::new();
    let includes = ["#include <CL/cl.h>\n", "#include <clmux.h>\n"];
    let body = "cl_int size_of(clmuxGetReport_fn get, size_t *size) { return get(sizeof CLMUX_GET_REPORT, NULL, size); }\n";
    let sources = [(0, 1), (1, 0)]
        .map(|(a, b)| sandbox.write(format!("{a}.c"), [includes[a], includes[b], body].concat()));
    for version in [100, 110, 120, 200, 210, 220, 300] {
        for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
            let mut compiler = build::compiler();
            compiler.args(language).args(["-pedantic", "-Wextra", "-fsyntax-only"]);
            build::tool(
                compiler.arg(format!("-DCL_TARGET_OPENCL_VERSION={version}")).args(&sources),
            );
        }
    }
}
