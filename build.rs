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
        "macos" => link_arguments([
            "-Wl,-install_name,@rpath/libOpenCL.1.dylib",
            "-Wl,-compatibility_version,1.0.0",
            "-Wl,-current_version,1.0.0",
            // Homebrew and app bundles write a longer install name into the file.
            "-Wl,-headerpad_max_install_names",
        ]),
        "android" => {
            // On Android an unversioned symbol satisfies a versioned reference, so ours have none.
            link_elf("libOpenCL.so");
            link_arguments(["-Wl,-z,max-page-size=16384"]);
        }
        _ => {
            link_elf("libOpenCL.so.1");
            write_version_script()?;
            link_for_linux();
        }
    }
    Ok(())
}

fn link_elf(soname: &str) {
    // -Bsymbolic keeps a preloaded library from capturing the addresses of our own functions, and
    // nodelete keeps the library loaded when a program closes it.
    link_arguments([format!("-Wl,-soname,{soname}").as_str(), "-Wl,-Bsymbolic", "-Wl,-z,nodelete"]);
}

/// Each exported function, with the name of its symbol version.
fn exports() -> impl Iterator<Item = (&'static str, String)> {
    let exported = SYMBOL_VERSIONS.iter().filter(|(_, version)| !version.is_empty());
    exported.map(|(name, version)| (*name, format!("OPENCL_{version}")))
}

fn write_version_script() -> io::Result<()> {
    let mut nodes = BTreeMap::<String, String>::new();
    for (name, version) in exports() {
        *nodes.entry(version).or_default() += &format!("    {name};\n");
    }
    // Without `local`, zig's linker also exports some of Rust's own symbols.
    let node = |(version, names)| format!("{version} {{\n  global:\n{names}  local: *;\n}};\n");
    let script = Path::new(&variable("OUT_DIR")).join("versions.map");
    fs::write(&script, nodes.into_iter().map(node).collect::<String>())?;
    link_arguments([format!("-Wl,--version-script={}", script.display())]);
    Ok(())
}

/// rustc passes a version script of its own. GNU ld refuses a second one, so the linker must be lld,
/// or zig's, which takes the last script and needs nothing more.
fn link_for_linux() {
    // Otherwise Cargo keeps this script's answers when only the linker changes.
    let target = variable("TARGET").to_uppercase().replace(['-', '.'], "_");
    println!("cargo::rerun-if-env-changed=CARGO_TARGET_{target}_LINKER");
    let compiler = env::var("RUSTC_LINKER").unwrap_or_else(|_| "cc".into());
    let ask =
        |options: &[String], question| answer(Command::new(&compiler).args(options).arg(question));
    let is_lld = |options: &Vec<String>| ask(options, "-Wl,--version").contains("LLD");
    let Some(lld) = ways_to_ask_for_lld().into_iter().find(is_lld) else {
        if ask(&[], "-Wl,--version").contains("GNU") {
            println!(
                "cargo::error=clmux needs the lld linker, and `{compiler} -fuse-ld=lld` finds none. \
                 Install your system's `lld` package (on Debian or Ubuntu: sudo apt install lld), \
                 or Rust from rustup, which brings it."
            );
        }
        return;
    };
    link_arguments(&lld);
    // In lld, rustc's script wins unless a reference names the symbol with its version. A `.symver`
    // directive would do too, but nobody could then link libOpenCL.a into a shared library.
    link_arguments(exports().map(|(name, version)| format!("-Wl,-u,{name}@@{version}")));
    link_arguments(["-Wl,--icf=all", "-Wl,-O2"]);

    if variable("CARGO_CFG_TARGET_ENV") == "gnu" {
        // Rust's usual unwinder is libgcc_s, which every program would have to load as it starts.
        if Path::new(&ask(&lld, "-print-file-name=libgcc_eh.a")).is_absolute() {
            println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        }
        // Every slot of every table takes a relocation. glibc reads their packed form from 2.36.
        let glibc = fs::read(ask(&lld, "-print-file-name=libc.so.6")).unwrap_or_default();
        if String::from_utf8_lossy(&glibc).contains("GLIBC_ABI_DT_RELR") {
            link_arguments(["-Wl,-z,pack-relative-relocs"]);
        }
    }
}

/// The compiler's options for the lld that rustup's Rust brings, and for the system's.
fn ways_to_ask_for_lld() -> [Vec<String>; 2] {
    let toolchain = answer(Command::new(variable("RUSTC")).arg("--print=sysroot"));
    let bundled = format!("-B{toolchain}/lib/rustlib/{}/bin/gcc-ld", variable("HOST"));
    [vec![bundled, "-fuse-ld=lld".into()], vec!["-fuse-ld=lld".into()]]
}

fn link_arguments(arguments: impl IntoIterator<Item: Display>) {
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
