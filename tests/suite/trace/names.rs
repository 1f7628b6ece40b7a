//! The names that the trace prints are those of Khronos's headers.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::read;
use crate::support::Sandbox;
use crate::support::build::{self, tool};

/// Headers that are newer than these can be named in `CLMUX_TEST_HEADERS`.
fn headers() -> PathBuf {
    let packaged =
        || build::provide(&["conda", "khronos-names", "opencl-headers=2025.06.13"]).join("include");
    env::var_os("CLMUX_TEST_HEADERS").map_or_else(packaged, PathBuf::from)
}

/// Every constant that is a number or a bit, with its value and its text in the header.
fn constants() -> BTreeMap<String, (i64, String)> {
    let mut constants = BTreeMap::new();
    for header in std::fs::read_dir(headers().join("CL")).unwrap().flatten() {
        if ["cl_platform.h", "cl_half.h", "cl_layer.h"]
            .iter()
            .any(|name| header.file_name() == *name)
        {
            continue;
        }
        for line in read(header.path()).lines().filter_map(|line| line.strip_prefix("#define CL_"))
        {
            let definition = line.split("/*").next().unwrap().replace("(cl_bitfield)", "");
            let Some((name, text)) = definition.split_once(char::is_whitespace) else { continue };
            let text = text.trim().trim_matches(['(', ')']);
            let value = match (text.strip_prefix("0x"), text.strip_prefix("1 << ")) {
                (Some(digits), _) => i64::from_str_radix(digits, 16),
                (_, Some(bit)) => bit.parse().map(|bit: u32| 1 << bit),
                _ => text.parse(),
            };
            constants.extend(value.map(|value| (format!("CL_{name}"), (value, text.into()))));
        }
    }
    assert!(constants.len() > 1000);
    constants
}

/// How the trace shows each value, given as `argument` in `call`, where `@` stands for it.
fn shown(call: &str, argument: &str, values: &BTreeSet<i64>) -> Vec<String> {
    let sandbox = Sandbox::new();
    let mut source =
        "#define CL_TARGET_OPENCL_VERSION 110\n#include <CL/cl.h>\nint main(void) {\n".to_owned();
    source += "clGetPlatformIDs(0, 0, &(cl_uint){0});\n";
    for value in values {
        writeln!(source, "{};", call.replace('@', &value.to_string())).unwrap();
    }
    let mut compiler: Command = build::compiler();
    compiler.arg(sandbox.write("names.c", source + "}\n")).arg(build::loader());
    tool(compiler.arg("-o").arg(sandbox.path("names")));
    sandbox.driver("a", "");
    let text = sandbox.program(sandbox.path("names")).env("CLMUX_TRACE", "calls").succeeds().stderr;
    let value = |line: &str| {
        Some(line.split_once(&format!(" {argument}="))?.1.split([',', ')']).next()?.into())
    };
    text.lines().filter(|line| line.contains("] > ")).filter_map(value).collect()
}

/// Each constant that `is_wanted` is shown by a name that the headers give to its value.
fn check(call: &str, argument: &str, least: usize, is_wanted: impl Fn(&str, i64, &str) -> bool) {
    let constants = constants();
    let wanted: Vec<_> =
        constants.iter().filter(|(name, (value, text))| is_wanted(name, *value, text)).collect();
    let values: BTreeSet<_> = wanted.iter().map(|(_, (value, _))| *value).collect();
    let shown = shown(call, argument, &values);
    assert!(shown.len() == values.len() && values.len() >= least, "{shown:?}");
    for (&value, shown) in values.iter().zip(shown) {
        // A later version of OpenCL may have taken an extension's constant in, without its suffix.
        let fits = |name: &str| name == shown || name.strip_suffix("_KHR") == Some(&shown);
        assert!(
            wanted.iter().any(|(name, found)| found.0 == value && fits(name)),
            "{value:#x} is shown as {shown}"
        );
    }
}

/// Imagination's extensions have statuses that are not negative.
fn is_positive_status(name: &str) -> bool {
    name.contains("GRALLOC_RESOURCE")
        || name.contains("INVALID_GRALLOC")
        || name.contains("ECC_RECOVERED")
}

fn is_flag(prefix: &'static str) -> impl Fn(&str, i64, &str) -> bool {
    move |name, _, text| name.starts_with(prefix) && text.contains("<<")
}

cases! {
    every_status: check("clSetUserEventStatus(0, @)", "execution_status", 90, |_, value, _| value < 0);
    every_enumeration: check("clGetDeviceInfo(0, @, 0, 0, 0)", "param_name", 600, |name, value, text| {
        let is_motion_mask = name.starts_with("CL_AVC_ME_");
        text.starts_with("0x") && (0x900..0x10000).contains(&value) && !is_motion_mask && !is_positive_status(name)
    });
    memory_flags: check("clCreateBuffer(0, @, 0, 0, 0)", "flags", 20, is_flag("CL_MEM_"));
    map_flags: check("clEnqueueMapBuffer(0, 0, 0, @, 0, 0, 0, 0, 0, 0)", "map_flags", 3, is_flag("CL_MAP_"));
    device_types: check("clGetDeviceIDs(0, @, 0, 0, 0)", "device_type", 5, is_flag("CL_DEVICE_TYPE_"));
    queue_flags: check("clCreateCommandQueue(0, 0, @, 0)", "properties", 6, |name, value, text| {
        is_flag("CL_QUEUE_")(name, value, text) && !name.contains("_CAPABILITY_")
    });
}

/// This also covers the names that only a driver's answer can bring out.
#[test]
fn each_listed_name_has_the_headers_value() {
    let (constants, mut known, mut newer) = (constants(), 0, 0);
    let names = read(Path::new(build::ROOT).join("src/layer/trace/names.txt"));
    for line in names.lines().filter_map(|line| line.strip_prefix("0x")) {
        let [digits, name, ..] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        match constants.get(name) {
            Some(&(value, _)) => {
                let value = if value < 0 { value & 0xFFFF_FFFF } else { value };
                assert_eq!(
                    format!("{value:X}"),
                    format!("{:X}", i64::from_str_radix(digits, 16).unwrap()),
                    "{name}"
                );
                known += 1;
            }
            None => newer += 1,
        }
    }
    assert!(newer * 10 < known, "{newer} names are not in the headers");
    for (name, &(value, _)) in constants.iter().filter(|(name, _)| is_positive_status(name)) {
        assert_eq!(&clmux::api::status::Status(value as i32).to_string(), name);
    }
}
