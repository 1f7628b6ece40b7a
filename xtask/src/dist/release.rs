//! What every package is made from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{TempDir, cmd};

use crate::cross::{self, Parts};
use crate::licences;
use crate::project::{Project, VERSION};
use crate::target::{ANDROID_API, GLIBC, System, Target};

pub const LICENCES: &str = "THIRD-PARTY-LICENSES";

pub struct Release<'a> {
    pub project: &'a Project,
    /// Where the packages go.
    pub dist: PathBuf,
    scratch: TempDir,
    /// A command that runs here, to write the manual for those that don't.
    host_command: PathBuf,
}

impl<'a> Release<'a> {
    pub fn prepare(project: &'a Project, targets: &[Target]) -> Result<Self> {
        let sh = &project.sh;
        project.provide("packages llvm zip xz-utils")?;
        let release = Self {
            project,
            dist: project.target_folder.join("dist"),
            scratch: sh.create_temp_dir()?,
            host_command: cross::build_for_host(project)?.join("clmux"),
        };
        for &target in targets {
            let (built, binaries) =
                (cross::build(project, target, Parts::All)?, release.binaries(target));
            sh.write_file(binaries.join(LICENCES), licences::collect(project, target.triple)?)?;
            for name in [target.library(), "clmux"] {
                sh.copy_file(built.join(name), &binaries)?;
            }
            // Neither Termux's packages nor the AAR have a static library.
            if target.system != System::Android {
                // Most of it is the standard library's debugging information and bitcode.
                let bitcode =
                    if target.system == System::Macos { "__LLVM,__bitcode" } else { ".llvmbc" };
                let strip = cmd!(sh, "llvm-objcopy --strip-debug -R {bitcode}");
                strip.args([built, binaries].map(|at| at.join("libOpenCL.a"))).quiet().run()?;
            }
        }
        sh.remove_path(&release.dist)?;
        sh.create_dir(&release.dist)?;
        Ok(release)
    }

    /// A path in a folder that lasts until the packages are made.
    pub fn scratch(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The folder with a target's libraries, command and third-party licences.
    pub fn binaries(&self, target: Target) -> PathBuf {
        self.scratch(target.triple)
    }

    /// Runs the installer with `root` as its DESTDIR, so that packages hold what `make install` gives.
    pub fn stage(&self, target: Target, root: &Path, prefix: &str, libdir: &str) -> Result<()> {
        let install = cmd!(self.project.sh, "bash packaging/install.sh")
            .envs([
                ("CLMUX_BUILT", &self.binaries(target)),
                ("CLMUX_HOST_COMMAND", &self.host_command),
            ])
            .envs([
                ("PREFIX", prefix),
                ("LIBDIR", &format!("{prefix}/{libdir}")),
                ("LIBRARY_ONLY", ""),
            ]);
        install.env("DESTDIR", root).output()?;
        Ok(())
    }

    /// Reads a file from `packaging`, and fills in its `@NAME@` blanks.
    pub fn template(&self, file: &str, values: &[(&str, &str)]) -> Result<String> {
        let text = self.project.sh.read_file(Path::new("packaging").join(file))?;
        let api = ANDROID_API.to_string();
        let common = [("VERSION", VERSION), ("GLIBC", GLIBC), ("ANDROID_API", &api)];
        let fill =
            |text: String, (name, value): &(&str, &str)| text.replace(&format!("@{name}@"), value);
        Ok(common.iter().chain(values).fold(text, fill))
    }
}
