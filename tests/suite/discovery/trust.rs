//! In the places that only clmux reads, no other user can supply code.

use std::fs;

use super::{LIBRARY_PREFIX, NONE, SYSTEM, USER, installed_probe, linux};
use crate::support::{Run, Sandbox, build};

const APP: &str = "app/etc/OpenCL/vendors";
const LIBRARY: &str = "drivers/libplanted.so";

/// A sandbox in which files may be given to other users. They are taken back at the end.
struct Shared(Sandbox);

impl Shared {
    /// With a driver that is registered in this folder, and a program in the prefix `app`.
    fn with_driver_in(folder: &str) -> Self {
        let sandbox = linux();
        sandbox.driver_in(format!("{folder}/a.icd"), "planted", "");
        installed_probe(&sandbox, "platforms");
        let shared = Self(sandbox);
        shared.change("chmod -R go-w .");
        shared
    }

    /// Runs commands such as `chown`, separated by semicolons, as root in the sandbox.
    fn change(&self, commands: &str) {
        build::tool(build::as_root("sh").args(["-ec", commands]).current_dir(self.0.path("")));
    }

    fn run(&self, step: &str) -> String {
        let run = Run::client(self.0.path("app/bin/probe"));
        self.0.enter(run).arg(step).lines().join("\n")
    }

    fn assert_refused(&self, why: &str) {
        assert_eq!(self.run("platforms"), NONE);
        let report = self.run("report");
        assert!(report.contains(why), "{report}");
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.change(&format!("chown -hR {} .", clmux::os::effective_user()));
    }
}

/// The driver loads at first, and no longer after the change. `@` stands for the folder.
fn refused(folder: &str, change: &str, why: &str) {
    let shared = Shared::with_driver_in(folder);
    assert_eq!(shared.run("platforms"), "planted");
    shared.change(&change.replace('@', folder));
    shared.assert_refused(why);
}

fn accepted(folder: &str, change: &str) {
    let shared = Shared::with_driver_in(folder);
    shared.change(&change.replace('@', folder));
    assert_eq!(shared.run("platforms"), "planted", "{}", shared.run("report"));
}

const OWNER: &str = "belongs to another user";
const ANYONE: &str = "any user can write to";
const GROUP: &str = "other users (gid 4000) can write to";

cases! {
    a_stranger_s_home: refused(USER, "chown 4000 home", OWNER);
    a_stranger_s_user_folder: refused(USER, "chown 4000 @", OWNER);
    a_stranger_s_file: refused(USER, "chown 4000 @/a.icd", OWNER);
    a_stranger_s_library: refused(USER, &format!("chown 4000 {LIBRARY}"), OWNER);
    a_stranger_s_folder_of_libraries: refused(APP, "chown 4000 drivers", OWNER);
    a_stranger_s_etc: refused(LIBRARY_PREFIX, "chown 4000 etc", OWNER);
    a_stranger_s_subfolder: refused("app/etc/OpenCL/vendors/sub", "chown 4000 @", OWNER);
    a_stranger_s_link: refused(APP, "mv @ real; ln -s $PWD/real @; chown -h 4000 @", OWNER);
    a_link_to_a_stranger_s_folder: refused(USER, "mv @ real; ln -s $PWD/real @; chown 4000 real", OWNER);
    a_link_through_a_stranger_s_folder:
        refused(APP, "mkdir via; mv @/a.icd .; ln -s ../a.icd via; ln -s $PWD/via/a.icd @; chown 4000 via", OWNER);

    a_prefix_open_to_all: refused(APP, "chmod 777 app", ANYONE);
    a_folder_open_to_all: refused(USER, "chmod 777 @/..", ANYONE);
    a_file_open_to_all: refused(APP, "chmod 666 @/a.icd", ANYONE);
    a_library_open_to_all: refused(APP, &format!("chmod 777 {LIBRARY}"), ANYONE);
    a_link_to_a_sticky_folder: refused(USER, "mv @ tmp; chmod 1777 tmp; ln -s $PWD/tmp @", ANYONE);
    a_stranger_s_etc_in_a_sticky_prefix: refused(APP, "chmod 1777 app; chown -R 4000 app/etc", OWNER);
    a_library_that_anyone_could_put_there: refused(USER, &format!("chmod 1777 drivers; rm {LIBRARY}"), ANYONE);
    a_folder_open_to_a_group: refused(APP, "chgrp 4000 @; chmod 775 @", GROUP);
    a_library_open_to_a_group: refused(USER, &format!("chgrp 4000 {LIBRARY}; chmod 775 {LIBRARY}"), GROUP);

    a_program_open_to_all_that_nobody_can_reach: refused(APP, "chmod -R 777 app; chmod 700 .", ANYONE);
    a_program_open_to_all_in_a_private_folder:
        refused(APP, "chmod 777 app/bin/probe; chmod 700 app/bin; chmod 1777 app; chown -R 4000 app/etc", OWNER);
    a_program_open_to_a_group_that_cannot_reach_it:
        refused(APP, "chgrp 4000 app/bin/probe @; chmod 775 app/bin/probe @; chmod 700 app/bin", GROUP);
    a_folder_open_to_all_behind_a_token: refused(
        USER,
        "mkdir drivers/lib; chmod 777 drivers/lib; echo $PWD'/drivers/$LIB/libplanted.so' > @/a.icd",
        ANYONE,
    );
    a_stranger_s_library_behind_the_loader_s_folder:
        refused(USER, &format!("echo '$ORIGIN/../{LIBRARY}' > @/a.icd; chown 4000 {LIBRARY}"), OWNER);

    the_user_s_own_files_in_sticky_folders: accepted(APP, "chmod 1777 app drivers");
    an_administrator_s_environment: accepted(APP, "chown -R 4000:4000 app drivers");
    an_environment_that_a_group_maintains: accepted(APP, "chown -R 4000:4001 app drivers; chmod -R g+w app drivers");
    an_image_in_which_the_program_itself_is_open_to_all: accepted(APP, "chmod -R 777 app");
    an_environment_inside_somebody_else_s_folder: accepted(APP, "chown 4000 .");
    root_s_files_as_a_user_namespace_shows_them: accepted(USER, "mkdir -p root/usr; chown -R 65534 root/usr drivers");
    the_system_s_folder_as_other_loaders_trust_it: accepted(SYSTEM, "chown -R 4000 @ drivers; chmod -R 777 @ drivers");
}

#[test]
fn a_umask_of_002_is_safe_only_while_the_group_is_private() {
    let shared = Shared::with_driver_in(USER);
    let user = clmux::os::effective_user();
    shared.0.write("root/etc/passwd", format!("ada:x:{user}:4000::/:\nbob:x:4001:4001::/:\n"));
    shared.0.write("root/etc/group", "ada:x:4000:\n");
    shared.change("chgrp -R 4000 home drivers; chmod -R g+w home drivers");
    assert_eq!(shared.run("platforms"), "planted");
    shared.0.write("root/etc/group", "ada:x:4000:bob\n");
    shared.assert_refused(GROUP);
}

#[test]
fn the_library_s_owner_may_supply_its_prefix_only() {
    let shared = Shared::with_driver_in(LIBRARY_PREFIX);
    shared.0.driver_in(format!("{APP}/b.icd"), "unrelated", "");
    fs::remove_file(shared.0.path("lib/libOpenCL.so.1")).unwrap();
    shared.0.copy(build::simulating_loader(), "lib/libOpenCL.so.1");
    shared.change("chown -hR 4000 lib etc drivers app/etc");
    assert_eq!(shared.run("platforms"), "planted");
}

/// The program or library removes its own file before the first call, and finds a stranger's there.
#[test]
fn a_file_in_the_place_of_one_that_is_in_use_gives_its_owner_no_say() {
    let (program, library) = ("app/bin/probe", "lib/libOpenCL.so.1");
    for (folder, in_use, name) in
        [(APP, program, "app/bin/probe (deleted)"), (LIBRARY_PREFIX, library, library)]
    {
        let shared = Shared::with_driver_in(folder);
        let sandbox = &shared.0;
        fs::remove_file(sandbox.path(library)).unwrap();
        sandbox.copy(build::simulating_loader(), library);
        sandbox.write("theirs", "");
        shared.change(&format!("chown 4000 theirs {folder}/a.icd"));
        let run = Run::client(sandbox.path(program)).arg(format!("swap:{in_use}:theirs:{name}"));
        assert_eq!(sandbox.enter(run).arg("platforms").lines(), ["0", NONE]);
    }
}

/// conda installs a package again by linking the same file from its cache.
#[test]
fn a_library_that_is_put_back_while_in_use_keeps_its_owner_s_say() {
    let (shared, library) = (Shared::with_driver_in(LIBRARY_PREFIX), "lib/libOpenCL.so.1");
    fs::remove_file(shared.0.path(library)).unwrap();
    shared.0.copy(build::simulating_loader(), library);
    shared.change(&format!("ln {library} cached; chown -R 4000 cached etc"));
    let run = shared.0.probe(&format!("swap:{library}:cached:{library} platforms"));
    assert_eq!(run.lines(), ["0", "planted"]);
}

#[test]
fn a_name_that_leaves_the_loader_s_folder_may_pass_the_links_that_led_to_the_loader() {
    let shared = Shared::with_driver_in(LIBRARY_PREFIX);
    shared.0.entry(format!("{LIBRARY_PREFIX}/a.icd"), format!("$ORIGIN/../{LIBRARY}"));
    shared.change("ln -s . current; chown -h 4000 current");
    let run = shared.0.probe("platforms").env("LD_LIBRARY_PATH", shared.0.path("current/lib"));
    assert_eq!(run.lines(), ["planted"]);
}

#[test]
fn a_relative_path_is_not_taken_from_a_working_directory_that_others_can_write_to() {
    let shared = Shared::with_driver_in(SYSTEM);
    shared.0.entry(format!("{SYSTEM}/a.icd"), LIBRARY);
    assert_eq!(shared.run("platforms"), "planted");
    shared.change("chmod 1777 .; chown -R 4000 drivers");
    assert_eq!(shared.run("platforms"), NONE);
}

#[test]
fn a_switch_counts_whoever_can_write_to_it() {
    let shared = Shared::with_driver_in(SYSTEM);
    shared.0.write(format!("{USER}/a.icd"), "");
    shared.change(&format!("chmod -R go-w home; chmod 666 {USER}/a.icd"));
    shared.assert_refused("switched off");
    shared.0.driver_in(format!("{USER}/b.icd"), "unsafe", "");
    shared.change(&format!("chmod 777 {USER}"));
    shared.assert_refused("switched off");
}

#[test]
fn the_deepest_search_fits_a_small_stack_and_one_descriptor() {
    let shared = Shared::with_driver_in(USER);
    let (sandbox, user) = (&shared.0, clmux::os::effective_user());
    sandbox.write("root/etc/passwd", format!("ada:x:{user}:4000::/:\n"));
    sandbox.write("root/etc/group", "ada:x:4000:\n");
    sandbox.library("keg/libkeg.so", "");
    sandbox.link(sandbox.entry("keg/b.icd", "libkeg.so"), format!("{LIBRARY_PREFIX}/1/2/3/b.icd"));
    for index in 0..100 {
        sandbox.entry(format!("{SYSTEM}/off_{index}.icd"), "libgone.so");
    }
    sandbox.write(format!("{USER}/off.icd"), "");
    shared.change("chgrp -R 4000 home drivers; chmod -R g+w home drivers");
    let run = Run::new(build::client("tests/c/cramped.c", &[]));
    assert_eq!(sandbox.enter(run).lines(), ["2"]);
}
