//! OpenCL's conventions for variable-sized data: answering a query, asking one, property lists.

use std::ptr::null_mut;

use super::status::{CL_INVALID_VALUE, CL_SUCCESS, Status};
use super::types::*;

/// No driver has this many platforms or devices; a larger count is garbage.
const MAX_HANDLES: usize = 1024;
const SPARE_HANDLES: usize = 64;
const MAX_TEXT: usize = 1 << 20;

/// Writes an output argument that the caller may have left NULL.
pub unsafe fn put<T>(output: *mut T, value: T) {
    if !output.is_null() {
        // SAFETY: the caller's contract.
        unsafe { output.write(value) };
    }
}

/// Answers a `clGet*Info` query with a string.
pub unsafe fn answer_text(
    text: &str,
    size: usize,
    value: *mut c_void,
    size_ret: *mut usize,
) -> cl_int {
    // SAFETY: the caller's contract, and the size is checked.
    unsafe {
        if !value.is_null() {
            if size <= text.len() {
                return CL_INVALID_VALUE;
            }
            value.cast::<u8>().copy_from_nonoverlapping(text.as_ptr(), text.len());
            value.cast::<u8>().add(text.len()).write(0);
        }
        put(size_ret, text.len() + 1);
    }
    CL_SUCCESS
}

/// Answers a `clGet*IDs` query. The array's unused tail stays untouched.
pub unsafe fn answer_handles<T: Opaque>(
    handles: &[T],
    if_none: cl_int,
    num_entries: cl_uint,
    list: *mut T,
    count_ret: *mut cl_uint,
) -> cl_int {
    let asks_nothing = if list.is_null() { count_ret.is_null() } else { num_entries == 0 };
    if asks_nothing {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller's contract.
    unsafe {
        put(count_ret, handles.len() as cl_uint);
        if handles.is_empty() {
            return if_none;
        }
        if !list.is_null() {
            list.copy_from_nonoverlapping(
                handles.as_ptr(),
                handles.len().min(num_entries as usize),
            );
        }
    }
    CL_SUCCESS
}

/// Asks a `clGet*Info` function, given as its last three arguments, for a string.
pub fn ask_text(query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Option<String> {
    let mut size = 0;
    if query(0, null_mut(), &mut size) != CL_SUCCESS || size > MAX_TEXT {
        return None;
    }
    let mut bytes = vec![0_u8; size + 1];
    Status::check(query(size, bytes.as_mut_ptr().cast(), null_mut())).ok()?;
    Some(std::ffi::CStr::from_bytes_until_nul(&bytes).ok()?.to_string_lossy().into_owned())
}

/// Asks a `clGet*Info` function, given as its last three arguments, for a number or a handle.
pub fn ask_value<T: Copy>(
    mut value: T,
    query: impl Fn(usize, *mut c_void, *mut usize) -> cl_int,
) -> Option<T> {
    Status::check(query(size_of::<T>(), (&raw mut value).cast(), null_mut())).ok().map(|()| value)
}

/// Asks a `clGet*IDs` function, given as its last three arguments, for its handles.
pub fn ask_handles<T: Opaque>(
    query: impl Fn(cl_uint, *mut T, *mut cl_uint) -> cl_int,
) -> Result<Vec<T>, Status> {
    let mut count = 0;
    Status::check(query(0, null_mut(), &mut count))?;
    if count == 0 {
        return Ok(Vec::new());
    }
    // Spare room, for a driver whose count grows and that writes them all regardless.
    let asked = count.min(MAX_HANDLES as cl_uint);
    let mut handles = vec![T::NULL; asked as usize + SPARE_HANDLES];
    // Some drivers give either the count or the list. A list that has shrunk ends in NULLs.
    Status::check(query(asked, handles.as_mut_ptr(), null_mut()))?;
    let listed = handles.iter().take(asked as usize);
    Ok(listed.copied().filter(|handle| handle.address() != 0).collect())
}

/// The name and value pairs of a property list, which ends at a zero name and may be NULL.
pub unsafe fn properties<T: Copy + Default + PartialEq>(
    mut list: *const T,
) -> impl Iterator<Item = (T, T)> {
    // SAFETY: the caller's contract.
    std::iter::from_fn(move || unsafe {
        let name = *list.as_ref().filter(|&&name| name != T::default())?;
        let value = *list.add(1);
        list = list.add(2);
        Some((name, value))
    })
}

pub unsafe fn context_property(
    list: *const cl_context_properties,
    wanted: cl_context_properties,
) -> Option<*mut c_void> {
    // SAFETY: the caller's contract.
    unsafe { properties(list) }.find(|&(name, _)| name == wanted).map(|(_, value)| value as _)
}

/// The platform that context properties ask for: NULL, for the default one, if they name none.
/// Naming NULL is an error.
#[inline(always)]
pub unsafe fn platform_property(list: *const cl_context_properties) -> Option<cl_platform_id> {
    // SAFETY: the caller's contract.
    match unsafe { context_property(list, CL_CONTEXT_PLATFORM) } {
        Some(named) if named.is_null() => None,
        named => Some(cl_platform_id(named.unwrap_or_default())),
    }
}
