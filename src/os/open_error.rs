//! Why a library didn't open, read from the messages of glibc, musl, bionic and the dyld of
//! macOS 11 and earlier. `dyld.rs` reads those of later versions.

use std::path::Path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OpenError {
    Missing,
    MissingDependency(String),
    /// The process has this library, but without a symbol version that the driver needs.
    OldDependency {
        library: String,
        version: String,
    },
    /// The driver refers to this symbol, and nothing defines it.
    UnresolvedSymbol(String),
    WrongArchitecture,
    PermissionDenied,
    /// Android's linker keeps the library from this namespace.
    Inaccessible,
    NotAFile,
    Empty,
    Truncated,
    /// The linker's own words.
    Other(String),
}

impl OpenError {
    pub(super) fn from_message(library: &Path, message: &str) -> Self {
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        if let Some((library, rest)) = message.split_once(": version `")
            && let Some((version, _)) = rest.split_once("' not found")
        {
            return Self::OldDependency { library: library.into(), version: version.into() };
        }
        if let Some(symbol) = unresolved_symbol(message) {
            return Self::UnresolvedSymbol(symbol.into());
        }
        match missing_file(message) {
            // Where the name differs, the library was found and something that it needs was not.
            Some(name) if name != library.to_string_lossy() => Self::MissingDependency(name.into()),
            _ if says(&["wrong ELF class", "wrong architecture", "-bit instead of "]) => {
                Self::WrongArchitecture
            }
            _ if says(&["is not accessible for the namespace"]) => Self::Inaccessible,
            _ if says(&["Permission denied"]) => Self::PermissionDenied,
            Some(_) => Self::Missing,
            None if says(&["image not found"]) => Self::Missing,
            None => Self::Other(message.into()),
        }
    }
}

fn missing_file(message: &str) -> Option<&str> {
    const FORMS: [(&str, &str); 4] = [
        ("", ": cannot open shared object file"),
        ("Error loading shared library ", ": No such file"),
        ("library \"", "\" not found"),
        ("Library not loaded: ", "\n"),
    ];
    FORMS
        .iter()
        .find_map(|(before, after)| Some(message.split_once(before)?.1.split_once(after)?.0))
}

fn unresolved_symbol(message: &str) -> Option<&str> {
    const BEFORE: [&str; 4] =
        ["undefined symbol: ", "cannot locate symbol \"", "Symbol not found: ", "flat namespace '"];
    let after = BEFORE.iter().find_map(|before| Some(message.split_once(before)?.1));
    let from_musl = || message.strip_suffix(": symbol not found")?.rsplit(' ').next();
    after.and_then(|rest| rest.split([',', '"', '\'', '\n']).next()).or_else(from_musl)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_linker_s_message_names_the_missing_file() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let mut name = || -> String {
                let stem: String =
                    (0..random.usize(8..20)).map(|_| random.alphanumeric()).collect();
                format!("/é x/lib{stem}.so")
            };
            let (library, needed) = (name(), name());
            let messages = |file: &str| {
                [
                    format!("{file}: cannot open shared object file: No such file or directory"),
                    format!("Error loading shared library {file}: No such file or directory"),
                    format!("dlopen failed: library \"{file}\" not found: needed by {library}"),
                    format!("dlopen({library}, 0x0005): Library not loaded: {file}\n  Reason: x"),
                ]
            };
            let read = |message: String| OpenError::from_message(library.as_ref(), &message);
            assert!(messages(&library).map(read).iter().all(|error| *error == OpenError::Missing));
            let dependency = OpenError::MissingDependency(needed.clone());
            assert!(messages(&needed).map(read).iter().all(|error| *error == dependency));
        }
    }

    #[test]
    fn other_causes_are_told_apart() {
        use OpenError::*;
        for (message, expected) in [
            ("/l.so: wrong ELF class: ELFCLASS32", WrongArchitecture),
            ("dlopen failed: \"/l.so\" is 32-bit instead of 64-bit", WrongArchitecture),
            ("/l.so: cannot open shared object file: Permission denied", PermissionDenied),
            ("dlopen(/l.so, 6): image not found", Missing),
            ("library \"/l.so\" needed by \"a\" is not accessible for the namespace", Inaccessible),
            ("/l.so: undefined symbol: f, version V_1", UnresolvedSymbol("f".into())),
            ("Error relocating /l.so: f: symbol not found", UnresolvedSymbol("f".into())),
            ("cannot locate symbol \"f\" referenced by \"/l.so\"", UnresolvedSymbol("f".into())),
            ("Symbol not found: _f\n  Referenced from: /l.so", UnresolvedSymbol("_f".into())),
            (
                "/c++.so: version `V_9' not found (required by /l.so)",
                OldDependency { library: "/c++.so".into(), version: "V_9".into() },
            ),
            ("/l.so: invalid ELF header", Other("/l.so: invalid ELF header".into())),
        ] {
            assert_eq!(OpenError::from_message("/l.so".as_ref(), message), expected);
        }
    }
}
