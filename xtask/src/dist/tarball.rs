//! Tarballs for Linux and macOS, which work wherever they are unpacked.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use super::Release;
use crate::project::VERSION;
use crate::target::{Processor, System, Target};

/// The name of the tarball's folder, and of its file before `.tar.gz`. It ends as `uname -m` answers.
pub fn name(target: Target) -> String {
    let platform = match (target.system, target.processor) {
        (System::Macos, Processor::Arm64) => "macos-arm64",
        (System::Macos, _) => "macos-x86_64",
        (_, Processor::Arm64) => "linux-aarch64",
        _ => "linux-x86_64",
    };
    format!("clmux-{VERSION}-{platform}")
}

/// Gives the folder that was packed.
pub fn build(release: &Release, target: Target) -> Result<PathBuf> {
    let (sh, name) = (&release.project.sh, name(target));
    let (prefix, tree) = (format!("/{name}"), release.scratch(&name));
    release.stage(target, &release.scratch(""), &prefix, "lib")?;
    let pkg_config = tree.join("lib/pkgconfig/OpenCL.pc");
    sh.write_file(&pkg_config, sh.read_file(&pkg_config)?.replace(&prefix, "${pcfiledir}/../.."))?;
    pack(release, &name, &name)?;
    Ok(tree)
}

/// Packs a folder in the scratch folder as `name.tar.gz`.
pub fn pack(release: &Release, folder: &str, name: &str) -> Result<()> {
    let (scratch, dist) = (release.scratch(""), &release.dist);
    let tar = cmd!(
        release.project.sh,
        "tar -C {scratch} --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX
            -czf {dist}/{name}.tar.gz {folder}"
    );
    Ok(tar.quiet().run()?)
}
