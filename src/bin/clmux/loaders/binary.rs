//! Reads what a dynamic linker would read from an ELF or Mach-O file.

use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::read::macho::{
    CodeSignature, FatArch, LoadCommandVariant, MachHeader, MachOFatFile, MachOFile64,
};
use object::{Architecture, BigEndian, FileKind, ImportLibrary, ImportLibraryFlags, Object};
use object::{ReadCache, ReadRef, elf, macho};

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Elf,
    MachO,
}

#[derive(Clone, Debug)]
pub struct Binary {
    pub path: PathBuf,
    pub format: Format,
    pub architecture: Architecture,
    /// It can be run, unlike a library or a Python module.
    pub is_program: bool,
    pub defines_opencl: bool,
    pub needs: Vec<Need>,
    /// The folders in its `DT_RUNPATH` or `LC_RPATH`, with their variables unexpanded.
    pub run_path: Vec<PathBuf>,
    /// The folders in its `DT_RPATH`, unexpanded, which also serve every library that it loads.
    pub inherited_path: Vec<PathBuf>,
    /// The dynamic linker that an ELF program names.
    pub interpreter: Option<PathBuf>,
    /// It is signed so that macOS ignores the `DYLD_` variables for it.
    pub is_hardened: bool,
}

/// A library that a file links.
#[derive(Clone, Debug)]
pub struct Need {
    pub name: PathBuf,
    /// The file loads without it.
    pub is_optional: bool,
}

impl Binary {
    pub fn of_this_command() -> Result<Self> {
        Ok(Self::read(&clmux::os::own_file()?)?.ok_or("can't read clmux's own file")?)
    }

    /// Gives `None` for a file of another kind, such as a script. Of a universal file, which holds
    /// code for several processors, the part for this command's processor is preferred.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let is_arm = env::consts::ARCH == "aarch64";
        Self::read_preferring(
            path,
            if is_arm { Architecture::Aarch64 } else { Architecture::X86_64 },
        )
    }

    /// The file, if a process of this architecture could load it.
    pub fn loadable(path: &Path, architecture: Architecture) -> Option<Self> {
        // Opening a named pipe would wait for ever.
        let binary = path.is_file().then(|| Self::read_preferring(path, architecture))?.ok()??;
        (binary.architecture == architecture).then_some(binary)
    }

    /// The folder that the file is really in, from which its relative run paths start.
    pub fn folder(&self) -> PathBuf {
        let real = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        real.parent().unwrap_or(&real).into()
    }

    /// A folder of an ELF file's run path, with `$ORIGIN` filled in.
    pub fn with_origin(&self, folder: &Path) -> PathBuf {
        let rest = ["$ORIGIN", "${ORIGIN}"].iter().find_map(|it| folder.strip_prefix(it).ok());
        rest.map_or_else(|| folder.into(), |rest| self.folder().join(rest))
    }

    fn read_preferring(path: &Path, architecture: Architecture) -> Result<Option<Self>> {
        let read = || Self::parse(path, &ReadCache::new(File::open(path)?), architecture);
        Ok(read().map_err(|error| format!("can't read {}: {error}", path.display()))?)
    }

    fn parse<'a>(
        path: &Path,
        data: impl ReadRef<'a>,
        wanted: Architecture,
    ) -> Result<Option<Self>> {
        Ok(Some(match FileKind::parse(data) {
            Ok(FileKind::Elf32) => Self::elf::<elf::FileHeader32<_>>(path, data)?,
            Ok(FileKind::Elf64) => Self::elf::<elf::FileHeader64<_>>(path, data)?,
            Ok(FileKind::MachO64) => Self::macho(path, data)?,
            Ok(FileKind::MachOFat32) => Self::macho(path, part::<macho::FatArch32>(data, wanted)?)?,
            Ok(FileKind::MachOFat64) => Self::macho(path, part::<macho::FatArch64>(data, wanted)?)?,
            Ok(FileKind::MachO32) => return Err("it is for 32-bit Macs".into()),
            _ => return Ok(None),
        }))
    }

    /// What both formats say in the same way. `symbol` is the format's name for `clGetPlatformIDs`.
    fn common<'a>(
        path: &Path,
        format: Format,
        file: &impl Object<'a>,
        symbol: &str,
    ) -> Result<Self> {
        let mut exports = file.exports()?.map_while(|export| export.ok());
        Ok(Self {
            path: path.into(),
            format,
            architecture: file.architecture(),
            is_program: false,
            defines_opencl: exports.any(|it| it.name().name() == Some(symbol.as_bytes())),
            needs: file.import_libraries()?.map(|it| Ok(Need::of(&it?))).collect::<Result<_>>()?,
            run_path: Vec::new(),
            inherited_path: Vec::new(),
            interpreter: None,
            is_hardened: false,
        })
    }

    fn elf<'a, Header: FileHeader<Endian = object::Endianness>>(
        path: &Path,
        data: impl ReadRef<'a>,
    ) -> Result<Self> {
        let file = ElfFile::<Header, _>::parse(data)?;
        let mut binary = Self::common(path, Format::Elf, &file, "clGetPlatformIDs")?;
        for segment in file.elf_program_headers() {
            if let Some(name) = segment.interpreter(file.endian(), data)? {
                (binary.is_program, binary.interpreter) = (true, Some(to_path(name)));
            }
        }
        let table = file.elf_dynamic_table()?;
        let folders = |tag| -> Result<Vec<_>> {
            let Some(entry) = table.iter().find(|entry| entry.tag == tag) else {
                return Ok(vec![]);
            };
            Ok(table.string(entry)?.split(|&byte| byte == b':').map(to_path).collect())
        };
        binary.run_path = folders(elf::DT_RUNPATH)?;
        if binary.run_path.is_empty() {
            binary.inherited_path = folders(elf::DT_RPATH)?;
        }
        Ok(binary)
    }

    fn macho<'a>(path: &Path, data: impl ReadRef<'a>) -> Result<Self> {
        let file = MachOFile64::<object::Endianness, _>::parse(data)?;
        let endian = file.endian();
        let mut binary = Self::common(path, Format::MachO, &file, "_clGetPlatformIDs")?;
        binary.is_program = file.macho_header().filetype(endian) == macho::MH_EXECUTE;
        for command in file.macho_load_commands()? {
            let command = command?;
            match command.variant()? {
                LoadCommandVariant::Rpath(folder) => {
                    binary.run_path.push(to_path(command.string(endian, folder.path)?));
                }
                LoadCommandVariant::LinkeditData(it)
                    if command.cmd() == macho::LC_CODE_SIGNATURE =>
                {
                    binary.is_hardened = is_hardened(&it.code_signature(endian, data)?)?;
                }
                _ => {}
            }
        }
        Ok(binary)
    }
}

impl Need {
    fn of(library: &ImportLibrary) -> Self {
        let is_optional = matches!(library.flags(), ImportLibraryFlags::MachO { cmd, use_flags, .. }
            if cmd == macho::LC_LOAD_WEAK_DYLIB
                || use_flags.is_some_and(|flags| flags.contains(macho::DYLIB_USE_WEAK_LINK)));
        Self { name: to_path(library.name()), is_optional }
    }
}

/// The part of a universal file for a processor, or failing that its first 64-bit part.
fn part<'a, Part: FatArch>(data: impl ReadRef<'a>, wanted: Architecture) -> Result<&'a [u8]> {
    let rank = |part: &&Part| {
        let its = part.architecture();
        (its != wanted, !matches!(its, Architecture::Aarch64 | Architecture::X86_64))
    };
    let best = MachOFatFile::<Part>::parse(data)?.arches().iter().min_by_key(rank);
    Ok(best.ok_or("it is a universal file with nothing in it")?.data(data)?)
}

/// Whether the signature asks for the hardened runtime, and makes no exception for the variables.
fn is_hardened(signature: &CodeSignature) -> Result<bool> {
    const EXCEPTION: &[u8] = b"com.apple.security.cs.allow-dyld-environment-variables";
    let (mut is_asked_for, mut is_excepted) = (false, false);
    for blob in signature.blobs() {
        let blob = blob?;
        if let Some(directory) = blob.code_directory()? {
            is_asked_for |= directory.header().flags.get(BigEndian).contains(macho::CS_RUNTIME);
        } else if blob.slot() == macho::CSSLOT_ENTITLEMENTS {
            is_excepted = memchr::memmem::find(blob.contents(), EXCEPTION).is_some();
        }
    }
    Ok(is_asked_for && !is_excepted)
}

fn to_path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_is_read_or_refused_and_never_taken_for_a_script() {
        let (path, mut random) = (Path::new("/bin/true"), fastrand::Rng::with_seed(3));
        let whole = std::fs::read(path).unwrap();
        let parse = |bytes: &[u8]| Binary::parse(path, bytes, Architecture::X86_64);
        assert!(parse(&whole).unwrap().unwrap().is_program);
        for _ in 0..500 {
            let mut damaged = whole.clone();
            for _ in 0..20 {
                damaged[random.usize(16..4096)] = random.u8(..);
            }
            assert!(!matches!(parse(&damaged), Ok(None)));
        }
        assert!(parse(&whole[..1000]).is_err());
    }
}
