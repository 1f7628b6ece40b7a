//! Which loader a program binds. The dynamic linker is asked; the program is never run.

use std::error::Error;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use object::{BinaryFormat, Object, ObjectSection, ObjectSymbol, ReadCache};
use serde::Serialize;

use super::findings::Finding;
use crate::{Result, loaders, shell};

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
    #[serde(skip)]
    as_given: PathBuf,
    #[serde(skip)]
    file: Option<PathBuf>,
}

/// The dynamic linker's reason for not loading the program.
#[derive(Debug)]
struct Refusal(String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Refusal {}

type Binary<'a> = object::File<'a, &'a ReadCache<File>>;

impl Binding {
    pub fn of(program: &Path) -> Result<Self> {
        let real_path = locate(program)
            .ok_or_else(|| format!("no program {} was found", shell::quote(program)))?;
        File::open(&real_path)
            .map_err(|error| format!("can't read {}: {error}", real_path.display()))?;
        let (linked, file, error) = match bound_loader(&real_path) {
            Ok((linked, file)) => (linked, file, None),
            Err(error) => (false, None, Some(error.downcast::<Refusal>()?.0)),
        };
        let is_apple =
            file.as_ref().is_some_and(|it| it.to_string_lossy().contains("/OpenCL.framework/"));
        Ok(Self {
            path: real_path.display().to_string(),
            linked,
            library: file.as_ref().map(|file| file.display().to_string()),
            loader: if is_apple {
                Some(APPLE)
            } else {
                file.as_deref().and_then(loaders::identify)
            },
            error,
            real_path,
            as_given: program.into(),
            file,
        })
    }

    pub fn our_library(&self) -> Option<PathBuf> {
        self.file.clone().filter(|_| self.loader == Some(loaders::OURS))
    }

    /// On macOS only the linked name is read, and it may be relative to a search path.
    pub fn is_resolved(&self) -> bool {
        !cfg!(target_os = "macos") || self.file.as_deref().is_some_and(Path::is_absolute)
    }

    pub fn problem(&self) -> Option<Finding> {
        let error = self.error.as_ref()?;
        let fix = match error.contains("libOpenCL") {
            true => format!("install clmux, or run: {}", self.on_clmux()),
            false => "install what it needs".into(),
        };
        Some(Finding::new(self.subject(), format!("it can't start: {error}"), fix))
    }

    pub fn note(&self) -> Option<Finding> {
        let fix = match self.loader {
            Some(APPLE) => "link it to libOpenCL, since nothing can displace the framework".into(),
            _ => format!("install clmux in that one's place, or run: {}", self.on_clmux()),
        };
        let cause = "it doesn't get clmux, so it may not see what is shown here";
        (self.error.is_none() && self.is_resolved() && self.our_library().is_none())
            .then(|| Finding::new(self.subject(), cause, fix))
    }

    fn subject(&self) -> String {
        format!("Program {}", self.as_given.display())
    }

    fn on_clmux(&self) -> String {
        let is_library = self.path.rsplit('/').next().is_some_and(|name| name.contains(".so"));
        if is_library { "clmux run PROGRAM".into() } else { shell::clmux("run", &self.as_given) }
    }
}

const APPLE: &str = "Apple's framework";

/// As the shell would, and then in the working directory.
fn locate(program: &Path) -> Option<PathBuf> {
    let is_bare = !program.as_os_str().as_bytes().contains(&b'/');
    let path = env::var_os("PATH").filter(|_| is_bare).unwrap_or_default();
    let is_executable =
        |file: &PathBuf| file.metadata().is_ok_and(|it| it.permissions().mode() & 0o111 != 0);
    let on_path = env::split_paths(&path).map(|folder| folder.join(program)).filter(is_executable);
    on_path.chain([program.into()]).find(|file| file.is_file())?.canonicalize().ok()
}

fn inspect<T>(file: &Path, look: impl FnOnce(&Binary) -> Option<T>) -> Option<T> {
    let cache = ReadCache::new(File::open(file).ok()?);
    look(&Binary::parse(&cache).ok()?)
}

/// Whether the program is linked to a loader, and the one that it has or would get.
fn bound_loader(program: &Path) -> Result<(bool, Option<PathBuf>)> {
    let own = env::current_exe()?;
    if cfg!(target_os = "macos") {
        let library = inspect(program, imported_from);
        return Ok((library.is_some(), library));
    }
    let architecture = |file| inspect(file, |binary| Some(binary.architecture()));
    if architecture(program).is_some_and(|its| Some(its) != architecture(&own)) {
        return Err("the program is for another architecture; ask a clmux built for that".into());
    }
    let is_dynamic = inspect(program, |binary| {
        (binary.format() == BinaryFormat::Elf).then(|| binary.section_by_name(".dynamic").is_some())
    });
    // A script has no search path of its own, and no more has this command.
    let program = if is_dynamic == Some(true) { program } else { &own };
    let linker = inspect(&own, |binary| {
        let name = binary.section_by_name(".interp")?.data().ok()?;
        Some(PathBuf::from(OsStr::from_bytes(name.strip_suffix(b"\0")?)))
    });
    let linker = linker.ok_or("this build of clmux has no dynamic linker to ask")?;
    let list = || {
        let mut command = Command::new(&linker);
        command.arg("--list").arg(program);
        command
    };
    if let Some(loader) = first_loader(&mut list())? {
        return Ok((true, Some(loader)));
    }
    // A preloaded name is looked for just as `dlopen` would look for it.
    let by_name = |name| first_loader(list().env("LD_PRELOAD", name)).ok().flatten();
    Ok((false, ["libOpenCL.so.1", "libOpenCL.so"].into_iter().find_map(by_name)))
}

/// The first library that defines OpenCL wins, whatever its name: wheels rename theirs.
fn first_loader(list: &mut Command) -> Result<Option<PathBuf>> {
    let output = list.output()?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr);
        let line = message.lines().next_back().unwrap_or("the dynamic linker refuses it");
        let cause = line.split_once("shared libraries: ").map_or(line, |(_, cause)| cause);
        return Err(Refusal(cause.into()).into());
    }
    let defines_opencl = |binary: &Binary| {
        let mut defined = binary.dynamic_symbols().filter(ObjectSymbol::is_definition);
        defined.any(|symbol| symbol.name() == Ok("clGetPlatformIDs")).then_some(())
    };
    let mut libraries = output.stdout.split(|&byte| byte == b'\n').filter_map(listed_path);
    Ok(libraries.find(|file| inspect(file, defines_opencl).is_some()).map(Into::into))
}

/// The path in `name => path (0x...)`, or in `path (0x...)`.
fn listed_path(line: &[u8]) -> Option<&Path> {
    let line = &line[..line.windows(4).rposition(|part| part == b" (0x")?];
    let start = line.windows(4).position(|part| part == b" => ").map_or(0, |arrow| arrow + 4);
    let path = line[start..].trim_ascii_start();
    path.contains(&b'/').then(|| OsStr::from_bytes(path).as_ref())
}

/// Mach-O records the library that each symbol comes from.
fn imported_from(binary: &Binary) -> Option<PathBuf> {
    let imports = binary.imports().ok()?;
    let is_opencl = |name: &[u8]| matches!(name, [b'_', b'c', b'l', b'A'..=b'Z', ..]);
    let import = imports
        .flatten()
        .find(|import| import.name().name().is_some_and(|name| is_opencl(name)))?;
    Some(OsStr::from_bytes(import.library()).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_path_is_read_back_from_the_linker_s_list() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let parts = [&b"a"[..], b" ", b"/", b" (0x", b")", b"=>", b"\xff"];
            let tail = (0..random.usize(..8)).flat_map(|_| random.choice(parts).unwrap());
            let path: Vec<u8> = b"/".iter().chain(tail).copied().collect();
            let line = [b"\tlibx.so.1 => ", &path[..], b" (0x00007f00)"].concat();
            assert_eq!(listed_path(&line).unwrap().as_os_str().as_bytes(), path);
        }
        assert_eq!(listed_path(b"\t/a b/c.so (0x1)"), Some("/a b/c.so".as_ref()));
        assert_eq!(listed_path(b"\tlinux-vdso.so.1 (0x1)"), None);
        assert_eq!(listed_path(b"\tlibx.so => not found"), None);
    }
}
