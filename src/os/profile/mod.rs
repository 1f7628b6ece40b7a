//! What each system contributes to the search for drivers: its folders, its built-in drivers, and
//! the meaning of its failures.
//!
//! Every profile is compiled for every system, so that the tests can run each one on Linux.

pub mod accounts;
pub mod android;
mod facts;
mod linux;
mod macos;

pub use facts::{
    Administrators, BuiltIn, Failure, Machine, Note, Profile, Relocation, Spot, VENDORS_IN_PREFIX,
};

use super::systems::System;

pub fn of(system: System, machine: Machine<'_>) -> Box<dyn Profile + '_> {
    match system {
        System::Linux => Box::new(linux::Linux::new(machine)),
        System::Android => Box::new(android::Android(machine)),
        System::MacOs => Box::new(macos::MacOs(machine)),
    }
}
