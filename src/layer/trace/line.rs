//! Builds text. A call's line is mostly numbers, which `std::fmt` would write several times slower.

use std::fmt::{self, Display, NumBuffer, Write};

#[derive(Default)]
pub struct Line(pub String);

impl Line {
    pub fn new() -> Self {
        Self(String::with_capacity(512))
    }

    /// In a build for size, `push_str` makes two calls for every piece, even one of a single byte.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        // SAFETY: the string grows only by another string, which has been written to its spare room.
        unsafe {
            let bytes = self.0.as_mut_vec();
            if bytes.capacity() - bytes.len() < text.len() {
                bytes.reserve(text.len());
            }
            bytes.as_mut_ptr().add(bytes.len()).copy_from_nonoverlapping(text.as_ptr(), text.len());
            bytes.set_len(bytes.len() + text.len());
        }
        self
    }

    pub fn show(&mut self, value: impl Display) -> &mut Self {
        // Writing to a string can't fail.
        let _ = write!(self.0, "{value}");
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        match number {
            // Most numbers in a call are counts, indexes or zero.
            ..10 => self.text(&"0123456789"[number as usize..][..1]),
            _ => self.text(number.format_into(&mut NumBuffer::new())),
        }
    }

    pub fn hexadecimal(&mut self, mut number: u64) -> &mut Self {
        let mut buffer = [0; 16];
        let digits = &mut buffer[..(number | 1).ilog2() as usize / 4 + 1];
        for digit in digits.iter_mut().rev() {
            *digit = b"0123456789abcdef"[number as usize % 16];
            number /= 16;
        }
        // SAFETY: digits are ASCII.
        self.text("0x").text(unsafe { str::from_utf8_unchecked(digits) })
    }

    pub fn address(&mut self, address: u64) -> &mut Self {
        if address == 0 { self.text("NULL") } else { self.hexadecimal(address) }
    }

    /// Writes `number` with a point before its last `places` digits.
    pub fn decimal(&mut self, number: u64, places: usize) -> &mut Self {
        let mut buffer = NumBuffer::new();
        let digits = number.format_into(&mut buffer);
        let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
        self.text(if whole.is_empty() { "0" } else { whole }).text(".");
        for _ in fraction.len()..places {
            self.text("0");
        }
        self.text(fraction)
    }

    /// Writes six significant digits of a number between 1e-9 and 1e12, less any zeros at the end.
    /// The standard library's code for this would add 20 KiB to the library.
    pub fn real(&mut self, number: f64) -> &mut Self {
        let (mut scaled, mut places) = (number.abs() * 10.0, 1);
        while scaled < 1e5 && places < 18 {
            (scaled, places) = (scaled * 10.0, places + 1);
        }
        let mut digits = (scaled + 0.5) as u64;
        while places > 1 && digits.is_multiple_of(10) {
            (digits, places) = (digits / 10, places - 1);
        }
        self.text(if number < 0.0 { "-" } else { "" }).decimal(digits, places)
    }

    /// Writes at least three significant digits, in the largest unit that the amount reaches.
    pub fn amount(&mut self, Amount(amount, Units(step, names)): Amount) -> &mut Self {
        let power = (amount.max(1).ilog(step) as usize).min(names.len() - 1);
        let unit = step.pow(power as u32);
        let rounded = |scale: f64| (amount as f64 / unit as f64 * scale + 0.5) as u64;
        match amount / unit {
            _ if power == 0 => self.number(amount),
            ..10 => self.decimal(rounded(100.0), 2),
            10..100 => self.decimal(rounded(10.0), 1),
            _ => self.number(rounded(1.0)),
        };
        self.text(" ").text(names[power])
    }

    /// Writes a JSON string, with its quotes.
    pub fn json(&mut self, mut text: &str) -> &mut Self {
        self.text("\"");
        let is_special = |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\');
        while let Some(index) = text.bytes().position(is_special) {
            self.text(&text[..index]);
            match text.as_bytes()[index] {
                b'"' => self.text(r#"\""#),
                b'\\' => self.text(r"\\"),
                control => self.show(format_args!(r"\u{control:04x}")),
            };
            text = &text[index + 1..];
        }
        self.text(text).text("\"")
    }
}

/// The ratio between one unit and the next, and their names.
#[derive(Clone, Copy)]
pub struct Units(u64, &'static [&'static str]);

pub const NANOSECONDS: Units = Units(1000, &["ns", "us", "ms", "s"]);
pub const BYTES: Units = Units(1024, &["B", "KiB", "MiB", "GiB", "TiB"]);
pub const BYTES_A_SECOND: Units = Units(1000, &["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]);

#[derive(Clone, Copy)]
pub struct Amount(pub u64, pub Units);

impl Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&Line::default().amount(*self).0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_json_agree_with_the_usual_writers() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let number = random.u64(..) >> random.u32(..64);
            let places = random.usize(1..=18);
            let unit = 10_u64.pow(places as u32);
            let (whole, fraction) = (number / unit, number % unit);
            // This line starts with no room, and so has to grow.
            assert_eq!(
                Line::default().number(number).hexadecimal(number).decimal(number, places).0,
                format!("{number}{number:#x}{whole}.{fraction:0places$}")
            );
            let text: String = (0..8).map(|_| random.char(..'\u{100}')).collect();
            assert_eq!(serde_json::from_str::<String>(&Line::new().json(&text).0).unwrap(), text);
        }
    }

    #[test]
    fn a_real_number_reads_back_to_six_digits() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let number = 10_f64.powf(random.f64() * 21.0 - 9.0) * [1.0, -1.0][random.usize(..2)];
            let read: f64 = Line::new().real(number).0.parse().unwrap();
            assert!((read / number - 1.0).abs() < 6e-6, "{number} became {read}");
        }
        assert_eq!(Line::new().real(0.1_f32.into()).text(" ").real(-2.0).0, "0.1 -2.0");
    }

    #[test]
    fn amounts_take_the_largest_unit_that_they_reach() {
        let times = [0, 999, 1005, 12_349_000, 999_400_000, 7_200_000_000_000];
        assert_eq!(
            times.map(|time| Amount(time + 1, NANOSECONDS).to_string()),
            ["1 ns", "1.00 us", "1.01 us", "12.3 ms", "999 ms", "7200 s"]
        );
        assert_eq!([0, 1536].map(|size| Amount(size, BYTES).to_string()), ["0 B", "1.50 KiB"]);
    }
}
