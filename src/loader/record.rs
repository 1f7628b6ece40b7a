//! What start-up has found.

use once_cell::race::OnceBox;

use crate::api::types::cl_platform_id;
use crate::os::Once;
use crate::report::Report;

/// Once this is there, the loader has started.
pub static REPORT: Once<Report> = Once::new();

/// The platforms before they are ordered, for a driver that lists them while it is asked for devices.
pub static UNORDERED: OnceBox<Vec<cl_platform_id>> = OnceBox::new();
