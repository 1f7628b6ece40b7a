//! What each function's arguments mean, and what the function does. All of it follows from the
//! names and types in the function table, so a new row needs no work here.

use super::names::{Names, Value};
use super::peek::WORD;
use crate::api::Slot;

/// No function has more.
pub const MAX_ARGUMENTS: usize = 14;

pub struct Shape<'a> {
    pub slot: Slot,
    pub role: Role,
    pub arguments: Vec<Argument<'a>>,
    pub result: Returned,
    /// The indexes of the arguments that the trace needs on every call.
    pub errcode: Option<usize>,
    pub event: Option<usize>,
    pub blocking: Option<usize>,
    /// Of a list or an answer that the function fills in. The next argument receives its length.
    pub filled: Option<usize>,
    pub extent: Option<Extent>,
}

/// The index of the argument that says how much a command moves.
#[derive(Clone, Copy)]
pub enum Extent {
    Size(usize),
    Region(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returned {
    Nothing,
    Status,
    Address,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Other,
    Create(Kind),
    /// Creates the objects in the list that it fills in.
    CreateSeveral(Kind),
    Retain,
    /// Gives up a reference to the argument with this index.
    Release(usize),
    SetArgument,
    /// Puts work on a queue.
    Command,
    /// A `clGet*Info` function.
    Query,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    SubDevice,
    Context,
    Queue,
    Buffer,
    Image,
    Pipe,
    SharedMemory,
    Sampler,
    Program,
    Kernel,
    Event,
}

impl Kind {
    pub const COUNT: usize = Self::Event as usize + 1;

    pub fn noun(self) -> &'static str {
        match self {
            Self::SubDevice => "sub-device",
            Self::Context => "context",
            Self::Queue => "queue",
            Self::Buffer => "buffer",
            Self::Image => "image",
            Self::Pipe => "pipe",
            Self::SharedMemory => "SVM allocation",
            Self::Sampler => "sampler",
            Self::Program => "program",
            Self::Kernel => "kernel",
            Self::Event => "event",
        }
    }
}

pub struct Argument<'a> {
    pub name: &'static str,
    pub form: Form<'a>,
    /// Whether the function writes where the argument points.
    pub is_output: bool,
}

/// Each `usize` that has no name is a width in bytes.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Plain(Value<'a>),
    Text,
    /// Points at one value.
    One(Value<'a>, usize),
    List(Value<'a>, usize, Length),
    Properties(usize),
    /// Points at a value whose type only the kernel knows. `size` is an argument's index.
    Bytes {
        size: usize,
    },
    ImageDescription,
    /// Points at the value of the query that `param_name` names.
    Answer,
}

#[derive(Clone, Copy)]
pub enum Length {
    Fixed(u64),
    /// The value of the argument with this index.
    Given(usize),
    /// What the function reports, up to the room that the argument before the list gives.
    Reported,
}

/// An argument as the function table has it.
pub struct Declared {
    name: &'static str,
    /// Its type, or the type that it points at.
    type_name: &'static str,
    /// "const" or "mut", if it is a pointer.
    access: Option<&'static str>,
    /// The size of what it points at.
    width: usize,
}

impl Declared {
    pub fn new(name: &'static str, type_name: &'static str, width: usize) -> Self {
        match type_name
            .strip_prefix('*')
            .and_then(|rest| rest.trim_start().split_once(char::is_whitespace))
        {
            Some((access, type_name)) => Self { name, type_name, access: Some(access), width },
            None => Self { name, type_name, access: None, width },
        }
    }
}

impl<'a> Shape<'a> {
    pub fn new(slot: Slot, declared: &[Declared], returned: &str, names: &'a Names) -> Self {
        let arguments: Vec<_> =
            (0..declared.len()).map(|index| Argument::new(declared, index, names)).collect();
        let is_filled = |argument: &Argument| {
            argument.is_output
                && matches!(argument.form, Form::Answer | Form::List(.., Length::Reported))
        };
        let position = |test: fn(&Declared) -> bool| declared.iter().position(test);
        Self {
            slot,
            role: role(slot, returned),
            result: match returned {
                "()" => Returned::Nothing,
                "cl_int" => Returned::Status,
                _ => Returned::Address,
            },
            errcode: position(|argument| argument.name == "errcode_ret"),
            event: position(|argument| argument.name == "event" && argument.access.is_some()),
            blocking: position(|argument| argument.name.starts_with("blocking_")),
            filled: arguments.iter().position(is_filled),
            extent: (position(|argument| argument.name == "size").map(Extent::Size))
                .or(position(|argument| argument.name == "region").map(Extent::Region)),
            arguments,
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.name == name)
    }
}

fn role(slot: Slot, returned: &str) -> Role {
    let name = slot.name();
    let has = |part| name.contains(part);
    match returned {
        "cl_context" => Role::Create(Kind::Context),
        "cl_command_queue" => Role::Create(Kind::Queue),
        "cl_mem" if has("Pipe") => Role::Create(Kind::Pipe),
        "cl_mem" if has("Buffer") => Role::Create(Kind::Buffer),
        "cl_mem" => Role::Create(Kind::Image),
        "cl_sampler" => Role::Create(Kind::Sampler),
        "cl_program" => Role::Create(Kind::Program),
        "cl_kernel" => Role::Create(Kind::Kernel),
        "cl_event" => Role::Create(Kind::Event),
        _ if slot == Slot::clSVMAlloc => Role::Create(Kind::SharedMemory),
        _ if slot == Slot::clSVMFree => Role::Release(1),
        _ if slot == Slot::clCreateKernelsInProgram => Role::CreateSeveral(Kind::Kernel),
        _ if has("clCreateSubDevices") => Role::CreateSeveral(Kind::SubDevice),
        _ if has("clRetain") => Role::Retain,
        _ if has("clRelease") => Role::Release(0),
        _ if has("clSetKernelArg") => Role::SetArgument,
        _ if has("clEnqueue") && !has("Marker") && !has("Barrier") && !has("Wait") => Role::Command,
        _ if has("clGet") && has("Info") => Role::Query,
        _ => Role::Other,
    }
}

impl<'a> Argument<'a> {
    fn new(all: &[Declared], index: usize, names: &'a Names) -> Self {
        let Declared { name, type_name: pointee, access, width } = all[index];
        let item = value(name, pointee, names);
        let Some(access) = access else {
            let form = Form::Plain(item);
            return Self { name, form, is_output: false };
        };
        let find = |name: &str| all.iter().position(|other| other.name == name);
        let is_count = |other: &Declared| {
            other.access.is_none() && (other.name.starts_with("num_") || other.name == "count")
        };
        let list = |length| Form::List(item, width, length);
        let counted = all[..index].iter().rposition(is_count).map(Length::Given);
        let is_written = access == "mut" && !pointee.starts_with('*');
        let form = match pointee {
            "c_char" => Form::Text,
            "cl_image_desc" => Form::ImageDescription,
            "cl_image_format" if is_written => Form::List(Value::ImageFormat, 8, Length::Reported),
            "cl_image_format" => Form::One(Value::ImageFormat, 8),
            "c_void" => {
                match (name, find("arg_size").or(find("pattern_size")).or(find("spec_size"))) {
                    ("param_value", _) => Form::Answer,
                    ("buffer_create_info", _) => Form::List(Value::Number, WORD, Length::Fixed(2)),
                    ("arg_value" | "pattern" | "spec_value", Some(size)) => Form::Bytes { size },
                    _ => Form::Plain(Value::Address),
                }
            }
            _ if name == "errcode_ret" => Form::Plain(Value::Address),
            _ if name.ends_with("properties") && !is_written => Form::Properties(width),
            _ if name.ends_with("origin") || name == "region" => list(Length::Fixed(3)),
            _ if let Some(dimensions) = find("work_dim").filter(|_| name.contains("_work_")) => {
                list(Length::Given(dimensions))
            }
            _ if is_written && name != "event" && matches!(item, Value::Handle) => {
                list(Length::Reported)
            }
            _ if let Some(length) = counted.filter(|_| !is_written || pointee == "cl_int") => {
                list(length)
            }
            _ => Form::One(item, width),
        };
        Self { name, form, is_output: is_written && !matches!(form, Form::Plain(_)) }
    }
}

fn value<'a>(name: &str, type_name: &str, names: &'a Names) -> Value<'a> {
    let section = match type_name {
        "cl_int" if name == "binary_status" => return Value::Status,
        "cl_int" => "execution_status",
        "cl_GLint" => return Value::Signed,
        "cl_uint" | "cl_ulong" | "size_t" | "cl_GLuint" => return Value::Number,
        "cl_platform_id" | "cl_device_id" | "cl_context" | "cl_command_queue" | "cl_mem"
        | "cl_sampler" | "cl_program" | "cl_kernel" | "cl_event" => return Value::Handle,
        "cl_svm_mem_flags" => "cl_mem_flags",
        "cl_GLenum" => return Value::Bits,
        _ => type_name,
    };
    let is_enumeration = ["_info", "_mode", "_type"].iter().any(|end| section.ends_with(end));
    names.value(section).unwrap_or(match is_enumeration {
        true => Value::Named(names.enumeration()),
        false => Value::Address,
    })
}
