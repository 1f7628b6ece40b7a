//! clmux: an OpenCL ICD loader. The product is the C library; this Rust interface exists for its
//! exports, the `clmux` command and the tests, and is not stable.
//!
//! # Pointers
//!
//! Every `unsafe` block here leans on one of three rules, which its note names.
//!
//! - **The caller's contract.** A program passes what the OpenCL specification requires: a handle
//!   is NULL or live, and a pointer is NULL or good for the size that comes with it. An `unsafe fn`
//!   with no `# Safety` section of its own asks for exactly this.
//! - **Slots are typed.** A [`api::Function`] kept under a [`api::Slot`], or found under its name,
//!   has the signature that the function table gives that slot.
//! - **Nothing is unloaded.** We close no library and free no published table, so addresses into
//!   them stay good through exit. A library that someone else has opened stays loaded only while
//!   the handle that led us to it is live.

// The specification's names are kept at the C boundary.
#![allow(non_snake_case, non_camel_case_types, clippy::too_many_arguments)]
#![allow(clippy::missing_safety_doc, reason = "the shared contract is stated above")]
#![deny(unsafe_code)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

// Each module imports only from those above it.
#[allow(unsafe_code)]
#[macro_use]
pub mod api;

#[allow(unsafe_code)]
mod address_map;

#[allow(unsafe_code)]
pub mod os;

pub mod text;

pub mod report;

pub mod settings;

mod logging;

pub mod discovery;

#[allow(unsafe_code)]
pub mod driver;

#[allow(unsafe_code)]
pub mod dispatch;

#[allow(unsafe_code)]
mod layer;

pub mod loader;

#[allow(unsafe_code)]
mod exports;
