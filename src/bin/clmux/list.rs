//! `clmux list`: platforms and devices as programs will see them.

use std::collections::BTreeMap;

use serde_json::json;

use crate::arguments::Options;
use crate::error::Result;
use crate::outcome::Outcome;
use crate::probe::{self, Device, Listing, Platform, Request};
use crate::progress::Task;
use crate::search::Search;
use crate::survey::Survey;
use crate::terminal::{self, BOLD, Cell, FAINT, PLAIN, Page, cell};
use crate::twins;

/// Whether a program would get a device.
pub fn list(options: &Options) -> Result<bool> {
    let search = Search::for_any_program();
    let (listing, outcomes) = look(&search, options)?;
    let is_whole = !outcomes.values().any(|outcome| outcome.verdict.is_fatal());
    let has_device = listing.visible_devices().next().is_some();

    let faults = outcomes.iter().filter(|(_, outcome)| outcome.verdict.is_fault());
    let mut warnings: Vec<_> = faults
        .map(|(member, outcome)| {
            format!("{} is left out: {}", search.name(*member), outcome.cause())
        })
        .chain(listing.notes.iter().map(|(problem, _)| problem.clone()))
        .collect();
    warnings.extend((!is_whole).then(|| "until that is mended, every program may fail".into()));
    warnings.extend((!has_device).then(|| "no OpenCL device was found".into()));

    if options.json {
        terminal::print_json(&json!({ "platforms": listing.platforms, "warnings": warnings }))?;
    } else {
        page(&listing.platforms).print()?;
        if !warnings.is_empty() {
            warnings.iter().for_each(terminal::complain);
            terminal::complain("run `clmux doctor` to see what to do");
        }
    }
    Ok(has_device && is_whole)
}

/// Loads all drivers in one process, and tries them one by one only if that crashes or hangs.
fn look(search: &Search, options: &Options) -> Result<(Listing, BTreeMap<usize, Outcome>)> {
    let everything = Request { members: search.members(), ..Request::default() };
    let task = Task::new("Loading the drivers");
    let answer = probe::ask(search, everything, options.limit())?;
    drop(task);
    if let Some(mut listing) = answer.listing {
        let mut outcomes = listing.attempts.drain(..).map(|it| (it.member, it.outcome)).collect();
        twins::excuse(search, &mut outcomes);
        return Ok((listing, outcomes));
    }
    let survey = Survey::take(search, options.limit())?;
    Ok((survey.listing, survey.outcomes))
}

fn page(platforms: &[Platform]) -> Page {
    let mut page = Page::default();
    for platform in platforms {
        let default = if platform.default && platforms.len() > 1 { " (default)" } else { "" };
        page.heading(BOLD, format_args!("Platform {}: {}{default}", platform.index, platform.name));
        let version: Vec<_> = platform.version.split_whitespace().take(2).collect();
        let source = platform.driver.as_ref().map_or("a layer", |driver| &driver.source);
        page.line([cell(FAINT, format_args!("  {}, from {source}", version.join(" ")))]);
        if platform.devices.is_empty() {
            page.line([cell(FAINT, "  no devices")]);
        }
        page.table(platform.devices.iter().map(row).collect());
    }
    page
}

fn row(device: &Device) -> Vec<Cell> {
    let (style, remark) =
        if device.visible { (PLAIN, "") } else { (FAINT, " (hidden by CLMUX_DEVICES)") };
    let texts = [
        format!("Device {}", device.label()),
        device.kind.clone(),
        format!("{}{remark}", device.name),
    ];
    texts.map(|text| cell(style, text)).into()
}
