//! The systems and processors that clmux is built for.

use std::fmt;

use anyhow::{Context, Result};

/// The oldest glibc that a cross-built library runs on.
pub const GLIBC: &str = "2.17";
/// The oldest Android, which is version 7.
pub const ANDROID_API: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Glibc,
    Musl,
    Macos,
    Android,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Processor {
    X86_64,
    X86,
    Arm64,
    Arm,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    /// Rust's name for it.
    pub triple: &'static str,
    pub system: System,
    pub processor: Processor,
}

impl Target {
    pub const ALL: [Self; 9] = [
        Self::new("x86_64-unknown-linux-gnu", System::Glibc, Processor::X86_64),
        Self::new("aarch64-unknown-linux-gnu", System::Glibc, Processor::Arm64),
        Self::new("i686-unknown-linux-gnu", System::Glibc, Processor::X86),
        Self::new("x86_64-unknown-linux-musl", System::Musl, Processor::X86_64),
        Self::new("aarch64-apple-darwin", System::Macos, Processor::Arm64),
        Self::new("x86_64-apple-darwin", System::Macos, Processor::X86_64),
        Self::new("aarch64-linux-android", System::Android, Processor::Arm64),
        Self::new("armv7-linux-androideabi", System::Android, Processor::Arm),
        Self::new("x86_64-linux-android", System::Android, Processor::X86_64),
    ];

    const fn new(triple: &'static str, system: System, processor: Processor) -> Self {
        Self { triple, system, processor }
    }

    /// The targets with these names. No name means all of them.
    pub fn named(names: &[&str]) -> Result<Vec<Self>> {
        let find = |name: &&str| {
            Self::ALL.into_iter().find(|target| target.triple == *name).with_context(|| {
                let known = Self::ALL.map(|target| target.triple).join(", ");
                format!("there is no target {name}; choose from {known}")
            })
        };
        if names.is_empty() { Ok(Self::ALL.into()) } else { names.iter().map(find).collect() }
    }

    /// Whether `make dist` has packages for it.
    pub fn is_released(self) -> bool {
        self.system != System::Musl && self.processor != Processor::X86
    }

    /// The oldest macOS, which is Rust's default for the processor.
    pub fn oldest_macos(self) -> &'static str {
        if self.processor == Processor::Arm64 { "11.0" } else { "10.12" }
    }

    /// The name that Cargo gives the shared library.
    pub fn library(self) -> &'static str {
        if self.system == System::Macos { "libOpenCL.dylib" } else { "libOpenCL.so" }
    }

    /// The variable for one of Cargo's settings for this target.
    pub fn cargo_variable(self, setting: &str) -> String {
        format!("CARGO_TARGET_{}_{setting}", self.triple.to_uppercase().replace('-', "_"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.triple)
    }
}
