//! A linker for each system. Where the system's own libraries aren't at hand, it links against
//! stubs, which list their symbols. An import that the real system lacks then fails the link.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use xshell::{Cmd, cmd};

use crate::project::{Project, say};
use crate::target::{ANDROID_API, Target};

/// zig can link against any version of glibc, and brings an unwinder that it links statically.
pub fn with_zig<'a>(project: &'a Project, target: &str) -> Result<Cmd<'a>> {
    let programs = project.provide("zigbuild")?.join("bin");
    let cargo = cmd!(project.sh, "{programs}/cargo-zigbuild zigbuild --target {target}");
    Ok(cargo.env("CARGO_ZIGBUILD_PYTHON_PATH", programs.join("python")))
}

pub fn for_macos<'a>(project: &Project, target: Target, cargo: Cmd<'a>) -> Result<Cmd<'a>> {
    if project.about_rustc("host")?.ends_with("-darwin") {
        return Ok(cargo);
    }
    let stubs = stub_folder(project, target)?;
    // The list names two variants of arm64e. Plain arm64 has the same symbols, but lld wants it named.
    let list = project.provide("zig")?.join("lib/libc/darwin/libSystem.tbd");
    let list = project.sh.read_file(list)?.replace("arm64e.x1-", "arm64-");
    for name in ["System", "c", "m", "iconv"] {
        project.sh.write_file(stubs.join(format!("lib{name}.tbd")), &list)?;
    }
    // Unasked, the linker signs only arm64 files.
    let linker = clang(project, &stubs, &format!("--target={target} -Wl,-adhoc_codesign"))?;
    Ok(cargo.env(target.cargo_variable("LINKER"), linker).env("SDKROOT", stubs))
}

pub fn for_android(project: &Project, target: Target) -> Result<PathBuf> {
    let triple = format!("{}{ANDROID_API}", target.triple.replace("armv7", "armv7a"));
    if let Some(ndk) = ndk() {
        say(format_args!("linking with the NDK in {}", ndk.display()));
        let hosts = fs::read_dir(ndk.join("toolchains/llvm/prebuilt")).into_iter().flatten();
        let mut compilers =
            hosts.flatten().map(|host| host.path().join(format!("bin/{triple}-clang")));
        let missing = || format!("the NDK in {} has no {triple}-clang", ndk.display());
        return compilers.find(|compiler| compiler.exists()).with_context(missing);
    }

    let (sh, stubs) = (&project.sh, stub_folder(project, target)?);
    let options = format!("--target={triple} -Wl,-z,defs -Wl,-z,max-page-size=16384");
    let linker = clang(project, &stubs, &options)?;
    for library in ["libc.so", "libdl.so", "libm.so", "liblog.so"] {
        let lines = include_str!("../../android/symbols.txt").lines();
        let names =
            lines.filter_map(|line| line.strip_prefix(library)).flat_map(str::split_whitespace);
        let source: String = names.map(|name| format!("void {name}(void) {{}}\n")).collect();
        let link = cmd!(sh, "{linker} -w -fno-builtin -fno-unwind-tables -shared -nostdlib -xc -");
        link.arg(format!("-Wl,-soname,{library}"))
            .arg("-o")
            .arg(stubs.join(library))
            .stdin(source)
            .quiet()
            .run()?;
    }
    // These are the names that clang and rustc ask for. The linker takes an object by any name.
    for (object, source) in [
        ("crtbegin_so.o", "xtask/android/start.c"),
        ("crtbegin_dynamic.o", "xtask/android/start.c -DPROGRAM"),
        ("crtend_so.o", "-xc /dev/null"),
        ("crtend_android.o", "-xc /dev/null"),
        ("libunwind.a", "xtask/android/no_unwinder.c"),
    ] {
        let source = source.split(' ');
        cmd!(sh, "clang --target={triple} -O2 -fPIC -c {source...} -o {stubs}/{object}")
            .quiet()
            .run()?;
    }
    Ok(linker)
}

/// The NDK that a variable names, or else the newest in the Android SDK.
fn ndk() -> Option<PathBuf> {
    let named = |variables: &[&str]| {
        variables.iter().filter_map(env::var_os).find(|path| !path.is_empty()).map(PathBuf::from)
    };
    named(&["ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK", "NDK_HOME"]).or_else(|| {
        let sdk = named(&["ANDROID_HOME", "ANDROID_SDK_ROOT"])?;
        fs::read_dir(sdk.join("ndk")).ok()?.flatten().map(|entry| entry.path()).max()
    })
}

fn stub_folder(project: &Project, target: Target) -> Result<PathBuf> {
    Ok(project.sh.create_dir(project.target_folder.join(target.triple).join("stubs"))?)
}

/// Writes the script `cc`, which runs clang with the stubs beside it, and with lld.
fn clang(project: &Project, stubs: &Path, options: &str) -> Result<PathBuf> {
    project.need("clang", "clang")?;
    let rusts_lld = format!("lib/rustlib/{}/bin/gcc-ld", project.about_rustc("host")?);
    if !project.sysroot()?.join(&rusts_lld).is_dir() {
        project.need("ld.lld", "lld")?;
    }
    let script = stubs.join("cc");
    let folders =
        format!(r#"-B"$(rustc --print sysroot)/{rusts_lld}" -B"${{0%/*}}" -L"${{0%/*}}""#);
    project
        .write_script(&script, &format!(r#"exec clang -fuse-ld=lld {folders} {options} "$@""#))?;
    Ok(script)
}
