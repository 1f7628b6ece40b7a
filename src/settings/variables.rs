//! Reads environment variables, and keeps a note about each value that is not understood.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::report::Note;

/// A variable that is empty counts as unset, and so does an empty item of a list.
pub struct Variables<'a> {
    environment: &'a dyn Fn(&str) -> Option<OsString>,
    pub notes: Vec<Note>,
}

impl<'a> Variables<'a> {
    pub fn new(environment: &'a dyn Fn(&str) -> Option<OsString>) -> Self {
        Self { environment, notes: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<OsString> {
        (self.environment)(name).filter(|value| !value.is_empty())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    /// The items of a colon-separated list.
    pub fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.get(name).map(|list| split_paths(&list)).unwrap_or_default()
    }

    /// The value in lower case, without the blanks around it.
    pub fn word(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.to_string_lossy().trim().to_ascii_lowercase())
    }

    /// The items of a comma-separated list, in lower case.
    pub fn words(&self, name: &str) -> Vec<String> {
        let list = self.word(name).unwrap_or_default();
        list.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()
    }

    /// What `parse` makes of the variable's [`word`](Self::word). If it makes nothing of it, the
    /// variable counts as unset, and a note advises "set it to `expected`".
    pub fn parsed<T>(
        &mut self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Option<T> {
        let parsed = parse(&self.word(name)?);
        if parsed.is_none() {
            self.note(name, "is ignored", expected);
        }
        parsed
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let parse = |word: &str| match word {
            "1" | "t" | "true" => Some(true),
            "0" | "f" | "false" | "off" | "no" => Some(false),
            _ => None,
        };
        self.parsed(name, "1 or 0", parse).unwrap_or(false)
    }

    /// A relative path is ignored, because it would mean another place in each working directory.
    pub fn absolute_path(&mut self, name: &str) -> Option<PathBuf> {
        let path = self.path(name)?;
        self.parsed(name, "an absolute path", |_| path.is_absolute().then_some(path))
    }

    /// Adds the note "NAME=value `consequence`", with the advice "set it to `expected`".
    pub fn note(&mut self, name: &str, consequence: &str, expected: &str) {
        let problem =
            format!("{name}={} {consequence}", self.get(name).unwrap_or_default().display());
        self.notes.push(Note::new(problem, format!("set it to {expected}")));
    }
}

/// The items of a colon-separated list, less the empty ones.
pub fn split_paths(list: &OsStr) -> Vec<PathBuf> {
    env::split_paths(list).filter(|path| !path.as_os_str().is_empty()).collect()
}
