//! An installation that is stopped at any point can be uninstalled completely.

use std::fs;
use std::path::Path;

use super::trees::{foreign_build, install_another_loader, path_with_stand_in, snapshot, write};
use super::{make, scratch};

#[test]
fn an_installation_that_fails_midway_can_be_undone() {
    let prefix = scratch();
    let prefix = prefix.path();
    install_another_loader(prefix);
    write(prefix.join("include"), "not a folder");
    let before = snapshot(prefix);
    let output = make("install", prefix).arg("FORCE=1").output();
    assert!(!output.status.success() && output.stderr.contains("part of the way"));
    make("uninstall", prefix).succeeds();
    assert_eq!(snapshot(prefix), before);
}

/// Runs a goal, and kills its script just after the script's nth change to a file or folder.
/// Gives false if the script made fewer changes than that.
fn kill_after_change(nth: usize, goal: &str, prefix: &Path, tools: &Path) -> bool {
    const COUNT_AND_KILL: &str = r#"PATH=/usr/bin:/bin "${0##*/}" "$@" || exit
        echo >>"${0%/*}/changes"
        [ "$(wc -l <"${0%/*}/changes")" != "$NTH" ] || kill -KILL $PPID"#;
    write(tools.join("changes"), "");
    let paths = ["install", "ln", "mkdir", "mv"]
        .map(|tool| path_with_stand_in(tools.join(tool), COUNT_AND_KILL));
    let run =
        make(goal, prefix).args([&foreign_build(&tools.join("built"), "linux-x86_64"), "FORCE=1"]);
    let output =
        run.env("PATH", &paths[0]).env("TMPDIR", tools).env("NTH", nth.to_string()).output();
    let was_killed = fs::read(tools.join("changes")).unwrap().len() >= nth;
    assert_eq!(output.status.success(), !was_killed, "{}", output.stderr);
    was_killed
}

/// Kills the goal at each of its changes in turn, and gives how many there were.
fn count_recoveries(goal: &str, has_another_loader: bool) -> usize {
    let (root, tools) = (scratch(), scratch());
    let prefix = root.path().join("new/prefix");
    if has_another_loader {
        install_another_loader(&prefix);
    }
    let before = snapshot(root.path());
    let recovers = |&nth: &usize| {
        if goal == "uninstall" {
            kill_after_change(usize::MAX, "install", &prefix, tools.path());
        }
        let was_killed = kill_after_change(nth, goal, &prefix, tools.path());
        make("uninstall", &prefix).succeeds();
        assert_eq!(snapshot(root.path()), before, "after change {nth}");
        was_killed
    };
    (1..).take_while(recovers).count()
}

#[test]
fn when_killed_in_a_new_prefix() {
    assert!(count_recoveries("install", false) > 20);
}

#[test]
fn when_killed_over_another_loader() {
    assert!(count_recoveries("install", true) > 20);
}

#[test]
fn when_the_uninstalling_is_killed() {
    assert!(count_recoveries("uninstall", true) > 5);
}
