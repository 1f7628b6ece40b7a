//! The Homebrew formula, as far as it can be checked without Homebrew.

use std::process::Command;

use super::{VERSION, artefact, inspect};
use crate::installing::client_source;
use crate::support::build;

#[test]
fn gives_each_system_its_tarball_and_checksum() {
    build::provide(&["packages", "ruby"]);
    let downloads = build::tool(
        Command::new("ruby").arg(client_source("formula.rb")).arg(artefact("clmux.rb")),
    );
    for (conditions, platform) in [
        ("on_macos on_arm", "macos-arm64"),
        ("on_macos on_intel", "macos-x86_64"),
        ("on_linux on_arm", "linux-aarch64"),
        ("on_linux on_intel", "linux-x86_64"),
    ] {
        let file = format!("clmux-{VERSION}-{platform}.tar.gz");
        let sum = inspect("sha256sum", &artefact(&file));
        let line = downloads.lines().find(|line| line.starts_with(conditions)).unwrap();
        assert!(line.ends_with(&format!("/{file} {}", &sum[..64])), "{line}");
    }
}
