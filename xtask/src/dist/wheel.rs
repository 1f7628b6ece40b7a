//! Python wheels, made by the same build backend that pip runs on a git URL.

use anyhow::Result;
use xshell::cmd;

use super::Release;
use crate::target::{GLIBC, Processor, System, Target};

pub fn build(release: &Release, target: Target) -> Result<()> {
    let platform = match (target.system, target.processor) {
        (System::Macos, Processor::Arm64) => format!("macosx_{}_arm64", target.oldest_macos()),
        (System::Macos, _) => format!("macosx_{}_x86_64", target.oldest_macos()),
        (_, Processor::Arm64) => format!("manylinux_{GLIBC}_aarch64"),
        _ => format!("manylinux_{GLIBC}_x86_64"),
    };
    let (tools, dist) = (release.project.provide("python-tools")?, &release.dist);
    cmd!(release.project.sh, "{tools}/bin/hatchling build --target wheel --directory {dist}")
        .env("CLMUX_BUILT", release.binaries(target))
        .env("CLMUX_WHEEL_PLATFORM", platform.replace('.', "_"))
        .output()?;
    Ok(())
}
