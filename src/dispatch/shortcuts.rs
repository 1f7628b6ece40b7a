//! The fast route: for each function, two tables that are known to be right for it.

use std::hint::cold_path;
use std::ptr::{from_ref, null};
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering};

use super::addresses;
use crate::address_map::AddressMap;
use crate::api::{Function, SLOTS, Slot, Table};
use crate::os::memory::LOWEST_ADDRESS;

/// Where one function's calls go, for the handles that have one key.
pub struct Shortcut {
    /// A handle above this is certainly an address.
    gate: usize,
    /// The word that the handle points at, which is its table. An integer handle is its own key.
    key: *const (),
    /// For an ICD 1 driver this is the slot in its own table, since profilers patch those.
    function: *const Function,
    /// How often it has been wanted while it had no place.
    misses: AtomicU8,
}

// SAFETY: only its atomic field ever changes.
unsafe impl Send for Shortcut {}
unsafe impl Sync for Shortcut {}

/// The gate that every address is above.
pub const OPEN: usize = LOWEST_ADDRESS - 1;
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
    /// is above every handle that isn't an address.
    pub unsafe fn new(gate: usize, key: usize, function: *const Function) -> Self {
        Self { gate, key: key as _, function, misses: AtomicU8::new(0) }
    }

    const fn nowhere(own_address: *const Self) -> Self {
        Self { gate: CLOSED, key: own_address.cast(), function: null(), misses: AtomicU8::new(0) }
    }

    /// # Safety
    /// A handle with this shortcut's key is live.
    pub unsafe fn function(&self) -> Function {
        // SAFETY: as above.
        unsafe { self.function.read_unaligned() }
    }
}

/// A place that holds this function for ever.
pub fn place_of(function: Function) -> &'static Function {
    static PLACES: AddressMap<1, Function> = AddressMap::new();
    PLACES.get_or_insert([function.address()], function)
}

pub struct Shortcuts(Table<[AtomicPtr<Shortcut>; 2]>);

impl Shortcuts {
    pub const fn new() -> Self {
        const fn unused() -> AtomicPtr<Shortcut> {
            AtomicPtr::new((&raw const UNUSED).cast_mut())
        }
        Self(Table::new([const { [unused(), unused()] }; SLOTS]))
    }

    /// Where this handle's function is, if a shortcut or the diversion leads there. It can be read
    /// while the handle is live. Leaving that to the caller lets the compiler make one instruction
    /// of it and the jump.
    #[inline(always)]
    pub unsafe fn follow(
        &self,
        slot: Slot,
        handle: usize,
        diversion: impl FnOnce() -> Option<&'static Function>,
    ) -> Option<*const Function> {
        // SAFETY: the caller's contract, and this is called only for an address.
        let table = || unsafe { (handle as *const *const ()).read_unaligned() };
        let first = self.get(slot, 0);
        if handle > first.gate {
            return self.by_key(slot, first, table());
        }
        cold_path();
        if handle as *const () == first.key {
            Some(first.function)
        } else if let Some(diversion) = diversion() {
            Some(diversion)
        } else {
            self.by_key(
                slot,
                first,
                if addresses::is_known(handle) { table() } else { handle as _ },
            )
        }
    }

    #[inline(always)]
    fn by_key(&self, slot: Slot, first: &Shortcut, key: *const ()) -> Option<*const Function> {
        if key == first.key {
            return Some(first.function);
        }
        cold_path();
        let second = self.get(slot, 1);
        if key == second.key { Some(second.function) } else { None }
    }

    /// To be noted before working out a shortcut, and given to [`Self::offer`] with it.
    pub fn first(&self, slot: Slot) -> &'static Shortcut {
        self.get(slot, 0)
    }

    /// Keeps the shortcut, unless the slot was forgotten or barred since `first` was noted.
    ///
    /// The first two tables that a function meets get its two places. A third takes over only after
    /// 256 calls, so that three busy drivers don't push each other out all the time.
    pub fn offer(&self, slot: Slot, first: &'static Shortcut, new: &'static Shortcut) {
        let [first_place, second_place] = &self.0[slot];
        let pointer = |shortcut: &Shortcut| from_ref(shortcut).cast_mut();
        let take_first = || {
            let (old, new) = (pointer(first), pointer(new));
            first_place.compare_exchange(old, new, Ordering::Release, Ordering::Relaxed).is_ok()
        };
        if std::ptr::eq(first, &BARRED) || std::ptr::eq(first, new) {
            // A layer has this function and must see every call, or there is nothing to gain.
        } else if first.function.is_null() {
            take_first();
        } else if self.get(slot, 1).function.is_null() {
            second_place.store(pointer(new), Ordering::Release);
        } else if new.misses.fetch_add(1, Ordering::Relaxed) == u8::MAX && take_first() {
            second_place.store(pointer(first), Ordering::Release);
        }
    }

    /// Drops every shortcut.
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
