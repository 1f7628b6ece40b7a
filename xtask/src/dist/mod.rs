//! `make dist`: every package, built in `target/dist` from the cross-built binaries.

mod aar;
mod conda;
mod deb;
mod homebrew;
mod release;
mod tarball;
mod wheel;

use anyhow::{Result, ensure};
use xshell::cmd;

use self::release::Release;
use crate::project::Project;
use crate::target::{System, Target};

pub fn run(project: &Project, targets: &[Target]) -> Result<()> {
    let targets: Vec<_> = targets.iter().copied().filter(|target| target.is_released()).collect();
    ensure!(!targets.is_empty(), "that target has no packages; `make cross` builds it");
    let release = Release::prepare(project, &targets)?;
    let (phones, desktops): (Vec<_>, Vec<_>) =
        targets.iter().partition(|target| target.system == System::Android);

    for &target in &desktops {
        let tree = tarball::build(&release, target)?;
        conda::build(&release, target, &tree)?;
        wheel::build(&release, target)?;
        if target.system == System::Glibc {
            deb::for_debian(&release, target)?;
        }
    }
    if !desktops.is_empty() {
        conda::finish_channel(&release)?;
        homebrew::build(&release, &desktops)?;
    }
    for &target in &phones {
        deb::for_termux(&release, target)?;
    }
    if !phones.is_empty() {
        aar::build(&release, &phones)?;
    }
    write_checksums(&release)
}

fn write_checksums(release: &Release) -> Result<()> {
    let sh = &release.project.sh;
    let _in_dist = sh.push_dir(&release.dist);
    let files = sh.read_dir(".")?.into_iter().filter(|path| path.is_file());
    let names: Vec<_> = files.filter_map(|path| path.file_name().map(ToOwned::to_owned)).collect();
    sh.write_file("SHA256SUMS", cmd!(sh, "sha256sum {names...}").read()? + "\n")?;
    cmd!(sh, "chmod -R a+rX .").quiet().run()?;
    for path in sh.read_dir(&release.dist)? {
        println!("{}", path.display());
    }
    Ok(())
}
