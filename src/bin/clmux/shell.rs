//! Quotes a word for the commands that we suggest.

use std::ffi::OsStr;

use clmux::text::Printable;

/// The word as a shell must be given it, in printable characters.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref();
    let is_safe =
        |character: char| character.is_ascii_alphanumeric() || "+,-./:@_".contains(character);
    match word.to_str() {
        Some(text) if !text.is_empty() && text.chars().all(is_safe) => text.into(),
        Some(text) if Printable(text).to_string() == text => {
            format!("'{}'", text.replace('\'', r"'\''"))
        }
        _ => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

/// A subcommand of ours with one operand, which must not pass for an option.
pub fn clmux(action: &str, operand: impl AsRef<OsStr>) -> String {
    let separator = if operand.as_ref().as_encoded_bytes().starts_with(b"-") { "-- " } else { "" };
    format!("clmux {action} {separator}{}", quote(operand))
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn a_shell_reads_back_any_word() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"a1 '\"\\$`!*~;\n\x1b\xc3\xa9\xff";
        let mut word =
            || (0..random.usize(..6)).map(|_| *random.choice(alphabet).unwrap()).collect();
        let words: Vec<Vec<u8>> = (0..2000).map(|_| word()).collect();
        let quoted: Vec<_> = words.iter().map(|word| quote(OsStr::from_bytes(word))).collect();
        let script = format!(r"printf '%s\0' {}", quoted.join(" "));
        assert_eq!(Printable(&script).to_string(), script);
        let output = std::process::Command::new("bash").args(["-c", &script]).output().unwrap();
        assert_eq!(output.stdout, [words.join(&0), vec![0]].concat());
    }
}
