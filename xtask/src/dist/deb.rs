//! Packages for dpkg: Debian's and Termux's.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::Release;
use crate::project::VERSION;
use crate::target::{Processor, Target};

const TERMUX_PREFIX: &str = "/data/data/com.termux/files/usr";

pub fn for_debian(release: &Release, target: Target) -> Result<()> {
    let (architecture, libdir) = match target.processor {
        Processor::Arm64 => ("arm64", "lib/aarch64-linux-gnu"),
        _ => ("amd64", "lib/x86_64-linux-gnu"),
    };
    let (sh, root) = (&release.project.sh, release.scratch(architecture));
    release.stage(target, &root, "/usr", libdir)?;

    // These are Debian's own conventions.
    let (library, share) = (format!("usr/{libdir}/libOpenCL.so.1.0.0"), root.join("usr/share"));
    fs::set_permissions(root.join(library), Permissions::from_mode(0o644))?;
    fs::rename(share.join("zsh/site-functions"), share.join("zsh/vendor-completions"))?;
    let mut copyright = String::new();
    for licence in sh.read_dir(share.join("doc/clmux"))? {
        copyright += &(sh.read_file(&licence)? + "\n");
        sh.remove_path(licence)?;
    }
    sh.write_file(share.join("doc/clmux/copyright"), copyright)?;
    pack(release, &root, "debian", architecture)
}

pub fn for_termux(release: &Release, target: Target) -> Result<()> {
    let architecture = match target.processor {
        Processor::Arm64 => "aarch64",
        Processor::Arm => "arm",
        _ => "x86_64",
    };
    let root = release.scratch(architecture);
    release.stage(target, &root, TERMUX_PREFIX, "lib")?;
    pack(release, &root, "termux", architecture)
}

/// `templates` is the folder in `packaging` that has the control files.
fn pack(release: &Release, root: &Path, templates: &str, architecture: &str) -> Result<()> {
    let (sh, dist) = (&release.project.sh, &release.dist);
    cmd!(sh, "find {root} -path '*/share/man/*' -type f -exec gzip -9n '{}' +").quiet().run()?;
    let usage = cmd!(sh, "du -sk {root}").read()?;
    let size = usage.split_whitespace().next().unwrap_or_default();
    let checksums = {
        let _in_root = sh.push_dir(root);
        cmd!(sh, "find . -type f -exec md5sum '{}' +").read()?.replace("  ./", "  ")
    };
    sh.write_file(root.join("DEBIAN/md5sums"), checksums + "\n")?;
    for file in fs::read_dir(sh.current_dir().join("packaging").join(templates))? {
        let name = file?.file_name();
        let values = [("ARCHITECTURE", architecture), ("SIZE", size)];
        let text = release.template(&format!("{templates}/{}", name.display()), &values)?;
        let lines = text.split_inclusive('\n').filter(|line| !line.starts_with('#'));
        sh.write_file(root.join("DEBIAN").join(name), lines.collect::<String>())?;
    }
    cmd!(sh, "chmod -R go=rX {root}").quiet().run()?;
    let file = dist.join(format!("clmux_{VERSION}_{architecture}.deb"));
    cmd!(sh, "dpkg-deb --root-owner-group -Zxz -z3 --build {root} {file}").output()?;
    Ok(())
}
