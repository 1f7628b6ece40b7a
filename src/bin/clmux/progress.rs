//! Shows on a terminal what the command is waiting for.

use std::fmt::Display;
use std::sync::LazyLock;

use clmux::text::Printable;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

static LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A line that names some work, and that disappears when this is dropped.
pub struct Task {
    _line: ProgressBar,
}

impl Task {
    pub fn new(text: impl Display) -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("a valid template");
        let line = LINES.add(ProgressBar::no_length().with_style(style));
        line.set_message(format!("{}...", Printable(text)));
        Self { _line: line }
    }
}
