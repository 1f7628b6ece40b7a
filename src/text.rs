//! Text from users and drivers: matching it against patterns, and printing it safely.

use std::fmt::{self, Display, Write};

/// Prints a value with its control characters escaped, so that it stays text on one line.
pub struct Printable<T>(pub T);

impl<T: Display> Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| match character {
            // The bidirectional overrides reorder what follows them.
            '\0'..='\x1F'
            | '\x7F'..='\u{9F}'
            | '\u{2028}'..='\u{202E}'
            | '\u{2066}'..='\u{2069}' => {
                write!(f, "{}", character.escape_default())
            }
            _ => f.write_char(character),
        })
    }
}

/// Whether `text` fits `pattern`, where `*` is any run of characters and `?` is any one.
/// ASCII case is ignored.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut last_star = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            last_star = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (wanted, text.next()) {
            (None, None) => return true,
            (Some(wanted), Some(found)) if wanted == '?' || wanted.eq_ignore_ascii_case(&found) => {
            }
            _ => {
                // Let the last star take one more character, and go on from there.
                let Some((after_star, rest)) = &mut last_star else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_star.clone(), rest.clone());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_definition(pattern: &[char], text: &[char]) -> bool {
        match (pattern, text) {
            ([], _) => text.is_empty(),
            (['*', rest @ ..], _) => (0..=text.len()).any(|n| by_definition(rest, &text[n..])),
            ([wanted, rest @ ..], [found, others @ ..]) => {
                (*wanted == '?' || wanted.eq_ignore_ascii_case(found))
                    && by_definition(rest, others)
            }
            _ => false,
        }
    }

    #[test]
    fn matching_agrees_with_its_definition() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut word = |letters: &[char]| -> Vec<char> {
            (0..random.usize(..7)).map(|_| letters[random.usize(..letters.len())]).collect()
        };
        for _ in 0..20_000 {
            let (pattern, text) = (word(&['a', 'B', 'é', '*', '?']), word(&['A', 'b', 'é']));
            let found = matches(&String::from_iter(&pattern), &String::from_iter(&text));
            assert_eq!(found, by_definition(&pattern, &text), "{pattern:?} {text:?}");
        }
    }

    #[test]
    fn control_characters_are_escaped_and_other_text_is_kept() {
        assert_eq!(
            Printable("é\x1b[2J\n\u{9b}\u{202e}").to_string(),
            r"é\u{1b}[2J\n\u{9b}\u{202e}"
        );
    }
}
