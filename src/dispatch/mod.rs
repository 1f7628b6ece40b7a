//! From a handle to its driver's function.
//!
//! Where a call goes follows from its handle alone, since the handle may have come from another
//! loader in the process. There are two routes. The general route examines the handle's dispatch
//! table, and is right for any handle. The fast route is a shortcut that the general route has left
//! for one table and one function.

mod addresses;
mod dispatch_data;
mod examine;
mod gate;
mod general;
mod null_handle;
mod platforms;
mod shortcuts;
mod suspect;

pub(crate) use gate::{
    Beneath, answer_at_once, divert, gate, general_route, platform_function, publish, to_layer,
};
pub use platforms::Platforms;
pub use suspect::is_plainly_of_icd;
