//! `.icd` files as people save them, and things that only look like one.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::support::{Sandbox, build};

/// `contents` has `@` where the library's path goes.
fn loads(file_name: impl AsRef<Path>, contents: &str) {
    let sandbox = Sandbox::new();
    let library = sandbox.library("vendors/sub dir/libgood.so", "name=good");
    sandbox.link(&library, "vendors/libbeside.so");
    sandbox.write(
        Path::new("vendors").join(file_name),
        contents.replace('@', library.to_str().unwrap()),
    );
    sandbox.assert_platforms("good");
}

cases! {
    plain: loads("a.icd", "@\n");
    no_final_newline: loads("a.icd", "@");
    crlf: loads("a.icd", "@\r\n");
    cr: loads("a.icd", "# a\r@\r");
    byte_order_mark: loads("a.icd", "\u{FEFF}@\n");
    leading_blanks: loads("a.icd", " \t@\n");
    trailing_blanks: loads("a.icd", "@ \t\n");
    leading_blank_lines: loads("a.icd", "\n \n@\n");
    trailing_blank_lines: loads("a.icd", "@\n\n\n");
    comment_lines: loads("a.icd", "# one\n  # two\n@\n# three\n");
    later_lines: loads("a.icd", "@\nlibother.so\n");
    final_nul: loads("a.icd", "@\0");
    anything_after_a_nul: loads("a.icd", "@\0\x01 left in the buffer\n");
    name_that_is_all_ending: loads(".icd", "@\n");
    just_under_the_limit: loads("a.icd", &format!("#{}\n@\n", "x".repeat(65_000)));
    upper_case_extension: loads("A.ICD", "@\n");
    non_utf8_file_name: loads(OsStr::from_bytes(b"caf\xE9.icd"), "@\n");
    relative_path: loads("a.icd", "sub dir/libgood.so\n");
    relative_path_through_the_parent: loads("a.icd", "../vendors/libbeside.so\n");
    bare_name_beside_the_file: loads("a.icd", "libbeside.so\n");
    relative_path_from_the_working_directory: loads("a.icd", "vendors/libbeside.so\n");
    origin: loads("a.icd", "$ORIGIN/../vendors/libbeside.so\n");
    origin_in_braces: loads("a.icd", "${ORIGIN}/../vendors/libbeside.so\n");
}

#[test]
fn non_utf8_library_path() {
    let sandbox = Sandbox::new();
    sandbox.entry(
        "vendors/a.icd",
        sandbox.library(OsStr::from_bytes(b"\xFF\xFE/lib.so"), "name=good"),
    );
    sandbox.assert_platforms("good");
}

#[test]
fn bare_name_on_the_linker_s_path() {
    let sandbox = Sandbox::new();
    sandbox.library("lib/libgood.so.1", "name=good");
    sandbox.entry("vendors/a.icd", "libgood.so.1");
    sandbox.assert_platforms("good");
}

#[test]
fn linked_file() {
    let sandbox = Sandbox::new();
    sandbox.driver_in("keg/a.icd", "good", "");
    sandbox.link("../keg/a.icd", "vendors/a.icd");
    sandbox.assert_platforms("good");
}

#[test]
fn linked_file_with_a_relative_path() {
    let sandbox = Sandbox::new();
    sandbox.library("keg/lib/libgood.so", "name=good");
    sandbox.link(sandbox.entry("keg/etc/a.icd", "../lib/libgood.so"), "vendors/a.icd");
    sandbox.assert_platforms("good");
}

/// The linker's own list of what it tried shows the value that it gives the token.
fn expands(token: &str, is_absolute: bool) {
    let sandbox = Sandbox::new();
    let start = if is_absolute { sandbox.path("opt") } else { "opt".into() };
    sandbox.entry("vendors/a.icd", start.join(token).join("libgood.so"));
    let run = sandbox.probe("platforms").env("LD_DEBUG", "libs");
    let search_path = format!("{}:/token/{token}/end", sandbox.path("lib").display());
    let shown = run.env("LD_LIBRARY_PATH", search_path).succeeds().stderr;
    let value = shown.split("/token/").nth(1).and_then(|rest| rest.split("/end").next()).unwrap();
    sandbox.library(format!("opt/{value}/libgood.so"), "name=good");
    sandbox.assert_platforms("good");
}

cases! {
    lib_token: expands("$LIB", true);
    platform_token: expands("${PLATFORM}", true);
    token_in_a_relative_path: expands("$LIB", false);
}

#[test]
fn origin_also_means_the_lib_folder_of_the_file_s_own_prefix() {
    let sandbox = Sandbox::new();
    sandbox.library("bundle/lib/libgood.so", "name=good");
    sandbox.link(
        sandbox.entry("bundle/etc/OpenCL/vendors/a.icd", "$ORIGIN/libgood.so"),
        "vendors/a.icd",
    );
    sandbox.assert_platforms("good");
}

#[test]
fn a_bare_name_is_found_in_the_file_s_own_prefix_first() {
    let sandbox = Sandbox::new();
    sandbox.library("conda/lib/libbare.so", "name=conda");
    sandbox.library("lib/libbare.so", "name=elsewhere");
    sandbox.entry("conda/etc/OpenCL/vendors/a.icd", "libbare.so");
    let run = sandbox.probe("platforms").env("OCL_ICD_VENDORS", "conda/etc/OpenCL/vendors");
    assert_eq!(run.lines(), ["conda"]);
}

#[test]
fn dyld_s_tokens_reach_the_linker_unchanged() {
    let sandbox = Sandbox::simulating("macos");
    for name in ["@rpath/liba.dylib", "@loader_path/liba.dylib", "@executable_path/../liba.dylib"] {
        sandbox.entry("etc/OpenCL/vendors/a.icd", name);
        let log = sandbox.probe("platforms").env("CLMUX_LOG", "debug").succeeds().stderr;
        assert!(log.contains(&format!("opening {name}\n")), "{log}");
    }
}

#[test]
fn a_library_whose_name_really_ends_in_a_blank() {
    let sandbox = Sandbox::new();
    sandbox.entry("vendors/a.icd", sandbox.library("libgood.so ", "name=good"));
    sandbox.assert_platforms("good");
}

#[test]
fn a_broken_library_beside_the_file_leaves_the_linker_its_turn() {
    let sandbox = Sandbox::new();
    sandbox.write("vendors/libgood.so", "");
    sandbox.entry("vendors/a.icd", "libgood.so");
    sandbox.assert_reported("a", "empty file");
    sandbox.library("lib/libgood.so", "name=good");
    sandbox.assert_platforms("good");
}

#[test]
fn other_files_are_ignored() {
    let sandbox = Sandbox::new();
    sandbox.driver("good", "");
    for file in ["a.icd.bak", "a.icd~", "icd", "sub/a.icd"] {
        sandbox.driver_in(format!("vendors/{file}"), "ignored", "");
    }
    sandbox.assert_platforms("good");
}

/// `make` puts something bad at `vendors/bad.icd`, between two good drivers.
fn skipped<T>(reason: &str, make: impl Fn(&Sandbox, &Path) -> T) {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "");
    sandbox.driver("z", "");
    make(&sandbox, &sandbox.path("vendors/bad.icd"));
    sandbox.assert_platforms("a z");
    sandbox.assert_reported("bad", reason);
}

fn skipped_library(reason: &str, contents: impl Fn(Vec<u8>) -> Vec<u8>) {
    skipped(reason, |sandbox, file| {
        let whole = fs::read(sandbox.library("libbad.so", "name=bad")).unwrap();
        sandbox.entry(file, sandbox.write("libbad.so", contents(whole)))
    });
}

fn fifo(path: &Path) -> &Path {
    build::tool(Command::new("mkfifo").arg(path));
    path
}

fn patched(mut bytes: Vec<u8>, offset: usize, mask: u8) -> Vec<u8> {
    bytes[offset] ^= mask;
    bytes
}

cases! {
    empty: skipped("names no library", |sandbox, file| sandbox.write(file, ""));
    only_a_newline: skipped("names no library", |sandbox, file| sandbox.write(file, "\n"));
    only_comments: skipped("names no library", |sandbox, file| sandbox.write(file, "# libx.so\n"));
    utf16: skipped("save it as UTF-8", |sandbox, file| sandbox.write(file, b"\xFF\xFEl\0i\0b\0\r\0\n\0"));
    binary: skipped("binary", |sandbox, file| sandbox.write(file, b"\x7FELF\x02\x01\0\0\x03"));
    a_very_long_line: skipped("library", |sandbox, file| sandbox.write(file, "x".repeat(60_000)));
    a_fifo: skipped("not a regular file", |_, file| { fifo(file); });
    a_folder: skipped("not a regular file", |_, file| fs::create_dir(file).unwrap());
    an_endless_device: skipped("not a regular file", |sandbox, file| sandbox.link("/dev/zero", file));
    a_link_loop: skipped("symbolic link", |sandbox, file| sandbox.link("bad.icd", file));
    a_dangling_link: skipped("can't be read", |sandbox, file| sandbox.link("gone", file));
    a_gibibyte: skipped("64 KiB", |_, file| fs::File::create(file).unwrap().set_len(1 << 30).unwrap());
    missing_library: skipped("was not found", |sandbox, file| sandbox.entry(file, "libgone.so.1"));
    library_is_a_fifo: skipped("not a regular file", |sandbox, file| sandbox.entry(file, fifo(&sandbox.path("f.so"))));
    library_is_a_folder: skipped("not a regular file", |sandbox, file| sandbox.entry(file, sandbox.path("lib")));
    library_is_empty: skipped_library("empty file", |_| Vec::new());
    library_is_text: skipped_library("can't be opened", |_| "text\n".repeat(99).into());
    library_is_truncated: skipped_library("truncated", |whole| whole[..9000].into());
    library_of_another_processor: skipped_library("another architecture", |whole| patched(whole, 18, 0x40));
    library_of_another_word_size: skipped_library("another architecture", |whole| patched(whole, 4, 3));
    library_is_no_driver: skipped("not an OpenCL driver", |sandbox, file| sandbox.entry(file, "libm.so.6"));
    missing_dependency: skipped("needs libgone.so.7", |sandbox, file| {
        let gone = build::shared("tests/c/mock_layer.c", &["-Wl,-soname,libgone.so.7"]);
        let built = build::shared("tests/c/mock_driver.c", &["-Wl,--no-as-needed", gone.to_str().unwrap()]);
        sandbox.entry(file, sandbox.configure(&built, "libbad.so", ""))
    });
}

#[test]
fn five_hundred_drivers() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = (0..500).map(|index| format!("d{index:03}")).collect();
    for name in &names {
        sandbox.driver(name, "");
    }
    sandbox.assert_platforms(&names.join(" "));
}
