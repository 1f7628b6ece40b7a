//! What a user can do about a library that is part of a phone's firmware.

use super::Reason;

pub(super) fn fix(reason: &Reason) -> Option<String> {
    reason.fix()
}
