//! Tells which loader a file is.

use std::fs;
use std::path::Path;

pub const OURS: &str = "clmux";
pub const APPLE: &str = "Apple's framework";

/// Each loader's name, and what it answers about itself through `cl_loader_info`.
const SIGNATURES: [(&str, &str); 3] = [
    (OURS, "The clmux project"),
    ("ocl-icd", "OCL Icd free software"),
    ("the Khronos loader", "Khronos OpenCL ICD Loader"),
];

/// The name of the loader in a file, if it is one that we know.
pub fn identify(file: &Path) -> Option<&'static str> {
    if is_framework(file) {
        return Some(APPLE);
    }
    let bytes = fs::read(file).ok()?;
    let has = |text: &str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
    SIGNATURES.into_iter().find(|(_, signature)| has(signature)).map(|(name, _)| name)
}

pub fn is_framework(path: &Path) -> bool {
    path.ends_with("OpenCL") && path.iter().any(|part| part == "OpenCL.framework")
}

pub fn is_named_like_a_loader(name: &Path) -> bool {
    name.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"libOpenCL"))
}
