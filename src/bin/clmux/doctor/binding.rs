//! `clmux doctor PROGRAM`: which loader a program gets, and what to do if that is not clmux.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::findings::Finding;
use crate::error::Result;
use crate::loaders::{self, APPLE, Linking, Loader, OURS};
use crate::shell;

#[derive(Serialize)]
pub struct Binding {
    pub path: String,
    /// Whether it is linked to OpenCL. If not, `library` is what `dlopen` would give it.
    pub linked: bool,
    pub library: Option<String>,
    /// Unknown for a loader that we don't recognise.
    pub loader: Option<&'static str>,
    /// Why it can't start.
    pub error: Option<String>,
    #[serde(skip)]
    pub real_path: PathBuf,
    /// Every library that is loaded with it, in order, except those that define OpenCL.
    #[serde(skip)]
    pub libraries: Vec<PathBuf>,
    #[serde(skip)]
    as_given: PathBuf,
    #[serde(skip)]
    found: Loader,
    #[serde(skip)]
    foreign: Option<object::Architecture>,
}

impl Binding {
    /// The findings name the program `as_given`, of which `file` may be the interpreter or a module.
    pub fn of(file: &Path, as_given: &Path) -> Result<Self> {
        let real_path = loaders::locate(file)?;
        let Linking { libraries, loader, refusal, foreign } = loaders::examine(&real_path)?;
        Ok(Self {
            path: real_path.display().to_string(),
            linked: matches!(loader, Loader::Linked(_) | Loader::Named(_)),
            library: loader.path().map(|file| file.display().to_string()),
            loader: loader.path().and_then(loaders::identify),
            error: refusal,
            real_path,
            libraries,
            as_given: as_given.into(),
            found: loader,
            foreign,
        })
    }

    pub fn our_library(&self) -> Option<PathBuf> {
        self.found.path().filter(|_| self.loader == Some(OURS)).map(Into::into)
    }

    /// The file of its loader, if that is known and is not clmux.
    pub fn other_loader(&self) -> Option<&Path> {
        self.found.other_than_clmux()
    }

    /// What the page says about it.
    pub fn lines(&self) -> Vec<String> {
        let (path, loader) = (&self.path, self.loader.unwrap_or("an unknown loader"));
        let unlinked = |opened: String| {
            vec![
                format!("{path} is not linked to OpenCL"),
                format!("dlopen would give it {opened}"),
            ]
        };
        match &self.found {
            _ if self.error.is_some() => vec![format!("{path} can't start")],
            Loader::Linked(file) => vec![format!("{path} binds {loader}: {}", file.display())],
            Loader::Named(name) => vec![format!("{path} asks for {}", name.display())],
            Loader::Opened(file) => unlinked(format!("{loader}: {}", file.display())),
            Loader::None => unlinked("no loader".into()),
        }
    }

    pub fn problem(&self) -> Option<Finding> {
        let error = self.error.as_ref()?;
        let fix = match error.contains("libOpenCL") {
            true => self.or_run("install clmux"),
            false => "install what it needs".into(),
        };
        Some(Finding::new(self.subject(), format!("it can't start: {error}"), fix))
    }

    pub fn note(&self) -> Option<Finding> {
        let (reason, fix) = match (self.loader, self.foreign) {
            _ if self.error.is_some() => return None,
            (Some(APPLE), _) => (
                "it links Apple's framework, which no loader can displace".into(),
                "use a build of it that links libOpenCL, such as conda-forge's pyopencl".into(),
            ),
            (_, Some(architecture)) => (
                format!("it is built for {architecture:?}, and loads only drivers that are too"),
                format!("ask a clmux that is built for {architecture:?}"),
            ),
            (Some(OURS), _) => return None,
            _ if matches!(self.found, Loader::Named(_)) => (
                "its loader depends on the program that loads it".into(),
                "give clmux doctor that program".into(),
            ),
            _ if self.found == Loader::None => {
                ("no loader is installed where it looks".into(), self.or_run("install clmux"))
            }
            _ => ("it doesn't get clmux".into(), self.or_run("install clmux in that one's place")),
        };
        let cause = format!("{reason}, so it may not see what is shown here");
        Some(Finding::new(self.subject(), cause, fix))
    }

    fn subject(&self) -> String {
        format!("Program {}", self.as_given.display())
    }

    /// Adds `clmux run` to a piece of advice, where that would work.
    fn or_run(&self, advice: &str) -> String {
        let name = self.as_given.file_name().unwrap_or_default().to_string_lossy();
        match self.foreign {
            Some(architecture) => format!("{advice}, built for {architecture:?}"),
            None if name.contains(".so") || name.ends_with(".dylib") => {
                format!("{advice}, or run: clmux run PROGRAM")
            }
            None => format!("{advice}, or run: clmux run {}", starting(&self.as_given)),
        }
    }
}

/// The words that start a program. `doctor` also takes files that a shell wouldn't find or run.
pub fn starting(program: &Path) -> String {
    let local = Path::new(".").join(program);
    let is_option = program.as_os_str().as_encoded_bytes().starts_with(b"-");
    if !is_option && which::which(program).is_ok() {
        return shell::quote(program);
    }
    let interpreter = match loaders::shebang(program) {
        _ if which::which(&local).is_ok() => Vec::new(),
        words if words.is_empty() && program.extension().is_some_and(|it| it == "py") => {
            vec!["python3".into()]
        }
        words => words,
    };
    interpreter.into_iter().chain([local.into()]).map(shell::quote).collect::<Vec<_>>().join(" ")
}
