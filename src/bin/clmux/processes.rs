//! Waits for other processes and ends them. This is the only place that reads `/proc`, which
//! Linux and Android have, and macOS lacks.

use std::{fs, io};

use crate::wildcard::expand;

/// Restores the default for SIGCHLD. If whoever started us ignored that signal, the system would
/// discard our children's exit statuses.
pub fn allow_waiting() {
    // SAFETY: this installs no handler.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
}

pub fn kill_group(leader: u32) {
    // SAFETY: takes no pointer. The group is a probe's own.
    unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
}

/// The command that `doctor` runs shares our process group, so that it can use the terminal. Where
/// `/proc` lists its children, they are ended too, since the one that hangs may be a script's child.
pub fn kill_with_descendants(id: u32) {
    let lists = expand("/proc".as_ref(), &format!("{id}/task/*/children"));
    let lists: Vec<_> = lists.iter().filter_map(|list| fs::read_to_string(list).ok()).collect();
    // SAFETY: takes no pointer. The process is the command, or one of its descendants.
    unsafe { libc::kill(id as libc::pid_t, libc::SIGKILL) };
    let children = lists.iter().flat_map(|list| list.split_whitespace());
    children.filter_map(|child| child.parse().ok()).for_each(kill_with_descendants);
}

/// Also true of a process that its parent has not waited for yet, where `/proc` shows that.
pub fn has_ended(id: u32) -> bool {
    // SAFETY: takes no pointer, and sends no signal.
    let status = unsafe { libc::kill(id as libc::pid_t, 0) };
    if status != 0 {
        return io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
    }
    let facts = fs::read(format!("/proc/{id}/status")).unwrap_or_default();
    memchr::memmem::find(&facts, b"\nState:\tZ").is_some()
}
