//! A Homebrew formula that installs the tarballs.

use std::env;
use std::fmt::Write;

use anyhow::Result;
use xshell::cmd;

use super::{Release, tarball};
use crate::project::VERSION;
use crate::target::{Processor, System, Target};

/// `CLMUX_REPOSITORY` is the GitHub address whose release will have the tarballs. Without it, the
/// formula takes them from where they are now.
pub fn build(release: &Release, targets: &[Target]) -> Result<()> {
    let (sh, dist) = (&release.project.sh, &release.dist);
    let (homepage, downloads) = match env::var("CLMUX_REPOSITORY") {
        Ok(address) => (address.clone(), format!("{address}/releases/download/v{VERSION}")),
        Err(_) => [&sh.current_dir(), dist].map(|path| format!("file://{}", path.display())).into(),
    };
    let mut blocks = String::new();
    for (system, block) in [(System::Macos, "on_macos"), (System::Glibc, "on_linux")] {
        writeln!(blocks, "  {block} do")?;
        for &target in targets.iter().filter(|target| target.system == system) {
            let block = if target.processor == Processor::Arm64 { "on_arm" } else { "on_intel" };
            let file = format!("{}.tar.gz", tarball::name(target));
            let sum = cmd!(sh, "sha256sum").stdin(sh.read_binary_file(dist.join(&file))?).read()?;
            writeln!(blocks, "    {block} do")?;
            writeln!(blocks, "      url \"{}/{file}\"", percent_encoded(&downloads))?;
            writeln!(blocks, "      sha256 \"{}\"\n    end", sum.trim_end_matches([' ', '-']))?;
        }
        writeln!(blocks, "  end\n")?;
    }
    let values =
        [("HOMEPAGE", &percent_encoded(&homepage)[..]), ("DOWNLOADS", blocks.trim_suffix('\n'))];
    Ok(sh.write_file(dist.join("clmux.rb"), release.template("homebrew/clmux.rb", &values)?)?)
}

/// This also leaves nothing that is special in a Ruby string.
fn percent_encoded(address: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/".contains(&byte);
    let encode =
        |byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    address.bytes().map(encode).collect::<String>()
}
