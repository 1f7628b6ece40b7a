//! The checks for macOS.

use std::fs;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::{Binary, after, expect};
use crate::target::Processor;

fn objdump(binary: &Binary, option: &str) -> Result<String> {
    binary.dump("llvm-objdump", &format!("--macho {option}"))
}

/// For the library and the command alike.
pub fn check_any(binary: &Binary) -> Result<()> {
    let headers = objdump(binary, "--private-headers")?;
    let field = |command: &str, label| after(label, headers.split_once(command)?.1).next();
    let processor = if binary.target.processor == Processor::Arm64 { "ARM64" } else { "X86_64" };
    let header = after("MH_MAGIC_64", &headers).next();
    expect("processor", Some(processor), header.and_then(|fields| fields.split(' ').next()))?;

    let oldest = field("LC_BUILD_VERSION", "minos").or(field("LC_VERSION_MIN_MACOSX", "version"));
    expect("oldest macOS", Some(binary.target.oldest_macos()), oldest)?;
    for command in headers.split("cmd LC_LOAD_DYLIB").skip(1) {
        let name = after("name", command).next().and_then(|name| name.split(' ').next());
        expect("dependency", Some("/usr/lib/libSystem.B.dylib"), name)?;
    }
    let signature = field("LC_CODE_SIGNATURE", "dataoff").context("it has no signature")?;
    check_signature(&fs::read(&binary.path)?, signature.parse()?)
}

pub fn check_library(library: &Binary) -> Result<()> {
    let libraries = objdump(library, "--dylibs-used")?;
    let identity = "@rpath/libOpenCL.1.dylib (compatibility version 1.0.0, current version 1.0.0)";
    expect("install name", Some(identity), libraries.lines().nth(1).map(str::trim))?;
    library.check_exports(after("  _", &objdump(library, "--exports-trie")?))?;
    check_unwind_tables(library)
}

/// A driver's exception passes through a function only if that function's encoding isn't zero.
fn check_unwind_tables(library: &Binary) -> Result<()> {
    let number = |text: &str| u64::from_str_radix(text.trim_prefix("0x").get(..8)?, 16).ok();
    let exports = objdump(library, "--exports-trie")?;
    let address =
        exports.lines().find(|line| line.ends_with(" _clGetPlatformIDs")).and_then(number);
    let tables = objdump(library, "--unwind-info")?;
    // One entry covers the functions that follow it, up to the next entry.
    let entries = after("function offset=", &tables).filter(|entry| entry.contains("encoding"));
    let covering = entries.take_while(|entry| number(entry) <= address).last();
    let encoding = covering.and_then(|entry| number(entry.rsplit('=').next()?));
    ensure!(encoding > Some(0), "clGetPlatformIDs has no unwind table");
    Ok(())
}

/// Checks an ad-hoc signature as the kernel does: it must hold the hash of every page before it.
fn check_signature(file: &[u8], offset: usize) -> Result<()> {
    const SIGNATURE_MAGIC: usize = 0xFADE_0CC0;
    const DIRECTORY_MAGIC: usize = 0xFADE_0C02;
    const AD_HOC: usize = 0x2;
    let word = |at: usize| -> Result<usize> {
        let bytes =
            file.get(at..).and_then(<[u8]>::first_chunk).context("its signature is cut off")?;
        Ok(u32::from_be_bytes(*bytes) as usize)
    };
    expect("start of the signature", SIGNATURE_MAGIC, word(offset)?)?;
    let directory = offset + word(offset + 16)?;
    expect("start of the signature's directory", DIRECTORY_MAGIC, word(directory)?)?;
    expect("kind of signature", AD_HOC, word(directory + 12)? & AD_HOC)?;
    expect("signed length", offset, word(directory + 32)?)?;

    let page_size = 1 << (word(directory + 36)? & 0xFF);
    let hashes: Vec<u8> = file[..offset].chunks(page_size).flat_map(Sha256::digest).collect();
    let stored = file.get(directory + word(directory + 16)?..).unwrap_or_default();
    ensure!(stored.starts_with(&hashes), "it has changed since it was signed");
    Ok(())
}
