//! The library's reader of loaded images, on real files, against what the `object` crate reads.

#[path = "../../src/os/macho/layout.rs"]
mod layout;

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs;
use std::path::Path;

use object::read::macho::{LoadCommandVariant, MachOFile64};
use object::{
    ExportTarget, LittleEndian, NameOrOrdinal, Object, ObjectSection, ObjectSegment, macho,
};

use crate::programs::pyopencl;
use crate::tools;
use layout::Layout;

fn assert_read_right(path: &Path, text: &str) {
    let bytes = fs::read(path).unwrap();
    let file = MachOFile64::<LittleEndian>::parse(&*bytes).unwrap();
    // A library's addresses start at 0, so this lays it out as dyld would.
    let length = file.segments().map(|it| it.address() + it.size()).max().unwrap() as usize;
    let mut memory = vec![0_u64; length.div_ceil(8)];
    for segment in file.segments() {
        let (start, data) = (segment.address() as usize, segment.data().unwrap());
        object::bytes_of_slice_mut(&mut memory)[start..][..data.len()].copy_from_slice(data);
    }
    let base = memory.as_ptr() as usize;
    // SAFETY: the image is whole, and outlives this value.
    let image = unsafe { Layout::at(base) };

    assert!(image.contains(base) && image.contains(base + length - 1));
    assert!(!image.contains(base - 1) && !image.contains(base + length));
    assert!(image.constants().any(|it| memchr::memmem::find(it, text.as_bytes()).is_some()));
    for section in file.sections() {
        let is_code = section.segment_name() == Ok(Some("__TEXT"));
        assert_eq!(image.is_executable(base + section.address() as usize), is_code);
    }

    let exported = |name: &[u8]| image.exported(&CString::new(name).unwrap());
    let mut exports = 0;
    for export in file.exports().unwrap().map(Result::unwrap) {
        if let (NameOrOrdinal::Name([b'_', name @ ..]), ExportTarget::Address { address }) =
            (export.name(), export.target())
        {
            assert_eq!(exported(name), Some(base + address as usize));
            assert_eq!([exported(&name[..2]), exported(&[name, b"!"].concat())], [None, None]);
            exports += 1;
        }
    }
    assert_ne!(exports, 0);

    let mut starts = BTreeSet::new();
    for command in file.macho_load_commands().unwrap().map(Result::unwrap) {
        if let Ok(LoadCommandVariant::LinkeditData(list)) = command.variant()
            && command.cmd() == macho::LC_FUNCTION_STARTS
        {
            let list = list.function_starts(LittleEndian, &*bytes, base as u64).unwrap();
            starts.extend(list.map(|start| start.unwrap() as usize));
        }
    }
    assert!(starts.len() > 100);
    for address in starts.iter().step_by(7).chain(starts.last()).flat_map(|&it| [it, it + 4]) {
        assert_eq!(image.starts_function(address), Some(starts.contains(&address)));
    }
}

#[test]
fn pyopencl_for_apple_silicon() {
    assert_read_right(&pyopencl("arm64"), "clGetPlatformIDs");
}

#[test]
fn pyopencl_for_intel() {
    assert_read_right(&pyopencl("x86_64"), "clGetPlatformIDs");
}

#[test]
fn our_own_library() {
    assert_read_right(&tools::library(), "OCL_ICD_VENDORS");
}

/// From macOS 12 on, the exports have a load command of their own.
#[test]
fn a_library_with_chained_fixups() {
    let options = ["-shared", "-DEXPORTS=31", "-Wl,-fixup_chains"];
    let library = tools::compile("tests/c/mock_driver.c", &options);
    let bytes = fs::read(&library).unwrap();
    let mut commands =
        MachOFile64::<LittleEndian>::parse(&*bytes).unwrap().macho_load_commands().unwrap();
    assert!(commands.any(|command| command.unwrap().cmd() == macho::LC_DYLD_EXPORTS_TRIE));
    assert_read_right(&library, "cl_khr_icd");
}

/// Apple's older linker writes a branch with no letters where a name follows a longer one that
/// begins with it. The linker here doesn't, so this image is made by hand.
#[test]
fn an_export_behind_a_branch_with_no_letters() {
    const TREE: &[u8] = b"\0\x01_cl\0\x07\0\x02X\0\x0e\0\x12\x02\0\x10\0\x02\0\x20\0";
    let header = [0, 0, 0, 0, 2, 0, 0, 0];
    let (name, _) = b"__LINKEDIT\0\0\0\0\0\0".as_chunks();
    let mut words: Vec<u32> = [&header[..], &[macho::LC_SEGMENT_64.0, 72]].concat();
    words.extend(name.iter().copied().map(u32::from_le_bytes));
    words.extend([0, 0, 256, 0, 0, 0, 256, 0, 1, 1, 0, 0]);
    words.extend([macho::LC_DYLD_EXPORTS_TRIE.0, 16, 128, TREE.len() as u32]);
    let mut memory = [0_u64; 32];
    let bytes = object::bytes_of_slice_mut(&mut memory);
    bytes[..size_of_val(&*words)].copy_from_slice(object::bytes_of_slice(&words));
    bytes[128..][..TREE.len()].copy_from_slice(TREE);
    let base = memory.as_ptr() as usize;
    // SAFETY: the image is whole, and outlives this value.
    let image = unsafe { Layout::at(base) };
    let found = [c"clX", c"cl", c"clY", c"c"].map(|name| image.exported(name));
    assert_eq!(found, [Some(base + 0x10), Some(base + 0x20), None, None]);
}
