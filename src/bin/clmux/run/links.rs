//! Gives our library paths that the dynamic linker's variables can hold, by links where it has none.

use std::env;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use clmux::discovery::trust::check_for;
use clmux::os::{SYSTEM, System, effective_user};

use crate::error::Result;
use crate::loaders::OwnLibrary;

/// The names under which programs ask for a loader.
const NAMES: &[&str] = match SYSTEM {
    // The last two are the Khronos loader's real files, whose names a bundled copy keeps.
    System::MacOs => {
        &["libOpenCL.dylib", "libOpenCL.1.dylib", "libOpenCL.1.0.0.dylib", "libOpenCL.1.2.dylib"]
    }
    System::Linux | System::Android => &["libOpenCL.so", "libOpenCL.so.1"],
};

/// A path to preload, and a folder to search that displaces no other library.
pub fn nameable(OwnLibrary { file, own_folder }: OwnLibrary) -> Result<(PathBuf, PathBuf)> {
    // Only on Linux does one name do, because the preloaded library answers to its soname.
    let will_do = |folder: &PathBuf| {
        let has_names = SYSTEM == System::Linux || NAMES.iter().all(|it| folder.join(it).exists());
        has_names && is_plain(folder) && check_for(&file, folder).is_ok()
    };
    if let Some(folder) = own_folder.filter(will_do).filter(|_| is_plain(&file)) {
        return Ok((file, folder));
    }
    let (Some(real_folder), Some(name)) = (file.parent(), file.file_name()) else {
        return Err("the library's path names no file".into());
    };
    let links = folder_for(&file)?;
    for name in NAMES {
        unless_there(symlink(&file, links.join(name)))?;
    }
    // Through a link to its folder, the library still finds its prefix.
    unless_there(symlink(real_folder, links.join("folder")))?;
    Ok((if is_plain(&file) { file.clone() } else { links.join("folder").join(name) }, links))
}

/// The variables have no way to quote their separators, or the `$` of `$LIB`.
fn is_plain(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().iter().any(|byte| b" :;$".contains(byte))
}

/// Makes the folder for one library's links. Whoever can change it chooses the program's code.
fn folder_for(library: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    library.hash(&mut hasher);
    let temporary = env::temp_dir();
    let make = || -> Result<PathBuf> {
        let temporary = temporary.canonicalize()?;
        let users = temporary.join(format!("clmux-{}", effective_user()));
        let links = users.join(format!("links-{:016x}", hasher.finish()));
        if !is_plain(&links) {
            return Err("the dynamic linker can't take its name".into());
        }
        make_private(&users)?;
        make_private(&links)?;
        check_for(library, &links)?;
        Ok(links)
    };
    make().map_err(|why| {
        format!("can't keep links in {}: {why}; set TMPDIR to another folder", temporary.display())
            .into()
    })
}

/// The mode is given outright, since the user's umask may be 0.
fn make_private(folder: &Path) -> Result<()> {
    unless_there(DirBuilder::new().mode(0o755).create(folder))?;
    let found = fs::symlink_metadata(folder)?;
    if !found.is_dir() || found.uid() != effective_user() || found.mode() & 0o022 != 0 {
        return Err(format!("{} is not a folder that only you can change", folder.display()).into());
    }
    Ok(())
}

fn unless_there(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
