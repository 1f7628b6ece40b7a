//! The OpenCL API as Khronos's headers declare it. Nothing here comes from clmux's own table.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use crate::support::build;

const HEADERS: &str = "
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
";

/// OpenCL 3.1 adds one slot, which Debian's headers are too old to have.
const NEWEST: &str = "clGetKernelSuggestedLocalWorkSize";
const NEWEST_PROTOTYPE: &str = "extern cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue q, \
    cl_kernel k, cl_uint n, const size_t *offset, const size_t *global, size_t *local);";

/// These take no handle, so a loader answers them itself.
const WITHOUT_HANDLE: [&str; 3] =
    ["clGetPlatformIDs", "clUnloadCompiler", "clGetExtensionFunctionAddress"];

pub struct Function {
    pub name: String,
    pub slot: usize,
    returned: Value,
    parameters: Vec<Value>,
}

/// A C type, and the letter by which `client.c` knows what to pass for it.
struct Value {
    c_type: String,
    class: char,
}

impl Value {
    fn new(c_type: &str, name: &str) -> Self {
        let class = match c_type {
            "void" => 'v',
            "cl_platform_id" => 'p',
            "cl_device_id" => 'd',
            "cl_context" | "cl_command_queue" | "cl_mem" | "cl_program" | "cl_kernel"
            | "cl_event" | "cl_sampler" => 'o',
            "const cl_context_properties*" => 'P',
            "const cl_device_id*" => 'D',
            "const cl_event*" => 'O',
            "const char*" => 's',
            "cl_int*" if name == "errcode_ret" => 'e',
            "cl_uint" => 'c',
            _ if c_type.contains(['*', '(']) || name.contains('[') => '*',
            _ => 'n',
        };
        let is_spelt_out = "vcn".contains(class);
        Self { c_type: if is_spelt_out { c_type } else { "void *" }.into(), class }
    }

    fn parameter(declaration: &str) -> Self {
        let (c_type, name) = declaration.split_at(declaration.rfind([' ', '*']).unwrap() + 1);
        Self::new(&c_type.trim().replace(" *", "*"), name)
    }
}

impl Function {
    /// Whether its driver is told by an object such as a buffer, as against a platform or a device.
    pub fn takes_object(&self) -> bool {
        self.parameters.iter().any(|parameter| "oO".contains(parameter.class))
    }

    /// Whether a NULL in place of its first handle means the default platform.
    pub fn takes_platform(&self) -> bool {
        "pP".contains(self.parameters[0].class)
    }
}

/// The functions that a loader passes on to a driver. Their declarations go to `folder/prototypes.h`.
pub fn read(folder: &Path) -> Vec<Function> {
    let source = folder.join("headers.c");
    fs::write(&source, HEADERS).unwrap();
    let text = build::tool(build::compiler().args(["-E", "-P"]).arg(source)) + NEWEST_PROTOTYPE;
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");

    let (_, table) = text.split_once("struct _cl_icd_dispatch {").unwrap();
    let (table, _) = table.split_once("} cl_icd_dispatch").unwrap();
    let members = table.split(';').filter_map(|member| member.rsplit([' ', '*']).next());
    let mut slots: Vec<_> =
        members.filter(|name| name.starts_with("cl") && !name.contains('_')).collect();
    slots.truncate(149);
    slots.push(NEWEST);
    assert_eq!(slots.len(), 150);

    let routed = slots.iter().enumerate().filter(|(_, name)| !WITHOUT_HANDLE.contains(name));
    // Direct3D's functions have slots, but are declared only on Windows.
    let functions: Vec<_> = routed.filter_map(|(slot, name)| declared(&text, name, slot)).collect();
    assert_eq!(functions.len(), 131);
    fs::write(folder.join("prototypes.h"), c_header(&functions)).unwrap();
    functions
}

fn declared(text: &str, name: &str, slot: usize) -> Option<Function> {
    let (before, after) = text.split_once(&format!(" {name}("))?;
    let (_, returned) = before.rsplit_once("extern ")?;
    let mut depth = 1;
    let mut parameters = Vec::new();
    let mut start = 0;
    for (at, character) in after.char_indices() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth == 0 || (depth == 1 && character == ',') {
            parameters.push(Value::parameter(after[start..at].trim()));
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    Some(Function { name: name.into(), slot, returned: Value::new(returned, ""), parameters })
}

/// `EACH_FUNCTION(X)` gives `X` each function's name, slot, returned type, classes (the returned
/// value's first) and parameters, then its arguments as words, and words as its arguments.
fn c_header(functions: &[Function]) -> String {
    let mut text = format!("{HEADERS}#define EACH_FUNCTION(X)");
    for Function { name, slot, returned, parameters } in functions {
        let list = |item: &dyn Fn(usize, &str) -> String| {
            let items = parameters.iter().enumerate().map(|(index, it)| item(index, &it.c_type));
            items.collect::<Vec<_>>().join(", ")
        };
        let classes: String = [returned].into_iter().chain(parameters).map(|it| it.class).collect();
        // A function that returns nothing may as well leave something in the register.
        let returned = if returned.class == 'v' { "cl_int" } else { &returned.c_type };
        let declared = list(&|index, c_type| format!("{c_type} a{index}"));
        let as_words = list(&|index, _| format!("(word)a{index}"));
        let from_words = list(&|index, c_type| {
            format!("({c_type})(words[{index}] = (word)({c_type})words[{index}])")
        });
        write!(text, " \\\n X({name}, {slot}, {returned}, \"{classes}\", ({declared}), ({as_words}), ({from_words}))").unwrap();
    }
    text + "\n"
}
