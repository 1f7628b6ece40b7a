//! Finds files by a pattern, as a shell does.

use std::fs;
use std::path::{Path, PathBuf};

use clmux::text::matches;

/// The paths under `folder` that fit a pattern, in name order. Each part may have `*` in it.
pub fn expand(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![folder.into()], |folders, part| {
        let children = |folder: PathBuf| -> Vec<PathBuf> {
            if !part.contains('*') {
                return [folder.join(part)].into_iter().filter(|path| path.exists()).collect();
            }
            let mut entries: Vec<_> =
                fs::read_dir(folder).into_iter().flatten().flatten().collect();
            entries.retain(|entry| matches(part, &entry.file_name().to_string_lossy()));
            entries.sort_by_key(fs::DirEntry::file_name);
            entries.iter().map(fs::DirEntry::path).collect()
        };
        folders.into_iter().flat_map(children).collect()
    })
}
