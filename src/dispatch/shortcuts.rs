//! The fast route: for each function, two tables that are known to be right for it.

use std::cell::Cell;
use std::ptr::{from_ref, null};
use std::sync::atomic::{AtomicPtr, Ordering};

use crate::api::{Function, SLOTS, Slot, Table};

/// Where one function's calls go, for the handles that have one key.
pub struct Shortcut {
    /// A handle above this is certainly an address, and its key is the word that it points at: its
    /// table. The key of any other handle is the handle itself.
    gate: usize,
    key: *const (),
    /// For an ICD 1 driver this is the slot in its own table, since profilers patch those.
    function: *const Function,
}

// SAFETY: a shortcut never changes.
unsafe impl Send for Shortcut {}
unsafe impl Sync for Shortcut {}

/// The gate that no handle is above.
pub const CLOSED: usize = usize::MAX;

/// These lead nowhere: each has its own address as its key, and no handle has that. They differ so
/// that a thread which has seen one can tell when it has been replaced by another.
static UNUSED: Shortcut = Shortcut::nowhere(&raw const UNUSED);
static FORGOTTEN: Shortcut = Shortcut::nowhere(&raw const FORGOTTEN);
static BARRED: Shortcut = Shortcut::nowhere(&raw const BARRED);

impl Shortcut {
    /// # Safety
    /// While a handle with this key is live, `function` points at the function for it, and `gate`
    /// is above every handle that isn't an address. The key is not 0.
    pub unsafe fn new(gate: usize, key: usize, function: *const Function) -> Self {
        Self { gate, key: key as _, function }
    }

    const fn nowhere(own_address: *const Self) -> Self {
        Self { gate: CLOSED, key: own_address.cast(), function: null() }
    }

    /// # Safety
    /// A handle with this shortcut's key is live.
    #[inline(always)]
    pub unsafe fn function(&self) -> Function {
        // SAFETY: as above.
        unsafe { self.function.read_unaligned() }
    }
}

pub struct Shortcuts(Table<[AtomicPtr<Shortcut>; 2]>);

impl Shortcuts {
    pub const fn new() -> Self {
        const fn unused() -> AtomicPtr<Shortcut> {
            AtomicPtr::new((&raw const UNUSED).cast_mut())
        }
        Self(Table::new([const { [unused(), unused()] }; SLOTS]))
    }

    /// The function for this handle if a shortcut leads there, and otherwise `general()`.
    #[inline(always)]
    pub unsafe fn follow(
        &self,
        slot: Slot,
        handle: usize,
        general: impl FnOnce() -> Function,
    ) -> Function {
        let first = self.get(slot, 0);
        // SAFETY: the caller's contract; the handle is an address, and has the shortcut's key.
        unsafe {
            let key = if handle > first.gate {
                (handle as *const *const ()).read_unaligned()
            } else {
                std::hint::cold_path();
                handle as *const ()
            };
            if key == first.key {
                return first.function();
            }
            std::hint::cold_path();
            let second = self.get(slot, 1);
            if key == second.key { second.function() } else { general() }
        }
    }

    /// To be noted before working out a shortcut, and given to [`Self::offer`] with it.
    pub fn first(&self, slot: Slot) -> &'static Shortcut {
        self.get(slot, 0)
    }

    /// Keeps the shortcut, unless the slot was forgotten or barred since `first` was noted.
    ///
    /// The first two tables that a function meets get its two places. A third takes over only after
    /// many calls, so that three busy drivers don't push each other out all the time.
    pub fn offer(&self, slot: Slot, first: &'static Shortcut, new: &'static Shortcut) {
        let [first_place, second_place] = &self.0[slot];
        let pointer = |shortcut: &Shortcut| from_ref(shortcut).cast_mut();
        let take_first = || {
            let (old, new) = (pointer(first), pointer(new));
            first_place.compare_exchange(old, new, Ordering::Release, Ordering::Relaxed).is_ok()
        };
        if std::ptr::eq(first, &BARRED) {
            // A layer has this function, and must see every call.
        } else if first.function.is_null() {
            take_first();
        } else if self.get(slot, 1).function.is_null() {
            second_place.store(pointer(new), Ordering::Release);
        } else if has_missed_often() && take_first() {
            second_place.store(pointer(first), Ordering::Release);
        }
    }

    /// Drops the shortcuts whose gates may be too low.
    pub fn forget(&self) {
        Slot::ALL.into_iter().for_each(|slot| self.fill(slot, &FORGOTTEN));
    }

    /// Leaves this function with no shortcut for good.
    pub fn bar(&self, slot: Slot) {
        self.fill(slot, &BARRED);
    }

    fn fill(&self, slot: Slot, shortcut: &'static Shortcut) {
        for place in &self.0[slot] {
            place.store(from_ref(shortcut).cast_mut(), Ordering::Release);
        }
    }

    #[inline(always)]
    fn get(&self, slot: Slot, place: usize) -> &'static Shortcut {
        // SAFETY: only references that live for ever are stored.
        unsafe { &*self.0[slot][place].load(Ordering::Acquire) }
    }
}

/// True on every 256th call by a thread.
fn has_missed_often() -> bool {
    thread_local! {
        static MISSES: Cell<u8> = const { Cell::new(0) };
    }
    MISSES.set(MISSES.get().wrapping_add(1));
    MISSES.get() == 0
}
