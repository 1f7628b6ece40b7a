//! Writes a call's arguments and result as text.

use super::call::{Call, Outcome};
use super::line::Line;
use super::names::{Meaning, Names, Value};
use super::peek::{self, MAX_PROPERTIES, WORD};
use super::shape::{Form, Kind, Length, Returned, Role};
use super::state::State;
use crate::api::status::Status;

/// Anything longer is cut short, with "...".
const MAX_TEXT: usize = 200;
const MAX_ITEMS: usize = 16;

pub struct Describer<'a> {
    pub line: &'a mut Line,
    pub call: &'a Call<'a>,
    pub names: &'a Names,
    pub state: &'a State,
}

impl Describer<'_> {
    /// Writes `name=value` for every argument.
    pub unsafe fn arguments(&mut self) {
        for (index, argument) in self.call.shape.arguments.iter().enumerate() {
            self.separate(index).text(argument.name).text("=");
            let form = if argument.is_output { Form::Plain(Value::Address) } else { argument.form };
            // SAFETY: the caller's contract.
            unsafe { self.argument(form, self.call.given[index]) };
        }
    }

    /// Writes `name=value` for what a successful call wrote.
    pub unsafe fn outputs(&mut self) {
        let all = self.call.shape.arguments.iter().zip(self.call.given);
        let outputs = all.filter(|&(argument, &word)| argument.is_output && word != 0);
        for (index, (argument, &word)) in outputs.enumerate() {
            self.separate(index).text(argument.name).text("=");
            // SAFETY: the caller's contract.
            unsafe { self.argument(argument.form, word) };
        }
    }

    pub fn result(&mut self, outcome: &Outcome) {
        match (self.call.shape.result, outcome.status) {
            (Returned::Nothing, _) => _ = self.line.text("void"),
            (Returned::Status, _) => self.value(Value::Status, outcome.result),
            (Returned::Address, status) => {
                let is_object = matches!(self.call.shape.role, Role::Create(_));
                self.value(if is_object { Value::Handle } else { Value::Address }, outcome.result);
                if let Some(Status(status)) = status {
                    self.line.text(", ");
                    self.value(Value::Status, status as u64);
                }
            }
        }
    }

    fn separate(&mut self, index: usize) -> &mut Line {
        if index > 0 { self.line.text(", ") } else { self.line }
    }

    unsafe fn argument(&mut self, form: Form, word: u64) {
        let start = self.line.0.len();
        // SAFETY: the caller's contract.
        if unsafe { self.follow(form, word) }.is_none() {
            self.line.0.truncate(start);
            self.line.address(word).text(" (unreadable)");
        }
    }

    /// Gives nothing if the memory can't be read.
    unsafe fn follow(&mut self, form: Form, word: u64) -> Option<()> {
        let given = self.call.given;
        // SAFETY: the caller's contract, and each length is the one that comes with the pointer.
        unsafe {
            match form {
                Form::Plain(value) => self.value(value, word),
                _ if word == 0 => _ = self.line.address(word),
                Form::Text => self.text(word, usize::MAX)?,
                Form::One(value, width) => {
                    self.value(value, self.call.peek().item(word, 0, width)?)
                }
                Form::List(value, width, length) => {
                    let count = match length {
                        Length::Fixed(count) => count,
                        Length::Given(index) => given[index],
                        Length::Reported => self.call.filled_length()?,
                    };
                    self.list(value, word, width, count as usize)?;
                }
                Form::Properties(width) => self.properties(word, width)?,
                Form::Bytes { size } => self.bytes(word, given[size] as usize)?,
                Form::ImageDescription => self.image_description(word)?,
                Form::Answer => {
                    let size = self.call.filled_length().or(self.call.get("param_value_size"));
                    self.answer(word, size? as usize)?;
                }
            }
        }
        Some(())
    }

    fn value(&mut self, value: Value, word: u64) {
        let line = &mut *self.line;
        match value {
            Value::Number => _ = line.number(word),
            Value::Signed => _ = line.show(word as i32),
            Value::Bits => _ = line.hexadecimal(word),
            Value::Address => _ = line.address(word),
            Value::Handle => self.handle(word),
            Value::ExecutionStatus(section) if word as i32 >= 0 => section.write(line, word),
            Value::Status | Value::ExecutionStatus(_) => match Status(word as i32).name() {
                Some(name) => _ = line.text(name),
                None => _ = line.show(Status(word as i32)),
            },
            Value::Version => {
                let [major, minor, patch] = [word >> 22, word >> 12 & 0x3FF, word & 0xFFF];
                line.number(major).text(".").number(minor).text(".").number(patch);
            }
            Value::ImageFormat => {
                for (before, field) in ["{", ", "].into_iter().zip(word.to_ne_bytes().chunks(4)) {
                    let field = peek::decode(field).unwrap_or_default();
                    self.names.enumeration().write(line.text(before), field);
                }
                line.text("}");
            }
            Value::Named(section) => section.write(line, word),
        }
    }

    fn handle(&mut self, handle: u64) {
        self.line.address(handle);
        let Some(object) = self.state.objects.get(handle) else { return };
        if let Some(work) = object.work() {
            self.line.text(" \"").text(self.state.totals.name(work)).text("\"");
        }
        if object.references == 0 {
            self.line.text(" (released)");
        }
    }

    unsafe fn text(&mut self, address: u64, size: usize) -> Option<()> {
        // SAFETY: the caller's contract.
        let text = unsafe { self.call.peek().text(address, size.min(MAX_TEXT + 1)) }?;
        let (shown, rest) = text.split_at(text.len().min(MAX_TEXT));
        self.line.text("\"").show(shown.escape_ascii());
        self.line.text(if rest.is_empty() { "\"" } else { "\"..." });
        Some(())
    }

    unsafe fn list(
        &mut self,
        value: Value,
        address: u64,
        width: usize,
        count: usize,
    ) -> Option<()> {
        let mut buffer = [0; MAX_ITEMS * 8];
        let items = buffer.get_mut(..count.min(MAX_ITEMS) * width)?;
        // SAFETY: the caller's contract.
        unsafe { self.call.peek().bytes(address, items) }?;
        self.line.text("[");
        for (index, item) in items.chunks(width).enumerate() {
            self.separate(index);
            self.value(value, peek::decode(item)?);
        }
        self.line.text(if count > MAX_ITEMS { ", ...]" } else { "]" });
        Some(())
    }

    unsafe fn properties(&mut self, address: u64, width: usize) -> Option<()> {
        // SAFETY: the caller's contract.
        let mut items = (0..MAX_PROPERTIES)
            .map(|index| unsafe { self.call.peek().item(address, index, width) });
        self.line.text("{");
        for index in 0.. {
            let Some(name) = items.next() else { break };
            let name @ 1.. = name? else {
                self.line.text("}");
                return Some(());
            };
            self.names.enumeration().write(self.separate(index), name);
            self.line.text("=");
            let value = match self.names.meaning(name) {
                Meaning::Until(end) => {
                    let end = end as u64 & u64::MAX >> (64 - 8 * width);
                    self.line.text("[");
                    for (index, item) in
                        items.by_ref().take_while(|&item| item != Some(end)).enumerate()
                    {
                        self.separate(index).number(item?);
                    }
                    self.line.text("]");
                    continue;
                }
                Meaning::One(value) | Meaning::Several(value, _) => value,
                _ => Value::Number,
            };
            if let Some(item) = items.next() {
                self.value(value, item?);
            }
        }
        self.line.text(", ...}");
        Some(())
    }

    /// Only the kernel knows the type, so this shows the likeliest reading.
    unsafe fn bytes(&mut self, address: u64, size: usize) -> Option<()> {
        if !matches!(size, 1 | 2 | 4 | 8) {
            let width = if size.is_multiple_of(4) { 4 } else { 1 };
            // SAFETY: the caller's contract.
            return unsafe { self.list(Value::Bits, address, width, size / width) };
        }
        // SAFETY: the caller's contract.
        let bits = unsafe { self.call.peek().item(address, 0, size) }?;
        let signed = if size == 4 { (bits as i32).into() } else { bits as i64 };
        let real =
            if size == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
        let object = self
            .state
            .objects
            .get(bits)
            .filter(|object| size == WORD && object.kind != Kind::SharedMemory);
        if let Some(object) = object {
            self.line.text(object.kind.noun()).text(" ");
            self.handle(bits);
        } else if signed.unsigned_abs() < 1 << 28 {
            self.line.text(if signed < 0 { "-" } else { "" }).number(signed.unsigned_abs());
        } else {
            self.line.hexadecimal(bits);
            if (1e-9..1e12).contains(&real.abs()) {
                self.line
                    .text(if size == 4 { " (float " } else { " (double " })
                    .real(real)
                    .text(")");
            }
        }
        Some(())
    }

    /// A `cl_image_desc` has a type, six sizes, two counts and a buffer. Most kinds of image use
    /// only some of them, so fields that are zero are left out.
    unsafe fn image_description(&mut self, address: u64) -> Option<()> {
        const SIZES: [&str; 6] =
            ["width", "height", "depth", "array_size", "row_pitch", "slice_pitch"];
        // SAFETY: the caller's contract.
        let field = |index, width| unsafe { self.call.peek().item(address, index, width) };
        self.names.enumeration().write(self.line.text("{"), field(0, 4)?);
        for (index, name) in SIZES.into_iter().enumerate() {
            if let size @ 1.. = field(1 + index, WORD)? {
                self.line.text(", ").text(name).text("=").number(size);
            }
        }
        if let buffer @ 1.. = field(7 + 8 / WORD, WORD)? {
            self.line.text(", mem_object=");
            self.handle(buffer);
        }
        self.line.text("}");
        Some(())
    }

    unsafe fn answer(&mut self, address: u64, size: usize) -> Option<()> {
        let is_number = matches!(size, 4 | 8);
        // SAFETY: the caller's contract.
        unsafe {
            match self.names.meaning(self.call.get("param_name")?) {
                Meaning::Text => self.text(address, size)?,
                Meaning::Properties(width) if size > 0 => self.properties(address, width)?,
                Meaning::Several(value, width) if size != width => {
                    self.list(value, address, width, size / width)?;
                }
                Meaning::One(value) | Meaning::Several(value, _) if is_number => {
                    self.value(value, self.call.peek().item(address, 0, size)?);
                }
                _ if is_number => {
                    self.value(Value::Number, self.call.peek().item(address, 0, size)?)
                }
                // A structure may have gaps that the driver didn't write.
                _ => _ = self.line.text("(").number(size as u64).text(" bytes)"),
            }
        }
        Some(())
    }
}
