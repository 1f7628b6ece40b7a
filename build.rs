//! Tells the linker what makes this library a drop-in: its name and its symbol versions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

#[path = "src/api/table.rs"]
mod table;

macro_rules! symbol_versions {
    ($($name:ident $version:tt $arguments:tt -> $returned:ty, on $routing:ident $key:tt $(, fails $status:ident)?;)*) => {
        [$((stringify!($name), $version)),*]
    };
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
            link_with_versions()?;
            link_compactly();
        }
    }
    Ok(())
}

fn link_elf(soname: &str) {
    // -Bsymbolic keeps a preloaded library from capturing our own addresses; nodelete pins us.
    link_arguments(&[&format!("-Wl,-soname,{soname}"), "-Wl,-Bsymbolic", "-Wl,-z,nodelete"]);
}

fn link_with_versions() -> io::Result<()> {
    let mut nodes = BTreeMap::<&str, String>::new();
    for (name, version) in opencl_functions!(symbol_versions) {
        if !version.is_empty() {
            *nodes.entry(version).or_default() += &format!("    {name};\n");
        }
    }
    // Without `local`, zig's linker also exports some of Rust's own symbols.
    let node =
        |(version, names)| format!("OPENCL_{version} {{\n  global:\n{names}  local: *;\n}};\n");
    let script = Path::new(&variable("OUT_DIR")).join("versions.map");
    fs::write(&script, nodes.into_iter().map(node).collect::<String>())?;
    link_arguments(&[&format!("-Wl,--version-script={}", script.display())]);

    // Only lld takes a second script beside rustc's own. Where the toolchain brings no lld, as
    // with a distribution's Rust, the system's is used.
    let toolchain = answer(&variable("RUSTC"), "--print=sysroot").unwrap_or_default();
    let bundled = toolchain.join("lib/rustlib").join(variable("HOST")).join("bin/gcc-ld");
    if bundled.is_dir() {
        link_arguments(&[&format!("-B{}", bundled.display())]);
    }
    link_arguments(&["-fuse-ld=lld"]);
    Ok(())
}

/// Only against a glibc on disk: zig brings its own, and refuses these options.
fn link_compactly() {
    let linker = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let libc = answer(&linker, "-print-file-name=libc.so.6").and_then(|libc| fs::read(libc).ok());
    let Some(libc) = libc.filter(|_| variable("CARGO_CFG_TARGET_ENV") == "gnu") else { return };
    link_arguments(&["-Wl,--icf=all", "-Wl,-O2"]);
    // Every slot of every table takes a relocation. glibc reads their packed form from 2.36.
    if String::from_utf8_lossy(&libc).contains("GLIBC_ABI_DT_RELR") {
        link_arguments(&["-Wl,-z,pack-relative-relocs"]);
    }
}

fn link_arguments(arguments: &[&str]) {
    for argument in arguments {
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn answer(program: &str, question: &str) -> Option<PathBuf> {
    let output = Command::new(program).arg(question).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
