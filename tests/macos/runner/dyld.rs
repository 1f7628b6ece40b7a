//! Loads a program and its libraries, and offers dyld's functions with dyld's error messages.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{OnceLock, RwLock};
use std::{env, fs, mem, ptr};

use object::macho;
use object::read::macho::Bind;

use crate::image::{Image, Result, c_name};
use crate::search::{self, FRAMEWORK};
use crate::system;
use crate::translation::{Symbols, succeed, to_path};

const RTLD_NOW: c_int = 2;
const RTLD_LOCAL: c_int = 4;
const RTLD_NOLOAD: c_int = 0x10;
const RTLD_FIRST: c_int = 0x100;
const RTLD_NEXT: usize = -1isize as usize;
const RTLD_DEFAULT: usize = -2isize as usize;

/// A name with this prefix opens a Linux library, such as the PoCL behind the stand-in framework.
const LINUX: &[u8] = b"linux:";

struct Loaded {
    image: Image,
    c_path: CString,
    file: (u64, u64),
    /// In the order of `image.needs`, with `None` for the system's libraries.
    dependencies: OnceLock<Vec<Option<&'static Loaded>>>,
    is_global: AtomicBool,
    is_initialised: AtomicBool,
}

// A handle is the address of a `Loaded`, or Linux's handle, with one of these bits set or neither.
const WITHOUT_DEPENDENCIES: usize = 1;
const OF_LINUX: usize = 2;

/// In load order, the program first.
static IMAGES: RwLock<Vec<&'static Loaded>> = RwLock::new(Vec::new());
/// Held while loading, and taken again by an initialiser that loads.
static mut LOADING: libc::pthread_mutex_t = libc::PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

thread_local! {
    static ERROR: Cell<*const c_char> = const { Cell::new(ptr::null()) };
    static ERROR_TEXT: mem::ManuallyDrop<RefCell<CString>> = mem::ManuallyDrop::default();
}

/// The address of one of dyld's own symbols, or of the C library's.
fn built_in(name: &str) -> Option<usize> {
    let own = symbols().into_iter().find(|(own, _)| *own == name);
    own.map(|(_, address)| address).or_else(|| system::symbol(name))
}

fn symbols() -> Symbols {
    crate::symbols! {
        dlopen, dlsym, dlerror, dladdr, dlclose = succeed,
        _NSGetMachExecuteHeader = program_header,
    }
}

/// Loads a program, and gives the address of its `main`.
pub fn launch(path: &CStr) -> Result<usize> {
    let program = map(to_path(path), 0)?;
    load_dependencies(program, &[], 0)?;
    link(&images(), 0)?;
    initialise(program);
    Ok(program.image.entry)
}

fn images() -> Vec<&'static Loaded> {
    IMAGES.read().unwrap().clone()
}

fn containing(address: usize) -> Option<&'static Loaded> {
    IMAGES.read().unwrap().iter().copied().find(|loaded| loaded.image.span.contains(&address))
}

/// Gives the image of a file, which is mapped unless it has been already.
fn map(path: &Path, mode: c_int) -> Result<&'static Loaded> {
    if let Some(loaded) = images().into_iter().find(|loaded| loaded.image.path == path) {
        return Ok(loaded);
    } else if mode & RTLD_NOLOAD != 0 {
        return Err("not loaded".into());
    }
    // The framework has no file, as on a Mac, where it is in dyld's cache.
    let stand_in = env::var_os("RUNNER_FRAMEWORK").filter(|_| path == FRAMEWORK).map(PathBuf::from);
    let source = stand_in.as_deref().unwrap_or(path);
    let about = fs::metadata(source).map_err(|error| match error.raw_os_error() {
        Some(libc::ENOENT) => "no such file".into(),
        code => format!("errno={}", code.unwrap_or_default()),
    })?;
    let file = (about.dev(), about.ino());
    if let Some(loaded) = images().into_iter().find(|loaded| loaded.file == file) {
        return Ok(loaded);
    }
    if !about.is_file() {
        return Err("not a file".into());
    }
    let bytes = fs::read(source).map_err(|error| {
        format!("open() failed with errno={}", error.raw_os_error().unwrap_or_default())
    })?;
    let path = if stand_in.is_some() { path.into() } else { path.canonicalize()? };
    let loaded = Box::leak(Box::new(Loaded {
        c_path: CString::new(path.as_os_str().as_bytes())?,
        image: Image::map(path, bytes.leak())?,
        file,
        dependencies: OnceLock::new(),
        is_global: (mode & RTLD_LOCAL == 0).into(),
        is_initialised: false.into(),
    }));
    IMAGES.write().unwrap().push(loaded);
    Ok(loaded)
}

fn find(name: &Path, chain: &[&Image], mode: c_int) -> Result<&'static Loaded> {
    // A name that depends on the run path matches any image that has it as its install name.
    let relative = Path::new("@rpath").join(name.strip_prefix("@rpath").unwrap_or(name));
    let is_named = |it: &&Loaded| it.image.install_name.as_ref() == Some(&relative);
    if let Some(loaded) = images().into_iter().find(is_named).filter(|_| name.is_relative()) {
        return Ok(loaded);
    }
    let mut tried = Vec::new();
    for path in search::paths(name, chain) {
        match map(&path, mode) {
            Ok(loaded) => return Ok(loaded),
            Err(reason) => tried.push(format!("'{}' ({reason})", path.display())),
        }
    }
    let none = "no LC_RPATH's found".into();
    Err(if tried.is_empty() { none } else { format!("tried: {}", tried.join(", ")) }.into())
}

fn load_dependencies(loaded: &'static Loaded, above: &[&Image], mode: c_int) -> Result<()> {
    if loaded.dependencies.get().is_some() {
        return Ok(());
    }
    let chain = [&[&loaded.image], above].concat();
    let load = |name: &PathBuf| {
        let found = (!name.starts_with("/usr/lib")).then(|| find(name, &chain, mode));
        let (name, by) = (name.display(), loaded.image.path.display());
        Ok(found.transpose().map_err(|reason| {
            format!(
                "Library not loaded: {name}\n  Referenced from: <UUID> {by}\n  Reason: {reason}"
            )
        })?)
    };
    let found = loaded.image.needs.iter().map(load).collect::<Result<_>>()?;
    let mut found = loaded.dependencies.get_or_init(|| found).iter().flatten();
    found.try_for_each(|dependency| load_dependencies(dependency, &chain, mode))
}

fn link(new: &[&'static Loaded], mode: c_int) -> Result<()> {
    new.iter().try_for_each(|loaded| {
        loaded.image.link(|bind, is_lazy| loaded.resolve(bind, is_lazy && mode & RTLD_NOW == 0))
    })
}

fn initialise(loaded: &'static Loaded) {
    if !loaded.is_initialised.swap(true, Relaxed) {
        loaded.dependencies().for_each(initialise);
        for function in loaded.image.initialisers() {
            // SAFETY: the image says that this is a function, and it may ignore its arguments.
            unsafe { mem::transmute::<usize, extern "C" fn()>(function)() };
        }
    }
}

impl Loaded {
    fn dependencies(&self) -> impl Iterator<Item = &'static Loaded> {
        self.dependencies.get().into_iter().flatten().flatten().copied()
    }

    fn export(&self, name: &str) -> Option<usize> {
        self.image.exports.get(name).copied()
    }

    fn export_or_a_dependency_s(&self, name: &str) -> Option<usize> {
        let below = || self.dependencies().find_map(|it| it.export_or_a_dependency_s(name));
        self.export(name).or_else(below)
    }

    /// An import usually names the one library that it must come from.
    fn resolve(&self, bind: &Bind, may_be_missing: bool) -> Result<usize> {
        let (name, path) = (c_name(bind.symbol), self.image.path.display());
        let library = usize::try_from(bind.dylib.0 - 1).ok();
        let library = library.map(|index| self.dependencies.get().unwrap()[index]);
        let found = match library {
            Some(Some(library)) => library.export(name),
            Some(None) => built_in(name),
            None => global(name),
        };
        match (found, library) {
            (Some(address), _) => Ok(address),
            _ if bind.flags.contains(macho::BIND_SYMBOL_FLAGS_WEAK_IMPORT) => Ok(0),
            (_, Some(Some(library))) => Err(format!(
                "Symbol not found: _{name}\n  Referenced from: <UUID> {path}\n  Expected in:     \
                 <UUID> {}",
                library.image.path.display()
            )
            .into()),
            (_, None) if !may_be_missing => {
                Err(format!("symbol not found in flat namespace '_{name}'").into())
            }
            _ => Ok(system::trap(name)),
        }
    }
}

fn global(name: &str) -> Option<usize> {
    let mut global = images().into_iter().filter(|loaded| loaded.is_global.load(Relaxed));
    global.find_map(|loaded| loaded.export(name)).or_else(|| built_in(name))
}

/// The run path of the image that calls `dlopen` counts, so its address is passed on.
#[unsafe(naked)]
unsafe extern "C" fn dlopen() {
    std::arch::naked_asm!("mov rdx, [rsp]", "jmp {}", sym dlopen_from)
}

unsafe extern "C" fn dlopen_from(name: *const c_char, mode: c_int, caller: usize) -> usize {
    if name.is_null() {
        return RTLD_DEFAULT;
    }
    let (name, path) = (CStr::from_ptr(name), to_path(CStr::from_ptr(name)));
    if name.to_bytes().starts_with(LINUX) {
        let library = libc::dlopen(name[LINUX.len()..].as_ptr(), libc::RTLD_LAZY);
        return if library.is_null() { 0 } else { library as usize | OF_LINUX };
    }
    libc::pthread_mutex_lock(&raw mut LOADING);
    let opened = open(path, mode, caller);
    libc::pthread_mutex_unlock(&raw mut LOADING);
    let bit = if mode & RTLD_FIRST == 0 { 0 } else { WITHOUT_DEPENDENCIES };
    report(match opened {
        Ok(loaded) => Ok(ptr::from_ref(loaded) as usize | bit),
        Err(error) => Err(format!("dlopen({}, 0x{mode:04X}): {error}", path.display())),
    })
}

fn open(name: &Path, mode: c_int, caller: usize) -> Result<&'static Loaded> {
    let before = images();
    let chain: Vec<_> = containing(caller).iter().chain(&before[..1]).map(|it| &it.image).collect();
    let load = || -> Result<_> {
        let loaded = find(name, &chain, mode)?;
        load_dependencies(loaded, &chain, mode)?;
        link(&images()[before.len()..], mode)?;
        Ok(loaded)
    };
    let loaded = load().inspect_err(|_| IMAGES.write().unwrap().truncate(before.len()))?;
    loaded.is_global.fetch_or(mode & RTLD_LOCAL == 0, Relaxed);
    initialise(loaded);
    Ok(loaded)
}

unsafe extern "C" fn dlsym(handle: usize, c_name: *const c_char) -> usize {
    let name = CStr::from_ptr(c_name).to_string_lossy();
    let loaded = || &*((handle & !WITHOUT_DEPENDENCIES) as *const Loaded);
    let found = if handle == RTLD_DEFAULT {
        global(&name)
    } else if handle == RTLD_NEXT {
        // Only programs ask this here, so the search starts behind the program.
        images()[1..].iter().find_map(|it| it.export(&name))
    } else if handle & OF_LINUX != 0 {
        Some(libc::dlsym((handle & !OF_LINUX) as _, c_name) as usize)
    } else if handle & WITHOUT_DEPENDENCIES != 0 {
        loaded().export(&name)
    } else {
        loaded().export_or_a_dependency_s(&name).or_else(|| built_in(&name))
    };
    report(found.ok_or_else(|| format!("dlsym({handle:#x}, {name}): symbol not found")))
}

/// Sets what `dlerror` gives next, and turns a failure into NULL.
fn report(result: std::result::Result<usize, String>) -> usize {
    ERROR.set(ptr::null());
    result.unwrap_or_else(|message| {
        ERROR_TEXT.with(|text| {
            text.replace(CString::new(message).unwrap());
            ERROR.set(text.borrow().as_ptr());
        });
        0
    })
}

extern "C" fn dlerror() -> *const c_char {
    ERROR.replace(ptr::null())
}

/// dyld gives the nearest symbol at or before the address.
unsafe extern "C" fn dladdr(address: usize, info: *mut libc::Dl_info) -> c_int {
    let Some(Loaded { image, c_path, .. }) = containing(address) else { return 0 };
    let before = image.exports.iter().filter(|&(_, &start)| start <= address);
    let nearest = before.max_by_key(|&(_, &start)| start);
    let name = nearest.map(|(name, _)| CString::new(name.as_str()).unwrap().into_raw());
    info.write(libc::Dl_info {
        dli_fname: c_path.as_ptr(),
        dli_fbase: image.span.start as _,
        dli_sname: name.unwrap_or_default(),
        dli_saddr: nearest.map_or(0, |(_, &start)| start) as _,
    });
    1
}

extern "C" fn program_header() -> usize {
    images()[0].image.span.start
}
