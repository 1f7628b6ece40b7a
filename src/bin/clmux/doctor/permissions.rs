//! Whether this user may open a GPU's device files, and how to get that right.

use std::ffi::{CStr, CString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::findings::Finding;
use crate::shell;

const GROUP_MAY_USE: u32 = 0o060;
const ALL_MAY_USE: u32 = 0o666;

pub fn forbidden(subject: &str, files: &[PathBuf]) -> Option<Finding> {
    let denied: Vec<_> =
        files.iter().filter(|file| !is_allowed(file, libc::R_OK | libc::W_OK)).collect();
    let metadata = fs::metadata(denied.first()?).ok();
    let (group, mode) = metadata.map_or((0, 0), |it| (it.gid(), it.mode()));
    let names: Vec<_> = denied.iter().map(|file| file.display().to_string()).collect();
    let cause = format!("you have no permission to use {}", names.join(" and "));
    let finding = |fix: &str| Finding::new(subject, cause, fix);
    Some(if mode & ALL_MAY_USE == ALL_MAY_USE {
        finding(
            "the file's mode allows it, so a sandbox forbids it: ask for a GPU when you start the \
             batch job, service or container",
        )
    } else if group == 0 || mode & GROUP_MAY_USE != GROUP_MAY_USE {
        finding("ask the administrator for read and write access to it")
    } else if let Some(name) = group_name(group) {
        let command = format!("sudo usermod -aG {} \"$USER\"", shell::quote(name));
        finding(&format!(
            "join its group and log in again; in a container, use --group-add {group}"
        ))
        .with_command(command)
    } else {
        finding(&format!("join group {group}; in a container, use --group-add {group}"))
    })
}

/// Asks instead of trying, because opening a GPU's file wakes the GPU.
pub fn is_allowed(file: &Path, access: libc::c_int) -> bool {
    // SAFETY: the path is a C string.
    CString::new(file.as_os_str().as_bytes())
        .is_ok_and(|path| unsafe { libc::access(path.as_ptr(), access) } == 0)
}

fn group_name(id: u32) -> Option<String> {
    let (mut group, mut found) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut());
    let mut texts = vec![0; 1 << 20];
    // SAFETY: the buffers have the sizes given, and `found` is NULL or points into them.
    unsafe {
        libc::getgrgid_r(id, group.as_mut_ptr(), texts.as_mut_ptr(), texts.len(), &mut found);
        Some(CStr::from_ptr(found.as_ref()?.gr_name).to_string_lossy().into())
    }
}
