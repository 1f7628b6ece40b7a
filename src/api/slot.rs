//! The dispatch slots as values.

use std::ffi::CString;

use super::status;
use super::types::cl_int;

/// The type of handle that picks the driver for a call. `Loader` means that there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    Loader,
    Platform,
    Device,
    Context,
    Queue,
    Mem,
    Sampler,
    Program,
    Kernel,
    Event,
}

impl HandleKind {
    pub const fn invalid_handle(self) -> cl_int {
        match self {
            Self::Loader | Self::Platform => status::CL_INVALID_PLATFORM,
            Self::Device => status::CL_INVALID_DEVICE,
            Self::Context => status::CL_INVALID_CONTEXT,
            Self::Queue => status::CL_INVALID_COMMAND_QUEUE,
            Self::Mem => status::CL_INVALID_MEM_OBJECT,
            Self::Sampler => status::CL_INVALID_SAMPLER,
            Self::Program => status::CL_INVALID_PROGRAM,
            Self::Kernel => status::CL_INVALID_KERNEL,
            Self::Event => status::CL_INVALID_EVENT,
        }
    }
}

opencl_functions! { |$name, $version, $argument, $type, $returned, $kind, $key, $status|
    /// A place in the dispatch table. Its value is its index.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
    pub enum Slot { $($name),* }

    pub const SLOTS: usize = [$(Slot::$name),*].len();

    impl Slot {
        pub const ALL: [Self; SLOTS] = [$(Self::$name),*];

        pub const fn name(self) -> &'static str {
            match self { $(Self::$name => stringify!($name)),* }
        }

        pub fn c_name(self) -> CString {
            CString::new(self.name()).unwrap_or_default()
        }

        pub const fn is_exported(self) -> bool {
            match self { $(Self::$name => !$version.is_empty()),* }
        }

        #[inline(always)]
        pub const fn handle_kind(self) -> HandleKind {
            match self { $(Self::$name => HandleKind::$kind),* }
        }
    }
}

impl Slot {
    /// Whether an extension defines the function, which makes it one to look up by name.
    pub const fn is_extension(self) -> bool {
        let mut rest = self.name().as_bytes();
        loop {
            match rest {
                b"KHR" | b"EXT" | [b'G', b'L', ..] => return true,
                [_, after @ ..] => rest = after,
                [] => return false,
            }
        }
    }
}
