//! The macOS build, run on Linux.
