//! Gives our library paths that the dynamic linker's variables can hold, by links where it has none.

use std::env::{self, consts::DLL_SUFFIX};
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use clmux::os::effective_user;

use crate::Result;
use crate::loaders::OwnLibrary;

const IS_MACOS: bool = cfg!(target_os = "macos");
const VERSIONED_NAME: &str = if IS_MACOS { "libOpenCL.1.dylib" } else { "libOpenCL.so.1" };

/// A path to preload, and a folder to search that displaces no other library.
pub fn nameable(OwnLibrary { file, own_folder }: OwnLibrary) -> Result<(PathBuf, PathBuf)> {
    // dyld looks for the versioned name itself, where ELF's linkers take the preloaded soname.
    if let Some(folder) =
        own_folder.filter(|folder| !IS_MACOS && is_plain(folder) && is_plain(&file))
    {
        return Ok((file, folder));
    }
    let mut hasher = DefaultHasher::new();
    file.hash(&mut hasher);
    let links = private_folder()?.join(format!("{:016x}", hasher.finish()));
    let (Some(real_folder), Some(name)) = (file.parent(), file.file_name()) else {
        return Err("the library's path names no file".into());
    };
    fs::create_dir_all(&links)?;
    unless_there(symlink(&file, links.join(format!("libOpenCL{DLL_SUFFIX}"))))?;
    unless_there(symlink(&file, links.join(VERSIONED_NAME)))?;
    // Through a link to its folder, the library still finds its prefix.
    unless_there(symlink(real_folder, links.join("folder")))?;
    Ok((if is_plain(&file) { file.clone() } else { links.join("folder").join(name) }, links))
}

/// The variables have no way to quote their separators, or the `$` of `$LIB`.
fn is_plain(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().iter().any(|byte| b" :;$".contains(byte))
}

/// Whoever can write there chooses the code that the program loads.
fn private_folder() -> Result<PathBuf> {
    let folder = std::path::absolute(env::temp_dir())?.join(format!("clmux-{}", effective_user()));
    let made = unless_there(DirBuilder::new().mode(0o755).create(&folder));
    let why = match made.and_then(|()| fs::symlink_metadata(&folder)) {
        Err(error) => error.to_string(),
        Ok(found)
            if !found.is_dir() || found.uid() != effective_user() || found.mode() & 0o022 != 0 =>
        {
            "it is not a folder that only you can change".into()
        }
        Ok(_) if !is_plain(&folder) => "the dynamic linker can't take its name".into(),
        Ok(_) => return Ok(folder),
    };
    Err(format!("can't keep links in {}: {why}; set TMPDIR to another folder", folder.display())
        .into())
}

fn unless_there(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
