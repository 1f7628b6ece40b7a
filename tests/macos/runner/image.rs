//! One Mach-O file in memory: mapping it, and filling in its pointers.

use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::path::PathBuf;
use std::{ptr, slice};

use object::macho::{self, DyldInfoCommand, SegmentCommand64};
use object::read::macho::{Bind, ExportData, FatArch, LoadCommandVariant, MachOFatFile32};
use object::read::macho::{MachOFile64, Section, Segment};
use object::{Architecture, FileKind, LittleEndian as LE, Object};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Image {
    pub path: PathBuf,
    pub install_name: Option<PathBuf>,
    pub needs: Vec<PathBuf>,
    pub run_path: Vec<PathBuf>,
    /// The addresses that it occupies, starting with its header.
    pub span: Range<usize>,
    pub entry: usize,
    /// By their names in C, without Mach-O's leading underscore.
    pub exports: HashMap<String, usize>,
    file: MachOFile64<'static, LE>,
    fixups: &'static DyldInfoCommand<LE>,
    /// What is added to an address in the file to give one in memory.
    slide: usize,
}

impl Image {
    /// Errors are in dyld's words, where dyld has them.
    pub fn map(path: PathBuf, bytes: &'static [u8]) -> Result<Self> {
        let file = MachOFile64::parse(intel_part(bytes)?)?;
        let (mut install_name, mut needs, mut run_path) = (None, Vec::new(), Vec::new());
        let (mut fixups, mut entry) = (None, 0);
        for command in file.macho_load_commands()? {
            let command = command?;
            let text = |at| Result::Ok(PathBuf::from(str::from_utf8(command.string(LE, at)?)?));
            match command.variant()? {
                LoadCommandVariant::IdDylib(it) => install_name = Some(text(it.dylib.name)?),
                LoadCommandVariant::Dylib(it) => needs.push(text(it.dylib.name)?),
                LoadCommandVariant::Rpath(it) => run_path.push(text(it.path)?),
                LoadCommandVariant::EntryPoint(it) => entry = it.entryoff.get(LE) as usize,
                LoadCommandVariant::DyldInfo(it) => fixups = Some(it),
                _ => {}
            }
        }
        let fixups = fixups.ok_or("the runner needs files linked with -no_fixup_chains")?;
        let (span, slide) = copy_segments(&file)?;
        let mut exports = HashMap::new();
        for symbol in fixups.exports_trie(LE, file.data())? {
            let symbol = symbol?;
            if let ExportData::Regular { address } = *symbol.data() {
                exports.insert(c_name(symbol.name()).into(), span.start + address as usize);
            }
        }
        let entry = span.start + entry;
        Ok(Self { path, install_name, needs, run_path, span, entry, exports, file, fixups, slide })
    }

    /// Fills in every pointer, and then protects the segments. `resolve` gives the address of an
    /// import, and is told whether the import may be bound lazily.
    pub fn link(&self, resolve: impl Fn(&Bind, bool) -> Result<usize>) -> Result<()> {
        let (data, segments) = (self.file.data(), segments(&self.file));
        let word = |segment: u8, offset: u64| {
            let start = segments[usize::from(segment)].vmaddr(LE);
            self.slide.wrapping_add((start + offset) as usize) as *mut usize
        };
        for rebase in self.fixups.rebases(LE, data, 8)? {
            let word = rebase.map(|it| word(it.segment_index, it.segment_offset))?;
            // SAFETY: the file's own linker named this word, and its segment is still writable.
            unsafe { word.write_unaligned(word.read_unaligned().wrapping_add(self.slide)) };
        }
        let eager = self.fixups.binds(LE, data, 8)?.map(|bind| (bind, false));
        let lazy = self.fixups.lazy_binds(LE, data, 8)?.map(|bind| (bind, true));
        for (bind, is_lazy) in eager.chain(lazy) {
            let bind = bind?;
            let address = resolve(&bind, is_lazy)?.wrapping_add_signed(bind.addend as isize);
            // SAFETY: as above.
            unsafe { word(bind.segment_index, bind.segment_offset).write_unaligned(address) };
        }
        let initial = [macho::S_THREAD_LOCAL_REGULAR, macho::S_THREAD_LOCAL_ZEROFILL];
        let initial = self.sections(&initial).into_iter().reduce(|a, b| a.start..b.end);
        for variables in self.sections(&[macho::S_THREAD_LOCAL_VARIABLES]) {
            // SAFETY: both are the image's own sections of those kinds.
            unsafe { crate::thread_local::set_up(variables, initial.clone().unwrap_or_default()) };
        }
        for segment in segments.iter().filter(|segment| is_mapped(segment)) {
            let is_constant = segment.flags(LE).contains(macho::SG_READ_ONLY);
            let protection =
                if is_constant { libc::PROT_READ } else { segment.initprot(LE).0 as _ };
            let start = self.slide.wrapping_add(segment.vmaddr(LE) as usize);
            // SAFETY: inside the image. Both systems give the three kinds of access the same bits.
            unsafe { libc::mprotect(start as _, segment.vmsize(LE) as usize, protection) };
        }
        Ok(())
    }

    /// The functions that dyld calls once the image is linked.
    pub fn initialisers(&self) -> Vec<usize> {
        /// # Safety
        /// The section is mapped, and is an array of `T`.
        unsafe fn items<T: Copy>(section: Range<usize>) -> Vec<T> {
            slice::from_raw_parts(section.start as _, section.len() / size_of::<T>()).into()
        }
        let pointers = self.sections(&[macho::S_MOD_INIT_FUNC_POINTERS]).into_iter();
        let offsets = self.sections(&[macho::S_INIT_FUNC_OFFSETS]).into_iter();
        // SAFETY: those are the layouts of these two kinds of section.
        unsafe {
            let offsets = offsets.flat_map(|it| items::<u32>(it));
            let pointers = pointers.flat_map(|it| items::<usize>(it));
            pointers.chain(offsets.map(|offset| self.span.start + offset as usize)).collect()
        }
    }

    fn sections(&self, kinds: &[macho::SectionType]) -> Vec<Range<usize>> {
        let all = self.file.sections().map(|section| section.macho_section());
        let span = |section: &macho::Section64<LE>| {
            let start = self.slide.wrapping_add(section.addr(LE) as usize);
            start..start + section.size(LE) as usize
        };
        all.filter(|section| kinds.contains(&section.section_type(LE))).map(span).collect()
    }
}

pub fn c_name(symbol: &[u8]) -> &str {
    str::from_utf8(symbol.strip_prefix(b"_").unwrap_or(symbol)).unwrap_or_default()
}

fn intel_part(bytes: &[u8]) -> Result<&[u8]> {
    const MISMATCH: &str = "architecture (have 'arm64', need 'x86_64')";
    match FileKind::parse(bytes) {
        Ok(FileKind::MachOFat32) => {
            let parts = MachOFatFile32::parse(bytes)?.arches();
            let intel = parts.iter().find(|part| part.architecture() == Architecture::X86_64);
            Ok(intel.ok_or(format!("fat file, but missing compatible {MISMATCH}"))?.data(bytes)?)
        }
        Ok(FileKind::MachO64) if bytes[4..8] == macho::CPU_TYPE_X86_64.0.to_le_bytes() => Ok(bytes),
        Ok(FileKind::MachO64) => {
            Err(format!("mach-o file, but is an incompatible {MISMATCH}").into())
        }
        _ => Err("slice is not valid mach-o file".into()),
    }
}

fn segments(file: &MachOFile64<'static, LE>) -> Vec<&'static SegmentCommand64<LE>> {
    file.segments().map(|segment| segment.macho_segment()).collect()
}

/// A program's first segment allows no access, and only keeps the lowest addresses free.
fn is_mapped(segment: &SegmentCommand64<LE>) -> bool {
    segment.initprot(LE).0 != 0
}

/// Gives the addresses of a writable copy of the file's segments, and the slide.
fn copy_segments(file: &MachOFile64<'static, LE>) -> Result<(Range<usize>, usize)> {
    let mapped: Vec<_> = segments(file).into_iter().filter(|it| is_mapped(it)).collect();
    let (first, last) = mapped.first().zip(mapped.last()).ok_or("no segments")?;
    let length = (last.vmaddr(LE) + last.vmsize(LE) - first.vmaddr(LE)) as usize;
    let start = crate::system::memory::allocate(length, libc::PROT_READ | libc::PROT_WRITE);
    let slide = start.wrapping_sub(first.vmaddr(LE) as usize);
    for segment in &mapped {
        let bytes = segment.data(LE, file.data()).map_err(|_| {
            let name = segment.name().escape_ascii();
            format!("segment '{name}' load command content extends beyond end of file")
        })?;
        let to = slide.wrapping_add(segment.vmaddr(LE) as usize);
        assert!(start <= to && to + bytes.len() <= start + length);
        // SAFETY: inside the new mapping, as just checked.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), to as _, bytes.len()) };
    }
    Ok((start..start + length, slide))
}
