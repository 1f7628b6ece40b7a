//! Output for people: colour only on a terminal, and no control character from a driver or a file.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use clmux::text::Printable;
use serde::Serialize;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const ODD: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

pub type Cell = (Style, String);

pub fn cell(style: Style, text: impl Display) -> Cell {
    (style, Printable(text).to_string())
}

#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, cells: impl IntoIterator<Item = Cell>) {
        for (style, text) in cells {
            self.0 += &format!("{style}{text}{style:#}");
        }
        self.0.push('\n');
    }

    /// Starts a paragraph.
    pub fn heading(&mut self, style: Style, text: impl Display) {
        if !self.0.is_empty() {
            self.line([]);
        }
        self.line([cell(style.bold(), text)]);
    }

    /// Indented rows in columns. A row's last cell may run on, and widens no column.
    pub fn table(&mut self, rows: Vec<Vec<Cell>>) {
        let width = |column: usize| {
            let cells = rows.iter().filter_map(|row| row.split_last()?.1.get(column));
            cells.map(|(_, text)| text.chars().count()).max().unwrap_or(0)
        };
        let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &rows {
            self.line(row.iter().enumerate().map(|(column, (style, text))| {
                let width = if column + 1 < row.len() { widths[column] } else { 0 };
                (*style, format!("  {text:width$}"))
            }));
        }
    }

    pub fn print(self) -> io::Result<()> {
        print(self.0)
    }
}

/// A reader that has left, as `head` does, is no error.
pub fn print(text: String) -> io::Result<()> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn say(text: impl Display) -> io::Result<()> {
    print(format!("{}\n", Printable(text)))
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    // Outside ASCII there are control characters that JSON lets through and terminals obey.
    let escape = |character: char| match character {
        '\0'..='~' => character.to_string(),
        _ => character
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect(),
    };
    print(serde_json::to_string_pretty(value)?.chars().chain(['\n']).map(escape).collect())
}

pub fn complain(text: impl Display) {
    anstream::eprintln!("{BAD}clmux:{BAD:#} {}", Printable(text));
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
