//! Tells loaders' files apart without loading them, and finds our own library.

use std::env::consts::DLL_SUFFIX;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::Result;

pub const OURS: &str = "clmux";

/// Each loader's name, and what it answers about itself through `cl_loader_info`.
const SIGNATURES: [(&str, &str); 3] = [
    (OURS, "The clmux project"),
    ("ocl-icd", "OCL Icd free software"),
    ("the Khronos loader", "Khronos OpenCL ICD Loader"),
];

pub fn identify(file: &Path) -> Option<&'static str> {
    let bytes = fs::read(file).ok()?;
    let has = |text: &str| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
    SIGNATURES.into_iter().find(|(_, signature)| has(signature)).map(|(name, _)| name)
}

/// The library that came with this command.
pub struct OwnLibrary {
    /// With no link in it: the library finds its prefix from its path.
    pub file: PathBuf,
    /// A folder that has it under its plain name, unless that is shared with other libraries.
    pub own_folder: Option<PathBuf>,
}

impl OwnLibrary {
    pub fn find() -> Result<Self> {
        let command = env::current_exe()?.canonicalize()?;
        let beside = command.parent().unwrap_or(&command);
        let shared = beside.with_file_name("lib");
        let folders = [beside.into(), shared.join("clmux"), shared.clone()];
        let name = format!("libOpenCL{DLL_SUFFIX}");
        let found = folders.iter().find_map(|folder| {
            let file = folder.join(&name).canonicalize().ok()?;
            let own_folder = (*folder != shared).then(|| folder.clone());
            (identify(&file) == Some(OURS)).then_some(Self { file, own_folder })
        });
        found.ok_or_else(|| {
            let folders = folders.map(|folder| folder.display().to_string()).join(", ");
            let advice = "run `make install` in clmux's source folder";
            format!("clmux's {name} is in none of {folders}; {advice}").into()
        })
    }
}
