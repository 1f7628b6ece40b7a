//! Answers questions about loaders by reading files: which loader a file is, which one a program
//! gets, and where our own library is. Nothing here loads a library or runs the user's program.

mod binary;
mod bionic;
mod commands;
mod dyld;
mod elf;
mod identity;
mod linking;
mod own;

use std::path::{Path, PathBuf};

pub use binary::{Binary, Format};
pub use commands::{locate, shebang};
pub use identity::{APPLE, OURS, identify, is_named_like_a_loader};
pub use linking::{Linking, Loader};
pub use own::OwnLibrary;

use crate::error::Result;

/// What the dynamic linker does when it loads a program or a library.
pub fn examine(file: &Path) -> Result<Linking> {
    let own = Binary::of_this_command()?;
    let binary = Binary::read(file)?;
    if let Some(binary) = binary.as_ref().filter(|binary| binary.format != own.format) {
        let (file, format) = (file.display(), binary.format);
        return Err(format!("{file} is for another system: its format is {format:?}").into());
    }
    // A script has no search path of its own, and neither has this command.
    let binary = binary.as_ref().unwrap_or(&own);
    match own.format {
        Format::Elf => elf::examine(binary, &own),
        Format::MachO => {
            let foreign = Some(binary.architecture).filter(|&its| its != own.architecture);
            Ok(Linking { foreign, ..dyld::examine(binary) })
        }
    }
}

/// The loader of the programs that bring none, if there is one and it is not clmux.
pub fn foreign_system_loader() -> Option<PathBuf> {
    // This command links no loader, so it stands for such a program.
    let linking = examine(&clmux::os::own_file().ok()?).ok()?;
    linking.loader.other_than_clmux().map(Into::into)
}
