//! A folder that programs run in as their root, so that no test changes the machine's own loader.
//! Making and entering one needs root.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{provide_tools, with_network};
use crate::support::{Run, build};

pub struct ScratchRoot {
    folder: TempDir,
    /// The machine's folders that are seen inside, at the same paths.
    shared: Vec<PathBuf>,
}

impl ScratchRoot {
    pub fn sharing(folders: &[&Path]) -> Self {
        provide_tools();
        let kernel_s = ["/dev", "/proc", "/sys"].map(Path::new);
        let shared = kernel_s.iter().chain(folders).map(PathBuf::from).collect();
        Self { folder: TempDir::with_prefix("clmux-root-").unwrap(), shared }
    }

    /// The machine's release of Debian, from its mirror, with these packages.
    pub fn debian(packages: &str) -> Self {
        let root = Self::sharing(&[]);
        let shell =
            |script: &str| build::tool(Command::new("sh").args(["-ec", script])).trim().to_owned();
        let release = shell(". /etc/os-release; echo $VERSION_CODENAME");
        let mirror = shell(&format!(
            "apt-get indextargets --no-release-info --format '$(REPO_URI)' \
             'Release: {release}' 'Component: main' | head -n 1"
        ));
        let network_settings = tempfile::NamedTempFile::new().unwrap();
        fs::write(&network_settings, shell("apt-config dump Acquire")).unwrap();

        let mut bootstrap = with_network("unshare");
        bootstrap.args([
            "--mount",
            "mmdebstrap",
            "--variant=apt",
            "--include",
            packages,
            "--aptopt",
        ]);
        build::tool(
            bootstrap.arg(network_settings.path()).arg(release).arg(root.path("")).arg(mirror),
        );
        root
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Copies files and folders into a folder inside.
    pub fn add(&self, relative: &str, paths: impl IntoIterator<Item: AsRef<OsStr>>) {
        fs::create_dir_all(self.path(relative)).unwrap();
        build::tool(Command::new("cp").arg("-at").arg(self.path(relative)).args(paths));
    }

    /// Takes words separated by blanks. The mounts are private to the program, and end with it.
    pub fn run(&self, command: &str) -> Run {
        const ENTER: &str = r#"
            root=$1; shift
            while [ "$1" != -- ]; do mkdir -p "$root$1"; mount --rbind "$1" "$root$1"; shift; done
            shift; exec chroot "$root" "$@""#;
        Run::new("unshare")
            .heavy()
            .env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
            .args(["--mount", "sh", "-ec", ENTER, "sh"])
            .arg(self.path(""))
            .args(&self.shared)
            .arg("--")
            .args(command.split_whitespace())
    }
}
