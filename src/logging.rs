//! The log behind `CLMUX_LOG`.

use log::{LevelFilter, Log, Metadata, Record};

use crate::os::Output;
use crate::settings::Settings;

/// The usual loggers take a lock for each line, which a `fork` could leave held.
struct Logger(Output);

impl Log for Logger {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        self.0.write(format!("clmux: {}\n", record.args()).as_bytes());
    }

    fn flush(&self) {}
}

pub fn output(settings: &Settings) -> Output {
    Output::new(settings.is_android_app())
}

pub fn start(settings: &Settings) {
    static LOGGER: once_cell::race::OnceBox<Logger> = once_cell::race::OnceBox::new();
    if settings.log != LevelFilter::Off {
        // This fails only where a racing thread has set up the same logger.
        let _ = log::set_logger(LOGGER.get_or_init(|| Box::new(Logger(output(settings)))));
        log::set_max_level(settings.log);
    }
}
