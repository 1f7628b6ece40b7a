//! Tries each driver and layer alone, then the survivors together, and finds who is to blame.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use clmux::discovery::{Hiders, Role};

use crate::error::Result;
use crate::outcome::{INSIDE_THE_DRIVER, Outcome, Verdict};
use crate::probe::{self, Answer, Attempt, Death, KernelTest, Listing, Request};
use crate::progress::Task;
use crate::search::Search;
use crate::twins;

/// Enough that a few hanging drivers cost one time limit between them.
const PROBES_AT_ONCE: usize = 8;

pub struct Survey<'a> {
    search: &'a Search,
    limit: Duration,
    /// By member.
    pub outcomes: BTreeMap<usize, Outcome>,
    /// The library that each opened, which may be a fallback.
    pub opened: BTreeMap<usize, PathBuf>,
    /// How long each that lived through it took alone.
    times: BTreeMap<usize, Duration>,
    /// Those that can share a process.
    survivors: Vec<usize>,
    /// What a program sees with the survivors.
    pub listing: Listing,
}

impl<'a> Survey<'a> {
    pub fn take(search: &'a Search, limit: Duration) -> Result<Self> {
        Ok(Self::begin(search, limit, false)?.0)
    }

    /// Also runs the kernel on each visible device, with all survivors loaded, as in a program.
    pub fn with_kernels(search: &'a Search, limit: Duration) -> Result<Self> {
        let (mut survey, tests) = Self::begin(search, limit, true)?;
        survey.finish_kernels(tests)?;
        Ok(survey)
    }

    fn begin(
        search: &'a Search,
        limit: Duration,
        with_kernels: bool,
    ) -> Result<(Self, Vec<KernelTest>)> {
        let (outcomes, opened, times, survivors, listing) = Default::default();
        let mut survey = Self { search, limit, outcomes, opened, times, survivors, listing };
        survey.try_each_alone()?;
        let tests = survey.try_together(with_kernels)?;
        survey.excuse_other_places();
        twins::excuse(search, &mut survey.outcomes);
        Ok((survey, tests))
    }

    /// Android's candidates are places to look for one driver, so one that works is enough.
    fn excuse_other_places(&mut self) {
        let verdicts: Vec<_> = (self.outcomes.iter_mut())
            .filter(|(member, _)| self.search.candidate(**member).role == Role::Alternative)
            .map(|(_, outcome)| &mut outcome.verdict)
            .collect();
        if verdicts.iter().any(|verdict| **verdict == Verdict::Ok) {
            let failed = verdicts.into_iter().filter(|it| it.is_fault() && !it.is_fatal());
            failed.for_each(|verdict| *verdict = Verdict::PassedOver);
        }
    }

    /// In company, each still has the time that it took alone.
    pub fn limit_for(&self, members: &[usize]) -> Duration {
        self.limit + members.iter().filter_map(|member| self.times.get(member)).sum::<Duration>()
    }

    fn ask(&self, request: Request) -> Result<Answer> {
        let limit = self.limit_for(&request.members);
        probe::ask(self.search, request, limit)
    }

    fn ask_some(&self, members: &[usize], request: &Request) -> Result<Answer> {
        let mut members = members.to_vec();
        members.sort_unstable();
        // Naming the file saves each of many probes from reading all the others.
        let file = if let [alone] = members[..] { self.search.found_file(alone) } else { None };
        self.ask(Request {
            members,
            file: file.map(Into::into),
            unfiltered: true,
            ..request.clone()
        })
    }

    fn try_each_alone(&mut self) -> Result<()> {
        let mut by_name = BTreeMap::<(bool, &OsStr), Vec<usize>>::new();
        for member in self.search.members() {
            let name = &self.search.candidate(member).source.name;
            by_name.entry((self.search.is_layer(member), name)).or_default().push(member);
        }
        let workers = by_name.len().min(PROBES_AT_ONCE);
        let queue = Mutex::new(by_name.into_values());
        let work = || -> Result<Vec<_>> {
            let groups = std::iter::from_fn(|| queue.lock().ok()?.next());
            groups.map(|group| self.try_namesakes(&group)).collect()
        };
        let results = thread::scope(|scope| {
            let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
            let finished =
                workers.into_iter().map(|worker| worker.join().expect("a probe's thread"));
            finished.collect::<Result<Vec<_>>>()
        })?;
        for (member, outcome, time) in results.into_iter().flatten().flatten() {
            self.times.extend(time.map(|time| (member, time)));
            self.outcomes.insert(member, outcome);
        }
        // One that failed stays in: it is in every program's process too.
        self.survivors = self.times.keys().copied().collect();
        Ok(())
    }

    /// In order, because the first that works may hide the others, which must then stay unopened.
    fn try_namesakes(&self, members: &[usize]) -> Result<Vec<(usize, Outcome, Option<Duration>)>> {
        let mut hiders = Hiders::default();
        let mut outcomes = Vec::new();
        for &member in members {
            let candidate = self.search.candidate(member);
            if let Err(reason) = hiders.check(candidate).and(candidate.to_open()) {
                outcomes.push((member, Outcome::of(&Err(reason)), None));
                continue;
            }
            let _task = Task::new(format_args!("Checking {}", candidate.source));
            let began = Instant::now();
            let Answer { listing, death, output, .. } =
                self.ask_some(&[member], &Request::default())?;
            let time = death.is_none().then(|| began.elapsed());
            let attempt = listing.and_then(|mut listing| listing.attempts.pop());
            let (outcome, hides_later) = match (death, attempt) {
                (Some(death), _) => (died(death), candidate.hides_later(&Ok(()))),
                (None, Some(Attempt { mut outcome, hides_later, .. })) => {
                    if outcome.verdict == Verdict::NoDevices {
                        outcome.output = output;
                    }
                    (outcome, hides_later)
                }
                (None, None) => {
                    return Err("the drivers' files changed meanwhile; try again".into());
                }
            };
            if hides_later && !self.search.is_layer(member) {
                hiders.record(candidate, &Ok(()));
            }
            outcomes.push((member, outcome, time));
        }
        Ok(outcomes)
    }

    /// Starting every driver is slow, so the same process goes on to the kernels if they are wanted.
    /// Gives the tests that it got through.
    fn try_together(&mut self, with_kernels: bool) -> Result<Vec<KernelTest>> {
        let _task = Task::new("Checking the drivers together");
        let mut kernels_from = with_kernels.then_some(0);
        loop {
            let members = self.survivors.clone();
            let mut answer = self.ask(Request { members, kernels_from, ..Request::default() })?;
            match answer.death.take_if(|death| !death.is_in_kernel()) {
                // Only a process that runs no kernel shows whether the drivers' meeting is to blame.
                Some(_) if !answer.kernels.is_empty() => kernels_from = None,
                Some(death) => self.remove_culprit(death)?,
                None => {
                    self.accept(answer.listing.take().unwrap_or_default())?;
                    return Ok(kernel_tests(answer));
                }
            }
        }
    }

    /// The culprit is the first whose arrival kills the process.
    fn remove_culprit(&mut self, death: Death) -> Result<()> {
        if self.survivors.is_empty() {
            return Err(format!("a probe with no driver {death}").into());
        }
        let dies =
            |members: &[usize]| Ok(self.ask_some(members, &Request::default())?.death.is_some());
        let position = first_to_fail(&self.survivors, dies)?;
        let culprit = self.survivors[position];
        let company = self.company(culprit, &self.survivors[..position], dies)?;
        let outcome = Outcome { output: death.output.clone(), ..clash(&company, &death) };
        self.outcomes.insert(culprit, outcome);
        self.survivors.remove(position);
        Ok(())
    }

    /// What happens in company is what programs meet: a duplicate, say, shows only there.
    fn accept(&mut self, mut listing: Listing) -> Result<()> {
        for attempt in std::mem::take(&mut listing.attempts) {
            let (member, mut outcome) = (attempt.member, attempt.outcome);
            self.opened.extend(attempt.library.map(|library| (member, library.into())));
            let alone = self.outcomes[&member].verdict;
            // Only when it was alone could its output be told from the others'.
            outcome.output = self.outcomes[&member].output.clone();
            let is_worse = |now: Verdict| {
                (now.is_fault() && !alone.is_fault())
                    || (alone, now) == (Verdict::Ok, Verdict::NoDevices)
            };
            if is_worse(outcome.verdict) {
                let fails = |members: &[usize]| {
                    let listing = self.ask_some(members, &Request::default())?.listing;
                    let mut attempts = listing.into_iter().flat_map(|listing| listing.attempts);
                    Ok(attempts.any(|it| it.member == member && is_worse(it.outcome.verdict)))
                };
                let company = self.company(member, &self.survivors, fails)?;
                outcome = clash(&company, &format_args!("failed: {}", outcome.cause()));
            }
            self.outcomes.insert(member, outcome);
        }
        self.listing = listing;
        Ok(())
    }

    /// Names the one among the others that makes `member` fail, if one alone does.
    fn company(
        &self,
        member: usize,
        others: &[usize],
        fails: impl Fn(&[usize]) -> Result<bool>,
    ) -> Result<String> {
        let others: Vec<_> = others.iter().copied().filter(|&other| other != member).collect();
        let position = first_to_fail(&others, |some| fails(&[some, &[member]].concat()))?;
        Ok(match others.get(position) {
            Some(&other) if fails(&[other, member])? => self.search.name(other),
            _ => "the others".into(),
        })
    }

    /// Tests the remaining devices, and looks for a clash behind each failure.
    fn finish_kernels(&mut self, mut tests: Vec<KernelTest>) -> Result<()> {
        let total = self.listing.visible_devices().count();
        while tests.len() < total {
            let (members, done) = (self.survivors.clone(), tests.len());
            let answer =
                self.ask(Request { members, kernels_from: Some(done), ..Request::default() })?;
            tests.extend(kernel_tests(answer));
            if tests.len() == done {
                return Err("the devices changed meanwhile; try again".into());
            }
        }
        for ((platform, device), test) in self.listing.visible_devices().zip(&mut tests) {
            if let (KernelTest::Failed { cause, .. }, Some(driver)) = (test, &platform.driver) {
                let device = Some(device.name.clone());
                let request = Request { kernels_from: Some(0), device, ..Request::default() };
                let fails = |members: &[usize]| {
                    Ok(kernel_tests(self.ask_some(members, &request)?)
                        .iter()
                        .any(KernelTest::has_failed))
                };
                if self.survivors.len() > 1 && !fails(&[driver.index])? {
                    let company = self.company(driver.index, &self.survivors, fails)?;
                    *cause = format!("it works alone, but not beside {company}: {cause}");
                }
            }
        }
        let devices = self.listing.platforms.iter_mut().flat_map(|platform| &mut platform.devices);
        for (device, test) in devices.filter(|device| device.visible).zip(tests) {
            device.kernel = Some(test);
        }
        Ok(())
    }
}

/// A death counts against the device whose turn it was, or else against the last one used.
fn kernel_tests(Answer { mut kernels, death, .. }: Answer) -> Vec<KernelTest> {
    if let Some(death) = death {
        if !death.is_in_kernel() {
            kernels.pop();
        }
        kernels.push(KernelTest::Failed { cause: format!("it {death}"), output: death.output });
    }
    kernels
}

/// The position that ends the shortest start of `members` that fails. The whole is known to.
pub fn first_to_fail<T>(members: &[T], fails: impl Fn(&[T]) -> Result<bool>) -> Result<usize> {
    let (mut low, mut high) = (0, members.len().saturating_sub(1));
    while low < high {
        let middle = low.midpoint(high);
        if fails(&members[..=middle])? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

fn died(death: Death) -> Outcome {
    let verdict = if death.is_hang() { Verdict::Hung } else { Verdict::Crashed };
    let outcome = Outcome::new(verdict, format_args!("it {death}"), INSIDE_THE_DRIVER);
    Outcome { output: death.output, ..outcome }
}

fn clash(company: &str, what: &impl std::fmt::Display) -> Outcome {
    let cause = format!("it works alone, but beside {company} it {what}");
    Outcome::new(Verdict::Clash, cause, "use only one of them")
}
