//! The names of OpenCL's constants, which `names.txt` lists.

use super::line::Line;
use super::peek::WORD;

pub struct Constant {
    value: u64,
    name: &'static str,
    /// For a query or a property, the word that says what its value is.
    meaning: &'static str,
}

/// The constants of one type.
pub struct Section {
    name: &'static str,
    is_flags: bool,
    /// In order of value.
    constants: Vec<Constant>,
}

impl Section {
    fn find(&self, value: u64) -> Option<&Constant> {
        let index = self.constants.binary_search_by_key(&value, |constant| constant.value).ok()?;
        Some(&self.constants[index])
    }

    /// What has no name is written in hexadecimal.
    pub fn write(&self, line: &mut Line, mut value: u64) {
        if let Some(constant) = self.find(value) {
            line.text(constant.name);
            return;
        }
        let flags = self.constants.iter().filter(|flag| flag.value.is_power_of_two());
        for flag in flags.filter(|_| self.is_flags) {
            if value & flag.value != 0 {
                value &= !flag.value;
                line.text(flag.name);
                if value == 0 {
                    return;
                }
                line.text("|");
            }
        }
        if value == 0 {
            line.text("0")
        } else {
            line.hexadecimal(value)
        };
    }
}

/// How to show a value.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Number,
    Signed,
    Bits,
    Address,
    /// An OpenCL object, about which the trace may know more.
    Handle,
    Status,
    /// A command's state, or the status with which it failed.
    ExecutionStatus(&'a Section),
    /// A `cl_version`.
    Version,
    /// A `cl_image_format`.
    ImageFormat,
    Named(&'a Section),
}

/// What a query answers with, or what follows a property's name in its list.
#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Unknown,
    Text,
    /// One value, which is a number of any width.
    One(Value<'a>),
    /// Values of the given width in bytes.
    Several(Value<'a>, usize),
    /// Values up to the given one, which ends them.
    Until(i64),
    /// A property list whose items have the given width.
    Properties(usize),
}

pub struct Names(Vec<Section>);

impl Names {
    pub fn new() -> Self {
        let mut sections: Vec<Section> = Vec::new();
        for line in include_str!("names.txt").lines() {
            let mut words = line.split(' ');
            let mut word = || words.next().unwrap_or_default();
            let (first, second, third) = (word(), word(), word());
            if let Some(name) = first.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                sections.push(Section { name, is_flags: second == "flags", constants: Vec::new() });
            } else if let Some(digits) = first.strip_prefix("0x")
                && let Ok(value) = u64::from_str_radix(digits, 16)
                && let Some(section) = sections.last_mut()
            {
                section.constants.push(Constant { value, name: second, meaning: third });
            }
        }
        Self(sections)
    }

    /// The constants that Khronos numbers uniquely: queries, properties, formats and the like.
    pub fn enumeration(&self) -> &Section {
        &self.0[0]
    }

    /// How to show a value of the type that has a section of this name.
    pub fn value(&self, section: &str) -> Option<Value<'_>> {
        let found = self.0.iter().find(|found| found.name == section)?;
        Some(match section {
            "execution_status" => Value::ExecutionStatus(found),
            _ => Value::Named(found),
        })
    }

    /// What the value of a query or a property is.
    pub fn meaning(&self, constant: u64) -> Meaning<'_> {
        match self.enumeration().find(constant).map_or("", |constant| constant.meaning) {
            "text" => Meaning::Text,
            "address" => Meaning::Several(Value::Address, WORD),
            "sizes" => Meaning::Several(Value::Number, WORD),
            "enumerations" => Meaning::Several(Value::Named(self.enumeration()), WORD),
            "version" => Meaning::One(Value::Version),
            "image_format" => Meaning::One(Value::ImageFormat),
            "until_0" => Meaning::Until(0),
            "until_-1" => Meaning::Until(-1),
            "properties" => Meaning::Properties(WORD),
            "properties64" => Meaning::Properties(8),
            section => self.value(section).map_or(Meaning::Unknown, Meaning::One),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_understood_and_in_order() {
        let names = Names::new();
        let count: usize = names.0.iter().map(|section| section.constants.len()).sum();
        assert_eq!(count, include_str!("names.txt").matches(" CL_").count());
        for section in &names.0 {
            assert!(section.constants.is_sorted_by(|a, b| a.value < b.value), "{}", section.name);
        }
        for Constant { value, name, meaning } in &names.enumeration().constants {
            let is_unknown = matches!(names.meaning(*value), Meaning::Unknown);
            assert_eq!(is_unknown, meaning.is_empty(), "{name}");
        }
    }
}
