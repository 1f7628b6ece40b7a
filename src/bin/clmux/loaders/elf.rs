//! Asks the dynamic linker of Linux or Android what it would load, with its `--list` option.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use clmux::os::{SYSTEM, System};

use super::binary::Binary;
use super::bionic;
use super::linking::{Linking, Loader};
use crate::error::Result;

pub fn examine(binary: &Binary, own: &Binary) -> Result<Linking> {
    if binary.architecture != own.architecture {
        return Err("the program is for another architecture; ask a clmux built for that".into());
    }
    // The program's own linker is never run, since it could be any program.
    let linker =
        own.interpreter.as_ref().ok_or("this build of clmux has no dynamic linker to ask")?;
    let command = |file: &Binary| {
        let mut command = Command::new(linker);
        command.arg("--list").arg(&file.path);
        command
    };
    // A static program can't be listed. It has no search path of its own, like this command.
    let binary = if binary.needs.is_empty() { own } else { binary };
    // Older Android linkers lack the option, and some of them report success all the same.
    if SYSTEM == System::Android && list(&mut command(own), own)?.libraries.is_empty() {
        return Ok(bionic::examine(binary));
    }
    // A preloaded name is looked for just as `dlopen` would look for it.
    let open = |name| match list(command(binary).env("LD_PRELOAD", name), binary).ok()?.loader {
        Loader::Linked(loader) => Some(loader),
        _ => None,
    };
    let linking = list(&mut command(binary), binary)?;
    Ok(linking.or_opened(|| ["libOpenCL.so.1", "libOpenCL.so"].into_iter().find_map(open)))
}

fn list(command: &mut Command, binary: &Binary) -> Result<Linking> {
    let output = command.output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        let line =
            message.trim_end().lines().next_back().unwrap_or("the dynamic linker refuses it");
        // glibc and bionic both name the program before they give the cause.
        let cause = line.split_once("shared libraries: ").or_else(|| line.split_once("\": "));
        let cause = cause.map_or(line, |(_, cause)| cause);
        return Ok(Linking::refused(cause.into()));
    }
    let mut linking = Linking::default();
    for path in output.stdout.split(|&byte| byte == b'\n').filter_map(listed_path) {
        let library = Binary::loadable(path, binary.architecture);
        linking.add(path.into(), library.is_some_and(|library| library.defines_opencl));
    }
    Ok(linking)
}

/// The path in `name => path (0x...)`, or in `path (0x...)`.
fn listed_path(line: &[u8]) -> Option<&Path> {
    let line = &line[..line.windows(4).rposition(|part| part == b" (0x")?];
    let start = line.windows(4).position(|part| part == b" => ").map_or(0, |arrow| arrow + 4);
    let path = line[start..].trim_ascii_start();
    path.contains(&b'/').then(|| OsStr::from_bytes(path).as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_is_read_back_from_the_linker_s_list() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let parts = [&b"a"[..], b" ", b"/", b" (0x", b")", b"=>", b"\xff"];
            let tail = (0..random.usize(..8)).flat_map(|_| random.choice(parts).unwrap());
            let path: Vec<u8> = b"/".iter().chain(tail).copied().collect();
            let line = [b"\tlibx.so.1 => ", &path[..], b" (0x00007f00)"].concat();
            assert_eq!(listed_path(&line).unwrap().as_os_str().as_bytes(), path);
        }
        assert_eq!(listed_path(b"\t/a b/c.so (0x1)"), Some("/a b/c.so".as_ref()));
        assert_eq!(listed_path(b"\tlinux-vdso.so.1 (0x1)"), None);
        assert_eq!(listed_path(b"\tlibx.so => not found"), None);
    }
}
