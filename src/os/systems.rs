//! The supported systems, as values.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    Linux,
    Android,
    MacOs,
}

impl System {
    /// Whether ordinary libraries link the system's own driver, as they do Apple's framework.
    pub const fn has_linkable_driver(self) -> bool {
        matches!(self, Self::MacOs)
    }

    /// Whether the system's own OpenCL may be a direct driver, whose handles a program can get
    /// without any loader.
    pub const fn has_direct_driver(self) -> bool {
        matches!(self, Self::Android | Self::MacOs)
    }
}
