//! The function table as data, and as a C header from which the mocks and clients are generated.

use std::fmt::Write;

pub struct Row {
    pub name: &'static str,
    /// Empty where it is not exported.
    pub version: &'static str,
    pub arguments: &'static [(&'static str, &'static str)],
    pub returned: &'static str,
    pub routing: &'static str,
    pub key: &'static [&'static str],
    pub status: &'static [&'static str],
}

clmux::opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    pub const ROWS: &[Row] = &[$(Row {
        name: stringify!($name),
        version: $version,
        arguments: &[$((stringify!($argument), stringify!($type))),*],
        returned: stringify!($returned),
        routing: stringify!($kind),
        key: &[$(stringify!($key)),*],
        status: &[$(stringify!($status))?],
    }),*];
}

pub fn slot(name: &str) -> usize {
    ROWS.iter().position(|row| row.name == name).unwrap()
}

/// The exported functions that take their driver from a handle.
pub fn routed() -> impl Iterator<Item = &'static Row> {
    ROWS.iter().filter(|row| !row.version.is_empty() && row.routing != "Loader")
}

pub fn c_type(rust: &str) -> String {
    match rust.trim_start_matches(['*', ' ']).split_once(' ') {
        Some(("const", pointee)) => format!("{} const *", c_type(pointee)),
        Some(("mut", pointee)) => format!("{} *", c_type(pointee)),
        _ => match rust {
            "()" | "c_void" => "void",
            "c_char" => "char",
            "c_uchar" => "unsigned char",
            _ => rust,
        }
        .into(),
    }
}

impl Row {
    fn list(&self, item: impl Fn(usize, &str, String) -> String) -> String {
        let items = self
            .arguments
            .iter()
            .enumerate()
            .map(|(index, (name, rust))| item(index, name, c_type(rust)));
        items.collect::<Vec<_>>().join(", ")
    }

    pub fn c_parameters(&self) -> String {
        if self.arguments.is_empty() {
            "void".into()
        } else {
            self.list(|_, name, c| format!("{c} {name}"))
        }
    }

    fn index_of(&self, name: Option<&&str>) -> isize {
        self.arguments
            .iter()
            .position(|(argument, _)| Some(argument) == name)
            .map_or(-1, |index| index as isize)
    }
}

/// `tests/c/api.h` describes the macros.
pub fn c_header() -> String {
    let is_exported = |row: &Row| !row.version.is_empty();
    let is_apple_s = |row: &Row| {
        let is_extension = row.name.ends_with("KHR") || row.name.ends_with("EXT");
        is_exported(row)
            && row.version <= "1.2"
            && (!is_extension || row.name == "clCreateEventFromGLsyncKHR")
    };
    let mut header = each("EACH_FUNCTION", &|_| true) + "\n#if EXPORTS == 12\n";
    header += &(each("EACH_EXPORT", &is_apple_s)
        + "\n#else\n"
        + &each("EACH_EXPORT", &is_exported)
        + "\n#endif");
    header += "\n#define FUNCTION_FACTS";
    for row in ROWS {
        let version = row.version.replace('.', "").parse().unwrap_or(0);
        let (key, is_list) = (row.index_of(row.key.last()), u8::from(row.key.len() == 2));
        let (count, status) = (row.arguments.len(), row.index_of(row.status.first()));
        let facts = format!(
            "\"{}\", {version}, \"{}\", {count}, {key}, {is_list}, {status}",
            row.name, row.routing
        );
        write!(header, " \\\n  {{{facts}}},").unwrap();
    }
    header + "\n"
}

fn each(name: &str, wanted: &dyn Fn(&Row) -> bool) -> String {
    let mut text = format!("#define {name}(X)");
    for row in ROWS.iter().filter(|row| wanted(row)) {
        let (name, returned) = (row.name, c_type(row.returned));
        let arguments = row.list(|index, name, c| format!("A({index}, {c}, {name})"));
        let kind = match returned.as_str() {
            "void" => "NOTHING",
            "cl_int" => "STATUS",
            _ => "POINTER",
        };
        write!(
            text,
            " \\\n  X({name}, {returned}, {kind}, ({}), ({arguments}))",
            row.c_parameters()
        )
        .unwrap();
    }
    text
}
