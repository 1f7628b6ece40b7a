//! The time since the trace began.

use std::time::Instant;

pub struct Clock {
    began: Instant,
    /// The processor's counter at that moment, if ticks are to come from it.
    counter: Option<u64>,
}

impl Clock {
    /// A clock whose ticks are nanoseconds.
    pub fn exact() -> Self {
        Self { began: Instant::now(), counter: None }
    }

    /// A clock that is read in half the time, but whose ticks have a length that is known only
    /// afterwards. That is enough for totals.
    pub fn quick() -> Self {
        Self { began: Instant::now(), counter: processor_counter() }
    }

    #[inline(always)]
    pub fn ticks(&self) -> u64 {
        match self.counter.and_then(|first| Some(processor_counter()?.saturating_sub(first))) {
            Some(ticks) => ticks,
            None => self.nanoseconds(),
        }
    }

    pub fn nanoseconds(&self) -> u64 {
        self.began.elapsed().as_nanos() as u64
    }

    pub fn nanoseconds_per_tick(&self) -> f64 {
        self.counter.map_or(1.0, |_| self.nanoseconds() as f64 / self.ticks().max(1) as f64)
    }
}

#[inline(always)]
fn processor_counter() -> Option<u64> {
    cfg_select! {
        // SAFETY: every x86-64 processor has this instruction.
        target_arch = "x86_64" => Some(unsafe { std::arch::x86_64::_rdtsc() }),
        _ => None,
    }
}
