//! Gets the compiler's messages about a program that failed to build or link.

use std::sync::Arc;

use super::ask::*;
use super::call::Call;
use super::entry::Word;
use super::lock::Lock;
use crate::api::Calls;
use crate::api::types::*;

const CL_BUILD_NONE: cl_int = -1;
const CL_BUILD_ERROR: cl_int = -2;

/// The lines of each device's log, under a heading. The program must be live.
pub unsafe fn of_program(driver: Driver, program: u64) -> Vec<String> {
    let mut lines = Vec::new();
    // SAFETY: the program is live, and the devices are its own.
    unsafe {
        for device in driver.words(About::Program(program), CL_PROGRAM_DEVICES) {
            let (build, name) = (About::Build { program, device }, driver.device_name(device));
            let status = driver.number::<cl_int>(build, CL_PROGRAM_BUILD_STATUS);
            let log = driver.text(build, CL_PROGRAM_BUILD_LOG).unwrap_or_default();
            match status.map(|status| status as cl_int) {
                _ if !log.trim().is_empty() => {
                    lines.push(format!("The build log for {name}:"));
                    lines.extend(log.trim_end().lines().map(|line| line.replace('\t', " ")));
                }
                Some(CL_BUILD_ERROR) => {
                    lines.push(format!("The build for {name} failed, and its log is empty."))
                }
                Some(CL_BUILD_NONE) => {
                    lines.push(format!("The program has not been built for {name}."))
                }
                _ => {}
            }
        }
    }
    lines
}

/// After a failed link PoCL returns no program, and shows it only to the link's callback. So this
/// repeats the call to `clLinkProgram`, with a callback that reads the log.
pub unsafe fn of_failed_link(driver: Driver, call: &Call) -> Vec<String> {
    type Shared = (Driver, Lock<Vec<String>>);
    unsafe extern "system" fn read_log(program: cl_program, shared: *const Shared) {
        // SAFETY: the driver calls this at most once, with our reference and a live program or NULL.
        unsafe {
            let shared = Arc::from_raw(shared);
            if program != cl_program::NULL {
                let found = of_program(shared.0, program.into_word());
                shared.1.with(|lines| *lines = found);
            }
        }
    }

    let &[context, devices, device_list, options, inputs, input_list, ..] = call.given else {
        return Vec::new();
    };
    let shared: Arc<Shared> = Arc::new((driver, Lock::default()));
    // SAFETY: the caller's contract, and the callback has the signature that OpenCL gives it.
    unsafe {
        let program = driver.0.clLinkProgram(
            Word::from_word(context),
            Word::from_word(devices),
            Word::from_word(device_list),
            Word::from_word(options),
            Word::from_word(inputs),
            Word::from_word(input_list),
            program_callback(read_log as *mut c_void),
            Arc::into_raw(shared.clone()).cast_mut().cast(),
            &mut 0,
        );
        if program != cl_program::NULL {
            driver.0.clReleaseProgram(program);
        }
    }
    let lines = shared.1.with(std::mem::take);
    if lines.is_empty() { vec!["The driver gives no log for this link.".into()] } else { lines }
}
