//! Runs the suite's tests of the library for other Linux processors, under qemu.

use std::os::unix::fs::symlink;

use anyhow::Result;
use xshell::cmd;

use crate::cross::{self, Parts};
use crate::project::Project;
use crate::target::Target;

/// Each processor's name in GCC, qemu and Debian.
const PROCESSORS: [[&str; 3]; 2] = [["aarch64", "aarch64", "arm64"], ["i686", "i386", "i386"]];

pub fn run(project: &Project) -> Result<()> {
    let sh = &project.sh;
    project.provide("tests")?;
    for [gcc, qemu, debian] in PROCESSORS {
        let target = Target::named(&[&format!("{gcc}-unknown-linux-gnu")])?[0];
        let library =
            cross::build(project, target, Parts::needed_for(target))?.join(target.library());
        project.provide(&format!(
            "packages qemu-user-static gcc-{gcc}-linux-gnu libc6-dev-{debian}-cross"
        ))?;

        let root = project.target_folder.join("qemu").join(gcc);
        sh.remove_path(&root)?;
        // This machine's cache may name another build of libc, with which the cross ld.so hangs.
        sh.write_file(root.join("etc/ld.so.cache"), "")?;
        symlink(format!("/usr/{gcc}-linux-gnu/lib"), root.join("lib"))?;
        cmd!(sh, "cargo test --quiet --test suite -- abi:: dispatch:: drivers:: direct::")
            .env("CLMUX_TEST_LOADER", library)
            .env("CLMUX_TEST_CC", format!("{gcc}-linux-gnu-gcc"))
            .env("CLMUX_TEST_RUNNER", format!("qemu-{qemu}-static -L {}", root.display()))
            .run()?;
    }
    Ok(())
}
