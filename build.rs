//! Tells the linker what makes this library a drop-in: its name and its symbol versions.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

#[path = "src/api/table.rs"]
mod table;

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    const SYMBOL_VERSIONS: &[(&str, &str)] = &[$((stringify!($name), $version)),*];
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/api/table.rs");
    match variable("CARGO_CFG_TARGET_OS").as_str() {
        "macos" => link_arguments(&[
            "-Wl,-install_name,@rpath/libOpenCL.1.dylib",
            "-Wl,-compatibility_version,1.0.0",
            "-Wl,-current_version,1.0.0",
        ]),
        "android" => {
            // Bionic lets unversioned symbols satisfy versioned references, so none are defined.
            link_elf("libOpenCL.so");
            link_arguments(&["-Wl,-z,max-page-size=16384"]);
        }
        _ => {
            link_elf("libOpenCL.so.1");
            let lld = lld_arguments();
            link_arguments(&lld);
            link_with_versions()?;
            link_compactly(&lld);
        }
    }
    Ok(())
}

fn link_elf(soname: &str) {
    // -Bsymbolic keeps a preloaded library from capturing our own addresses; nodelete pins us.
    link_arguments(&[
        format!("-Wl,-soname,{soname}").as_str(),
        "-Wl,-Bsymbolic",
        "-Wl,-z,nodelete",
    ]);
}

fn link_with_versions() -> io::Result<()> {
    let mut nodes = BTreeMap::<&str, String>::new();
    for &(name, version) in SYMBOL_VERSIONS {
        if !version.is_empty() {
            *nodes.entry(version).or_default() += &format!("    {name};\n");
        }
    }
    // Without `local`, zig's linker also exports some of Rust's own symbols.
    let node =
        |(version, names)| format!("OPENCL_{version} {{\n  global:\n{names}  local: *;\n}};\n");
    let script = Path::new(&variable("OUT_DIR")).join("versions.map");
    fs::write(&script, nodes.into_iter().map(node).collect::<String>())?;
    link_arguments(&[format!("-Wl,--version-script={}", script.display())]);
    Ok(())
}

/// Only lld takes a second version script beside rustc's own. Where the toolchain brings no lld, as
/// with a distribution's Rust, the system's is used.
fn lld_arguments() -> Vec<String> {
    let toolchain = answer(Command::new(variable("RUSTC")).arg("--print=sysroot"));
    let bundled =
        Path::new(&toolchain).join(format!("lib/rustlib/{}/bin/gcc-ld", variable("HOST")));
    let folder = bundled.is_dir().then(|| format!("-B{}", bundled.display()));
    folder.into_iter().chain(["-fuse-ld=lld".into()]).collect()
}

fn link_compactly(lld: &[String]) {
    let driver = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let ask = |question| answer(Command::new(&driver).args(lld).arg(question));
    // zig refuses lld's options, and names this machine's glibc while it links against its own.
    if !ask("-Wl,--version").contains("LLD") {
        return;
    }
    link_arguments(&["-Wl,--icf=all", "-Wl,-O2"]);
    // Every slot of every table takes a relocation. glibc reads their packed form from 2.36.
    let glibc = fs::read(ask("-print-file-name=libc.so.6")).unwrap_or_default();
    if variable("CARGO_CFG_TARGET_ENV") == "gnu"
        && String::from_utf8_lossy(&glibc).contains("GLIBC_ABI_DT_RELR")
    {
        link_arguments(&["-Wl,-z,pack-relative-relocs"]);
    }
}

fn link_arguments(arguments: &[impl Display]) {
    for argument in arguments {
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn answer(question: &mut Command) -> String {
    let stdout = question.output().map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&stdout).trim().into()
}
