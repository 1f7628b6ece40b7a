//! The report as text, for the log and the C API.

use std::fmt::{self, Display};

use log::Level;

use super::{Entry, Report, Search};
use crate::text::Printable;

impl Report {
    /// Gives each line to `print`, as a warning where the user has something to mend.
    pub fn for_each_line(&self, print: &mut dyn FnMut(Level, &dyn Display)) {
        let mut line = |is_fault: bool, text: fmt::Arguments| {
            print(if is_fault { Level::Warn } else { Level::Info }, &Printable(text));
        };
        line(false, format_args!("clmux {}", env!("CARGO_PKG_VERSION")));
        for place in &self.places {
            let (path, refused) =
                (place.path.display(), matches!(place.search, Search::Refused(_)));
            line(refused, format_args!("folder {path} ({}): {}", place.origin, place.search));
        }
        for (kind, entries) in [("driver", &self.drivers), ("layer", &self.layers)] {
            for entry in entries {
                let is_fault = entry.outcome.as_ref().is_err_and(|reason| reason.is_fault());
                line(is_fault, format_args!("{kind} {entry}"));
            }
        }
        for (index, platform) in self.platforms.iter().enumerate() {
            let default = if platform.is_default { ", default" } else { "" };
            line(
                false,
                format_args!("platform {index}: {} ({}{default})", platform.name, platform.kind),
            );
        }
        if self.platforms.is_empty() {
            line(true, format_args!("no platform was found"));
        }
        for (index, device) in self.devices.iter().enumerate() {
            let state = if device.is_visible { "chosen" } else { "hidden" };
            line(false, format_args!("device {index}: {}: {state} by CLMUX_DEVICES", device.name));
        }
        for note in &self.notes {
            line(true, format_args!("note: {}. Fix: {}", note.problem, note.fix));
        }
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut result = Ok(());
        self.for_each_line(&mut |_, line| result = result.and_then(|()| writeln!(f, "{line}")));
        result
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let source = &self.source;
        write!(f, "{} from {source}", source.name.display())?;
        if let (Some(_), Some(library)) = (&source.file, &source.library) {
            write!(f, " -> {}", library.display())?;
        }
        let micros = self.took.as_micros() as u64;
        match &self.outcome {
            Ok(()) => write!(f, ": loaded in {}.{:03} ms", micros / 1000, micros % 1000),
            Err(reason) => {
                write!(f, ": skipped: {reason}")?;
                reason.fix().map_or(Ok(()), |fix| write!(f, ". Fix: {fix}"))
            }
        }
    }
}
