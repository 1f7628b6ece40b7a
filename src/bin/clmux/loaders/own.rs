//! Finds the library that came with this command.

use std::env::consts::DLL_SUFFIX;
use std::path::PathBuf;

use clmux::discovery::trust;
use clmux::os;

use super::identity::{OURS, identify};
use crate::error::Result;

pub struct OwnLibrary {
    /// The path has no link in it, because the library finds its prefix from its path.
    pub file: PathBuf,
    /// A folder that has it under its plain name, unless that is shared with other libraries.
    pub own_folder: Option<PathBuf>,
}

impl OwnLibrary {
    pub fn find() -> Result<Self> {
        let command = os::own_file()?;
        let beside = command.parent().unwrap_or(&command);
        let shared = beside.with_file_name("lib");
        // `pip install --target` keeps only the Python package's copy.
        let package = beside.with_file_name("clmux");
        let folders = [beside.into(), shared.join("clmux"), shared.clone(), package];
        let name = format!("libOpenCL{DLL_SUFFIX}");
        let found = folders.iter().find_map(|folder| {
            let file = folder.join(&name).canonicalize().ok()?;
            let own_folder = (*folder != shared).then(|| folder.clone());
            (identify(&file) == Some(OURS)).then_some(Self { file, own_folder })
        });
        let found = found.ok_or_else(|| {
            let folders = folders.map(|folder| folder.display().to_string()).join(", ");
            let cure = "install a package of clmux, or run `make install` in its source folder";
            format!("clmux's {name} is in none of {folders}; {cure}")
        })?;
        // The library must be as safe as the command. With that in /tmp/mine, anyone can make /tmp/lib.
        if let Err(why) = trust::check_for(&command, &found.file)
            && trust::check_for(&command, &command).is_ok()
        {
            return Err(format!("{} is not safe to load: {why}", found.file.display()).into());
        }
        Ok(found)
    }
}
