//! The checks for Linux and Android.

use anyhow::{Context, Result, ensure};

use super::{Binary, after, expect};
use crate::target::{ANDROID_API, GLIBC, Processor, System};

fn readelf(binary: &Binary, option: &str) -> Result<String> {
    binary.dump("llvm-readelf", option)
}

/// For the library and the command alike.
pub fn check_any(binary: &Binary) -> Result<()> {
    let processor = match binary.target.processor {
        Processor::X86_64 => "Advanced Micro Devices X86-64",
        Processor::X86 => "Intel 80386",
        Processor::Arm64 => "AArch64",
        Processor::Arm => "ARM",
    };
    let header = readelf(binary, "--file-header")?;
    expect("processor", Some(processor), after("Machine:", &header).next())?;

    let system_libraries: &[&str] = match binary.target.system {
        System::Glibc => &["[libc.so.6", "[libm.so", "[libdl.so", "[libpthread.so", "[ld-linux"],
        System::Android => &["[libc.so]", "[libm.so]", "[libdl.so]", "[liblog.so]"],
        _ => &["[libc.so]"],
    };
    for needed in after("Shared library:", &readelf(binary, "--dynamic")?) {
        ensure!(system_libraries.iter().any(|name| needed.starts_with(name)), "it needs {needed}");
    }
    match binary.target.system {
        System::Glibc => check_glibc_version(binary),
        System::Android => check_android(binary),
        _ => Ok(()),
    }
}

fn check_glibc_version(binary: &Binary) -> Result<()> {
    let numbers = |version: &str| version.split('.').map(|part| part.parse().ok()).collect();
    let oldest: Option<Vec<u32>> = numbers(GLIBC);
    for need in after("Name: GLIBC_", &readelf(binary, "--version-info")?) {
        let version = need.split(' ').next().unwrap_or(need);
        ensure!(
            numbers(version).is_some() && numbers(version) <= oldest,
            "it needs glibc {version}"
        );
    }
    Ok(())
}

fn check_android(binary: &Binary) -> Result<()> {
    for segment in after("LOAD ", &readelf(binary, "--segments")?) {
        expect("alignment for 16 KiB pages", Some("0x4000"), segment.split(' ').next_back())?;
    }
    let notes = readelf(binary, "--notes")?;
    let (_, identity) = notes.split_once("Android").context("it has no note of its API level")?;
    let level = after("description data:", identity).next().and_then(|bytes| bytes.get(..2));
    expect("API level", Some(format!("{ANDROID_API:02x}").as_str()), level)
}

pub fn check_library(library: &Binary) -> Result<()> {
    let is_android = library.target.system == System::Android;
    let soname = if is_android { "[libOpenCL.so]" } else { "[libOpenCL.so.1]" };
    let dynamic = readelf(library, "--dynamic")?;
    expect("soname", Some(soname), after("Library soname:", &dynamic).next())?;
    for (flag, wanted) in [("SYMBOLIC", true), ("NODELETE", true), ("TEXTREL", false)] {
        expect(&format!("flag {flag}"), wanted, dynamic.contains(flag))?;
    }
    let exports = library.dump("llvm-nm", "--dynamic --defined-only --just-symbol-name")?;
    library.check_exports(exports.lines())?;
    check_unwind_tables(library)
}

/// A driver's exception passes through a function only if that function has an entry.
fn check_unwind_tables(library: &Binary) -> Result<()> {
    let symbols = library.dump("llvm-nm", "--dynamic --defined-only")?;
    let line = symbols.lines().find(|line| line.contains(" clGetPlatformIDs"));
    let address = line.and_then(|line| line.split(' ').next()).context("no clGetPlatformIDs")?;
    let address = u64::from_str_radix(address, 16)?;
    let tables = library.dump("llvm-readobj", "--unwind")?;
    let has_entry = if library.target.processor == Processor::Arm {
        // One entry covers the functions that follow it, up to the next entry.
        let entries = tables.split("FunctionAddress: 0x").skip(1);
        let start = |entry: &str| u64::from_str_radix(entry.lines().next()?, 16).ok();
        let covering = entries.take_while(|entry| start(entry) <= Some(address)).last();
        covering.is_some_and(|entry| !entry.contains("CantUnwind"))
    } else {
        after("initial_location:", &tables).any(|start| start == format!("{address:#x}"))
    };
    ensure!(has_entry, "clGetPlatformIDs has no unwind table");
    Ok(())
}
