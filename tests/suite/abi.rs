//! Compares the library's binary interface with Debian's loader and with Khronos's headers.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use crate::support::functions::{ROWS, c_type};
use crate::support::{Sandbox, build};

fn readelf(option: &str, library: &Path) -> String {
    build::tool(Command::new("readelf").args(["--wide", option]).arg(library))
}

/// As `name@@version`.
fn exports(library: &Path) -> BTreeSet<String> {
    let symbols = readelf("--dyn-syms", library);
    let defined =
        symbols.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()).filter(|fields| {
            fields.len() == 8
                && fields[0] != "Num:"
                && fields[4] != "LOCAL"
                && !["UND", "ABS"].contains(&fields[6])
        });
    defined.map(|fields| fields[7].to_owned()).collect()
}

#[test]
fn exports_are_debian_s_and_the_one_of_3_1() {
    let mut expected = exports(&build::system_library("libOpenCL.so.1"));
    expected.insert("clGetKernelSuggestedLocalWorkSize@@OPENCL_3.1".into());
    assert_eq!(expected.len(), 134);
    assert_eq!(exports(&build::loader()), expected);
}

#[test]
fn has_the_soname_is_pinned_and_needs_only_the_c_library() {
    let dynamic = readelf("--dynamic", &build::loader());
    assert!(dynamic.contains("Library soname: [libOpenCL.so.1]"), "{dynamic}");
    assert!(dynamic.contains("NODELETE") && dynamic.contains("SYMBOLIC"), "{dynamic}");
    let of_glibc = ["[libc.so", "[ld-linux", "[libdl.so", "[libpthread.so"];
    for needed in dynamic.lines().filter(|line| line.contains("(NEEDED)")) {
        assert!(of_glibc.iter().any(|name| needed.contains(name)), "{needed}");
    }
}

#[test]
fn offsets_and_signatures_are_those_of_the_khronos_headers() {
    let mut source = String::from("#include \"api.h\"\n#include <stddef.h>\n");
    // The packaged headers end before 3.1, and give the Direct3D slots no type outside Windows.
    for (slot, row) in ROWS.iter().enumerate().filter(|(_, row)| row.version != "3.1") {
        let name = row.name;
        source += &format!(
            "_Static_assert(offsetof(cl_icd_dispatch, {name}) == {slot} * sizeof(void *), \"{name}\");\n"
        );
        if !row.version.is_empty() {
            let ours = format!("{} ({})", c_type(row.returned), row.c_parameters());
            source += &format!(
                "_Static_assert(__builtin_types_compatible_p(__typeof__({name}), {ours}), \"{name}\");\n"
            );
        }
    }
    source += "_Static_assert(sizeof(cl_icd_dispatch) >= 149 * sizeof(void *), \"all slots\");\n";
    let sandbox = Sandbox::new();
    build::tool(build::compiler().arg("-fsyntax-only").arg(sandbox.write("check.c", source)));
}

/// The signatures above are compared by their types' names, so the types need a check of their own.
#[test]
fn types_and_constants_are_those_of_the_khronos_headers() {
    let read =
        |file| std::fs::read_to_string(Path::new(build::ROOT).join("src/api").join(file)).unwrap();
    let (types, statuses) = (read("types.rs"), read("status.rs"));
    let (mut checks, mut if_defined) = (Vec::new(), String::new());
    let aliases = types.split("\naliases! {").nth(1).unwrap().split('}').next().unwrap();
    for (base, names) in aliases.split(';').filter_map(|group| group.split_once(':')) {
        let base = base.trim().replace("isize", "intptr_t");
        let sized = names.split_whitespace().filter(|_| base != "c_void");
        checks.extend(sized.map(|name| format!("__builtin_types_compatible_p({name}, {base})")));
    }
    for line in types.lines().chain(statuses.lines()) {
        let line = line.trim().trim_start_matches("pub const ");
        if let Some((name, value)) = line.split_once(" = ").filter(|_| line.starts_with("CL_")) {
            let (name, value) =
                (name.split(':').next().unwrap(), value.replace(['_', ',', ';'], ""));
            let check = format!("{name} == ({value})");
            // The packaged headers lack newer extensions, and those for other systems.
            if ["_APPLE", "_ARM", "_EXT", "_IMG", "_INTEL", "_KHR"]
                .iter()
                .any(|end| name.ends_with(end))
            {
                if_defined += &format!("#ifdef {name}\n_Static_assert({check}, \"\");\n#endif\n");
            } else {
                checks.push(check);
            }
        }
    }
    assert!(checks.len() > 120, "{checks:?}");
    let asserts: String =
        checks.iter().map(|check| format!("_Static_assert({check}, \"\");\n")).collect();
    let sandbox = Sandbox::new();
    let source = sandbox.write("check.c", format!("#include \"api.h\"\n{asserts}{if_defined}"));
    build::tool(build::compiler().arg("-fsyntax-only").arg(source));
}

#[test]
fn says_who_it_is() {
    let lines =
        Sandbox::new().probe("info:4 info:1 info:2 info:3 info:3:5 info:3:6 info:9").lines();
    assert_eq!(
        lines,
        [
            "The clmux project",
            "OpenCL 3.1",
            env!("CARGO_PKG_VERSION"),
            "clmux",
            "-30",
            "clmux",
            "-30"
        ]
    );
}
