//! The record of start-up. Once it is there, the loader has started.

use crate::os::Once;
use crate::report::Report;

pub static REPORT: Once<Report> = Once::new();
