//! Linux: the distributions' folders, and the drivers that often come without a working `.icd` file.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::facts::{
    Administrators, BuiltIn, Machine, Profile, Relocation, Spot, VENDORS_IN_PREFIX,
};

pub struct Linux<'a> {
    machine: Machine<'a>,
    /// The bytes of `/etc/ld.so.cache`, which few searches need.
    linker_cache: OnceCell<Vec<u8>>,
}

impl<'a> Linux<'a> {
    pub fn new(machine: Machine<'a>) -> Self {
        Self { machine, linker_cache: OnceCell::new() }
    }

    /// The cache holds each library's whole path as a C string, so its index needn't be parsed.
    fn cached(&self, name: &Path) -> impl Iterator<Item = PathBuf> {
        let read = || fs::read(self.machine.root.join("etc/ld.so.cache")).unwrap_or_default();
        let ending = [b"/", name.as_os_str().as_bytes()].concat();
        let strings = self.linker_cache.get_or_init(read).split(|&byte| byte == 0);
        strings
            .filter(move |path| path.ends_with(&ending))
            .map(|path| OsStr::from_bytes(path).into())
    }
}

impl Profile for Linux<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        let flatpak = &format!("usr/lib/{}/GL/OpenCL/vendors", triplet());
        let nixos = "run/opengl-driver/etc/OpenCL/vendors";
        let folders = [VENDORS_IN_PREFIX, nixos, flatpak, "usr/share/OpenCL/vendors"];
        folders.map(|folder| self.machine.root.join(folder)).into()
    }

    fn built_in(&self) -> Vec<BuiltIn> {
        let driver = |name, spot| BuiltIn { name, spots: vec![spot], stand_in: None };
        // Containers get NVIDIA's library without its file.
        let mut drivers = vec![driver("nvidia", Spot::Library("libnvidia-opencl.so.1".into()))];
        // So do many boards with Arm's own Mali driver, whose kernel part makes this device.
        if self.machine.root.join("dev/mali0").exists() {
            let names = ["libmali.so.1", "libmali.so.0", "libmali.so", "libMali.so"];
            drivers.push(driver("mali", Spot::AnyOf(names.map(PathBuf::from).into())));
        }
        drivers
    }

    fn linker_tokens(&self) -> &'static [&'static str] {
        &["$ORIGIN", "${ORIGIN}"]
    }

    fn linker_finds(&self, name: &Path) -> Vec<PathBuf> {
        if let Some(rest) = self.linker_tokens().iter().find_map(|it| name.strip_prefix(it).ok()) {
            // The links on the way to the loader are as trusted as the loader is.
            let origin = self.machine.library.and_then(|it| it.parent()?.canonicalize().ok());
            let file = origin.map(|origin| origin.join(rest));
            let expanded = file.as_deref().map(|file| self.expansions(file)).unwrap_or_default();
            return file.into_iter().chain(expanded).filter(|file| file.exists()).collect();
        }
        let mut on_path = self.machine.linker_path.iter().map(|folder| folder.join(name));
        if let Some(file) = on_path.find(|file| file.exists()) {
            return vec![file];
        }
        let triplet = format!("usr/lib/{}", triplet());
        let defaults = [&triplet, "usr/lib64", "usr/lib", "lib"];
        let defaults = defaults.iter().map(|folder| self.machine.root.join(folder).join(name));
        self.cached(name).chain(defaults).filter(|file| file.exists()).collect()
    }

    /// glibc doesn't tell the values that it was built with, so these are all the usual ones.
    fn expansions(&self, path: &Path) -> Vec<PathBuf> {
        let Some(text) = path.to_str().filter(|text| text.contains('$')) else { return Vec::new() };
        let multiarch = format!("lib/{}", triplet());
        let platforms = [std::env::consts::ARCH, "haswell", "xeon_phi", "i686", "v7l", "v8l"];
        let mut paths = BTreeSet::new();
        for lib in [&multiarch, "lib", "lib64", "lib32"] {
            let text = text.replace("${LIB}", lib).replace("$LIB", lib);
            paths.extend(
                platforms.map(|it| text.replace("${PLATFORM}", it).replace("$PLATFORM", it)),
            );
        }
        paths.into_iter().filter(|expanded| expanded != text).map(PathBuf::from).collect()
    }

    /// AMD's packages leave files that name an earlier release's folder, or that rely on a linker
    /// path which nothing has set. `/opt/rocm` leads to the current release.
    fn relocations(&self) -> Vec<Relocation> {
        let folders = ["opt/rocm/lib", "opt/rocm/opencl/lib"];
        let places = folders.map(|folder| self.machine.root.join(folder).join("libamdocl64.so"));
        vec![Relocation { library: "libamdocl64.so*", places: places.into() }]
    }

    /// Inside a user namespace, as in Flatpak, root's files seem to belong to another user. Older
    /// Debian systems let the group `staff` write to `/usr/local`.
    fn administrators(&self) -> Administrators {
        let folder = |name| fs::metadata(self.machine.root.join(name)).ok();
        let local = folder("usr/local").filter(|local| local.mode() & 0o020 != 0);
        Administrators {
            user: folder("usr").map(|usr| usr.uid()),
            group: local.map(|local| local.gid()),
        }
    }
}

/// The name of Debian's and Flatpak's folder for this processor's libraries.
fn triplet() -> String {
    match std::env::consts::ARCH {
        "x86" => "i386-linux-gnu".into(),
        "arm" => "arm-linux-gnueabihf".into(),
        processor => format!("{processor}-linux-gnu"),
    }
}
