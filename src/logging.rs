//! Where diagnostics go, when they are asked for: standard error, or logcat in an Android app.

use std::io::{self, Write};

use env_logger::{Builder, Target};
use log::LevelFilter;

use crate::os::android::Logcat;
use crate::settings::Settings;

pub type Output = Box<dyn Write + Send>;

pub fn output(settings: &Settings) -> Output {
    match settings.is_android_app().then(Logcat::open).flatten() {
        Some(logcat) => Box::new(logcat),
        None => Box::new(io::stderr()),
    }
}

pub fn start(settings: &Settings) {
    if settings.log != LevelFilter::Off {
        // This fails only where a racing thread has set up the same logger.
        let _ = Builder::new()
            .filter_level(settings.log)
            .target(Target::Pipe(output(settings)))
            .format(|line, record| writeln!(line, "clmux: {}", record.args()))
            .try_init();
    }
}
