//! What a dynamic linker does with a file, and a way to work that out where it can't be asked.

use std::collections::{HashSet, VecDeque};
use std::env;
use std::path::{Path, PathBuf};

use object::Architecture;

use super::binary::Binary;
use super::identity::{OURS, identify, is_named_like_a_loader};

#[derive(Default)]
pub struct Linking {
    /// The libraries that are loaded with the file, in order, except those that define OpenCL.
    pub libraries: Vec<PathBuf>,
    pub loader: Loader,
    /// Why the file can't be loaded.
    pub refusal: Option<String>,
    /// The file's architecture, where it is not this command's.
    pub foreign: Option<Architecture>,
}

#[derive(Default, PartialEq, Eq)]
pub enum Loader {
    Linked(PathBuf),
    /// A library links this name, and only the program that loads it can say where that leads.
    Named(PathBuf),
    /// The file links no loader, and `dlopen` would give it this one.
    Opened(PathBuf),
    #[default]
    None,
}

impl Loader {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Linked(path) | Self::Named(path) | Self::Opened(path) => Some(path),
            Self::None => None,
        }
    }

    /// Its file, if that is known and is not clmux.
    pub fn other_than_clmux(&self) -> Option<&Path> {
        let file = self.path().filter(|_| !matches!(self, Self::Named(_)))?;
        (identify(file) != Some(OURS)).then_some(file)
    }
}

pub enum Found {
    File(Binary),
    /// A library of the system's that has no file to read.
    BuiltIn {
        path: PathBuf,
        defines_opencl: bool,
    },
    /// It depends on the program that loads the file.
    Unknown,
    Nothing,
}

/// One linker's rules for finding a library. It is given the library's name, and the chain of files
/// that led to it, from the one that needs it back to the one that is being examined.
pub type Rules<'a> = &'a dyn Fn(&Path, &[Binary]) -> Found;

impl Linking {
    /// Follows a file's needs level by level. The first library that defines OpenCL is its loader,
    /// whatever its name, because Python's wheels rename the loader that they bring.
    pub fn by_rules(binary: &Binary, find: Rules) -> Self {
        let mut linking = Self::default();
        let mut seen = HashSet::new();
        let mut chains = VecDeque::from([vec![binary.clone()]]);
        while let Some(chain) = chains.pop_front() {
            // A name that is already loaded is not searched for again.
            for need in chain[0].needs.iter().filter(|need| seen.insert(need.name.clone())) {
                match find(&need.name, &chain) {
                    Found::File(library) => {
                        linking.add(library.path.clone(), library.defines_opencl);
                        chains.push_back([&[library], &chain[..]].concat());
                    }
                    Found::BuiltIn { path, defines_opencl } => linking.add(path, defines_opencl),
                    Found::Unknown
                        if linking.loader == Loader::None && is_named_like_a_loader(&need.name) =>
                    {
                        linking.loader = Loader::Named(need.name.clone());
                    }
                    Found::Nothing if !need.is_optional => {
                        let (name, by) = (need.name.display(), chain[0].path.display());
                        let architecture = binary.architecture;
                        return Self::refused(format!(
                            "{name}, which {by} needs, was not found for {architecture:?}"
                        ));
                    }
                    Found::Unknown | Found::Nothing => {}
                }
            }
        }
        linking
    }

    pub fn refused(reason: String) -> Self {
        Self { refusal: Some(reason), ..Self::default() }
    }

    pub fn add(&mut self, library: PathBuf, defines_opencl: bool) {
        if !defines_opencl {
            self.libraries.push(library);
        } else if self.loader == Loader::None {
            self.loader = Loader::Linked(library);
        }
    }

    /// If the file loads and links no loader, records the one that `open` says `dlopen` would give.
    pub fn or_opened(mut self, open: impl FnOnce() -> Option<PathBuf>) -> Self {
        if self.refusal.is_none() && self.loader == Loader::None {
            self.loader = open().map_or(Loader::None, Loader::Opened);
        }
        self
    }
}

/// The folders that a variable lists.
pub fn folders_in(variable: &str) -> Vec<PathBuf> {
    clmux::settings::split_paths(&env::var_os(variable).unwrap_or_default())
}
