//! Makes up drivers, and installs and registers them in the ways that other loaders accept.

use std::ops::Range;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::Sandbox;

/// The compiler flags of each build of `driver.c`. All else is chosen when the driver is loaded.
pub const BUILDS: [&str; 5] = [
    "-DEXPORT_INFO",
    // Stripped, with nothing that shows where its functions start.
    "-DEXPORT_INFO -DEXPORT_ENTRY -s -fno-asynchronous-unwind-tables -fno-unwind-tables",
    // Like clvk, which is built to be either a loader's replacement or a driver.
    "-DEXPORT_ALL -Wl,-Bsymbolic,-soname,libOpenCL.so.1,--default-symver",
    "-Wl,--hash-style=sysv,-z,noseparate-code,-z,norelro",
    // The other loaders pass over it, and clmux loads it beside the rest.
    "-DEXPORT_ALL -DNOT_AN_ICD -Wl,-Bsymbolic",
];
const EXPORTS_ENTRY: usize = 1;
const NOT_AN_ICD: usize = 4;

/// Each version of OpenCL, and the number of slots in its table.
const VERSIONS: [(u32, usize); 8] =
    [(10, 75), (11, 93), (12, 123), (20, 137), (21, 144), (22, 146), (30, 149), (31, 150)];
/// The slots before these are needed to find devices and to make a context.
const MAY_BE_EMPTY: Range<usize> = 6..150;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interface {
    Icd1,
    Icd2,
    /// It also fills its tables, for loaders that don't know ICD 2.
    Icd2WithFullTables,
}

/// Where the tables are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Static,
    Heap,
    BeforeUnreadablePage,
    ReadOnly,
    BeforeJunk,
    /// Static, and mostly empty until the first context is made.
    FilledLate,
}

#[derive(Debug)]
pub struct Driver {
    pub id: usize,
    build: usize,
    pub interface: Interface,
    /// The version that it reports, which needn't be the one that its table is made for.
    version: u32,
    length: usize,
    pub storage: Storage,
    pub platforms: usize,
    gpus: u32,
    cpus: u32,
    /// Whether `cl_khr_icd` is among its extensions.
    lists_icd: bool,
    /// Whether `clIcdGetPlatformIDsKHR` can be had only as a symbol.
    hides_entry: bool,
    empty_slots: [usize; 4],
}

pub fn one_in(chances: u32, random: &mut Rng) -> bool {
    random.u32(..chances) == 0
}

impl Driver {
    pub fn random(id: usize, random: &mut Rng) -> Self {
        use {Interface::*, Storage::*};
        let build = random.choice([0, 0, 0, 1, 1, 1, 2, 2, 3, NOT_AN_ICD]).unwrap();
        let (version, length) = random.choice(VERSIONS).unwrap();
        Self {
            id,
            build,
            interface: random.choice([Icd1, Icd1, Icd1, Icd1, Icd2, Icd2WithFullTables]).unwrap(),
            version,
            length: if one_in(3, random) { random.choice(VERSIONS).unwrap().1 } else { length },
            storage: random
                .choice([Static, Heap, BeforeUnreadablePage, ReadOnly, BeforeJunk, FilledLate])
                .unwrap(),
            platforms: random.choice([0, 1, 1, 1, 1, 2, 2, 3]).unwrap(),
            gpus: random.u32(..2),
            cpus: random.choice([0, 1, 1, 1]).unwrap(),
            lists_icd: !one_in(12, random),
            hides_entry: build == EXPORTS_ENTRY && one_in(4, random),
            empty_slots: [(); 4].map(|()| random.usize(MAY_BE_EMPTY)),
        }
    }

    pub fn has(&self, slot: usize) -> bool {
        slot < self.length && !self.empty_slots.contains(&slot)
    }

    pub fn is_icd(&self) -> bool {
        self.build != NOT_AN_ICD
    }

    /// The variable from which `driver.c` learns all this.
    pub fn variable(&self) -> String {
        let Self { id, version, length, platforms, gpus, cpus, empty_slots: [a, b, c, d], .. } =
            self;
        let (interface, storage) = (self.interface as u8, self.storage as u8);
        let (lists, hides) = (u8::from(self.lists_icd), u8::from(self.hides_entry));
        format!(
            "DRIVER_{id}={interface} {version} {length} {storage} {platforms} {gpus} {cpus} {lists} {hides} {a} {b} {c} {d}"
        )
    }

    /// Copies the library into `lib`, which has the loaders and is on the linker's path. Gives a
    /// name by which the dynamic linker finds it.
    pub fn install(&self, sandbox: &Sandbox, builds: &[PathBuf], random: &mut Rng) -> String {
        let ending = random.choice([".so", ".so.1", " x.so", ".so.1.2.3", ""]).unwrap();
        let name = format!("libd{}{ending}", self.id);
        let path = sandbox.copy(&builds[self.build], Path::new("lib").join(&name));
        match random.u32(..10) {
            0 | 1 => name,
            2 => format!("$ORIGIN/{name}"),
            3 => format!("${{ORIGIN}}/../lib/{name}"),
            4 => format!("lib/{name}"),
            5 => sandbox.link(path, format!("links/{name} ")).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

/// Writes a file in the folder that names the library, and gives its path.
pub fn register(sandbox: &Sandbox, folder: &str, library: &str, random: &mut Rng) -> PathBuf {
    let end =
        random.choice(["\n", "\n", "\n", "", "\n\n", "\0", "\0junk\n", "\nlibother.so\n"]).unwrap();
    let stem = random
        .choice(["gpu", "pocl", "nvidia", "amdocl64_6_1", "a b", ".hidden", "a.b", "", "caf\u{e9}"])
        .unwrap();
    let mut names = (0..).map(|count| format!("{folder}/{stem}{}.icd", "_1".repeat(count)));
    let file = names
        .find(|file| !sandbox.path(file).is_symlink() && !sandbox.path(file).exists())
        .unwrap();
    if one_in(5, random) {
        sandbox.link(sandbox.write(format!("elsewhere/{file}"), [library, end].concat()), file)
    } else {
        sandbox.write(file, [library, end].concat())
    }
}
