//! The search rules of Android's dynamic linker, for its versions that have no `--list`.

use std::path::{Path, PathBuf};

use super::binary::Binary;
use super::linking::{Found, Linking, folders_in};

const LIB: &str = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };

pub fn examine(binary: &Binary) -> Linking {
    let open = || match find("libOpenCL.so".as_ref(), std::slice::from_ref(binary)) {
        Found::File(library) => Some(library.path),
        _ => None,
    };
    Linking::by_rules(binary, &find).or_opened(open)
}

fn find(name: &Path, chain: &[Binary]) -> Found {
    let needer = &chain[0];
    let folders = folders_in("LD_LIBRARY_PATH")
        .into_iter()
        .chain(needer.run_path.iter().map(|folder| needer.with_origin(folder)))
        .chain(system_folders());
    // Joining leaves an absolute name as it is.
    let mut files = folders.map(|folder| folder.join(name));
    match files.find_map(|file| Binary::loadable(&file, needer.architecture)) {
        Some(library) => Found::File(library),
        // The system's libraries reach further folders, and a module can use what its program has.
        None if needer.path.starts_with("/system") || !chain[chain.len() - 1].is_program => {
            Found::Unknown
        }
        None => Found::Nothing,
    }
}

/// From Android 10, which brought the runtime's module, programs no longer see the vendor's folders.
fn system_folders() -> Vec<PathBuf> {
    let runtime = Path::new("/apex/com.android.runtime").join(LIB);
    let [system, odm, vendor] = ["/system", "/odm", "/vendor"].map(|it| Path::new(it).join(LIB));
    if runtime.exists() { vec![system, runtime] } else { vec![system, odm, vendor] }
}
