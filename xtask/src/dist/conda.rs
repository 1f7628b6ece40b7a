//! A conda channel, made from the tarballs' files by rattler-build.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::{Release, tarball};
use crate::project::VERSION;
use crate::target::{GLIBC, Processor, System, Target};

const CHANNEL: &str = "conda";

pub fn build(release: &Release, target: Target, tree: &Path) -> Result<()> {
    let (platform, oldest_system) = match (target.system, target.processor) {
        (System::Macos, Processor::Arm64) => ("osx-arm64", target.oldest_macos()),
        (System::Macos, _) => ("osx-64", target.oldest_macos()),
        (_, Processor::Arm64) => ("linux-aarch64", GLIBC),
        _ => ("linux-64", GLIBC),
    };
    let tools = release.project.provide("conda rattler-build rattler-build")?;
    let output = release.scratch(CHANNEL);
    let build = cmd!(
        release.project.sh,
        "{tools}/bin/rattler-build build --quiet --recipe packaging/conda/recipe.yaml --test skip
            --target-platform {platform} --output-dir {output} --channel conda-forge
            --package-format conda:9"
    );
    let settings = [("CLMUX_VERSION", VERSION), ("CLMUX_OLDEST_SYSTEM", oldest_system)];
    Ok(build.env("CLMUX_TREE", tree).envs(settings).quiet().run()?)
}

/// A release can only have files attached, so the channel is also packed into one.
pub fn finish_channel(release: &Release) -> Result<()> {
    let (sh, channel, dist) = (&release.project.sh, release.scratch(CHANNEL), &release.dist);
    for path in sh.read_dir(&channel)? {
        if !path.join("repodata.json").exists() {
            sh.remove_path(path)?;
        }
    }
    tarball::pack(release, CHANNEL, &format!("conda-channel-{VERSION}"))?;
    Ok(cmd!(sh, "cp -R {channel} {dist}").quiet().run()?)
}
