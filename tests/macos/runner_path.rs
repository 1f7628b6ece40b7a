//! Builds the runner, for any test that has a macOS program to run.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::build;

pub fn runner() -> &'static Path {
    static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
        let arguments = ["build", "--test=macos_runner", "--message-format=json"];
        let messages =
            build::tool(Command::new(env!("CARGO")).current_dir(build::ROOT).args(arguments));
        let mut messages =
            messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let built = messages.find(|message| message["target"]["name"] == "macos_runner").unwrap();
        built["executable"].as_str().unwrap().into()
    });
    &FILE
}
