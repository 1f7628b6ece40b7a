//! Tells the library's lines from the command's own, which come through the same pipe.

use std::io::{self, PipeReader, Read, Write};

const MARK: &[u8] = b"clmux: ";

/// Sends on the library's lines without their mark. The rest goes to our standard error at once.
pub fn separate(mut pipe: PipeReader, send: impl Fn(String)) {
    // The library writes each line whole, and this takes all that a pipe holds, so no read ends
    // inside a line's mark.
    let mut buffer = vec![0; 1 << 20];
    let mut pending = Vec::new();
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        pending.extend(&buffer[..length]);
        let mut incomplete = Vec::new();
        for piece in pending.split_inclusive(|&byte| byte == b'\n') {
            let start = memchr::memmem::find_iter(piece, MARK)
                .find(|start| is_from_the_library(&piece[start + MARK.len()..]));
            let (its, ours) = piece.split_at(start.unwrap_or(piece.len()));
            let _ = io::stderr().write_all(its);
            match ours.strip_suffix(b"\n") {
                Some(line) => send(String::from_utf8_lossy(&line[MARK.len()..]).into()),
                None => incomplete = ours.into(),
            }
        }
        pending = incomplete;
    }
}

/// Whether the library wrote what follows a `clmux: `. A program may print that too, as in a path.
fn is_from_the_library(text: &[u8]) -> bool {
    const LOGGED: [&str; 9] = [
        "process ",
        "clmux ",
        "folder ",
        "driver ",
        "layer ",
        "platform ",
        "device ",
        "note: ",
        "no platform was found",
    ];
    let time = text.iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
    (time > 0 && text[time..].starts_with(b" ["))
        || LOGGED.iter().any(|start| text.starts_with(start.as_bytes()))
}
