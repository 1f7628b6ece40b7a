//! The objects that the program has created, and the references that it holds to them.

use std::collections::VecDeque;

use super::caller;
use super::shape::Kind;

/// This many released objects are remembered, to recognise a handle that is used too late.
const REMEMBERED: usize = 1024;
/// A prime, so that handles spread evenly whatever their alignment.
const BUCKETS: usize = 1021;
/// No device allows a kernel this many.
const MAX_KERNEL_ARGUMENTS: usize = 1 << 16;

#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    /// The program's own. The driver's count also has those that other objects hold.
    pub references: u32,
    /// The process that created it. A forked child is not to blame for what it inherits.
    pub process: u32,
    pub bytes: u64,
    pub detail: Detail,
}

#[derive(Clone)]
pub enum Detail {
    None,
    /// Its bytes belong to another buffer.
    SubBuffer,
    Image {
        pixel_size: u64,
    },
    /// `work` is the kernel's index in the totals, which have its name.
    Kernel {
        work: usize,
        is_set: Vec<bool>,
    },
    /// An event of a queue that profiles only because the trace asked it to.
    DisguisedEvent,
}

impl Object {
    pub fn new(kind: Kind, bytes: u64, detail: Detail) -> Self {
        Self { kind, references: 1, process: caller::process(), bytes, detail }
    }

    pub fn work(&self) -> Option<usize> {
        if let Detail::Kernel { work, .. } = self.detail { Some(work) } else { None }
    }
}

pub struct Objects {
    /// Each is sorted by handle. A `BTreeMap` would add 8 KiB to the library, and valgrind reports
    /// a `HashMap` as possibly lost.
    buckets: Vec<Vec<(u64, Object)>>,
    /// Oldest first.
    released: VecDeque<u64>,
}

impl Default for Objects {
    fn default() -> Self {
        Self { buckets: (0..BUCKETS).map(|_| Vec::new()).collect(), released: VecDeque::new() }
    }
}

impl Objects {
    /// The handle's bucket, and its place there, which is an error if it is absent.
    fn find(&self, handle: u64) -> (usize, Result<usize, usize>) {
        let bucket = handle as usize % BUCKETS;
        (bucket, self.buckets[bucket].binary_search_by_key(&handle, |entry| entry.0))
    }

    pub fn add(&mut self, handle: u64, object: Object) {
        match self.find(handle) {
            (bucket, Ok(place)) => self.buckets[bucket][place].1 = object,
            (bucket, Err(place)) => self.buckets[bucket].insert(place, (handle, object)),
        }
    }

    /// The object may have been released.
    pub fn get(&self, handle: u64) -> Option<&Object> {
        let (bucket, place) = self.find(handle);
        Some(&self.buckets[bucket][place.ok()?].1)
    }

    fn get_mut(&mut self, handle: u64) -> Option<&mut Object> {
        let (bucket, place) = self.find(handle);
        Some(&mut self.buckets[bucket][place.ok()?].1)
    }

    pub fn live(&self, handle: u64) -> Option<&Object> {
        self.get(handle).filter(|object| object.references > 0)
    }

    pub fn never_released(&self) -> impl Iterator<Item = &Object> {
        let is_leaked =
            |object: &&Object| object.references > 0 && object.process == caller::process();
        self.buckets.iter().flatten().map(|entry| &entry.1).filter(is_leaked)
    }

    pub fn retain(&mut self, handle: u64) {
        if let Some(object) = self.get_mut(handle) {
            object.references = object.references.saturating_add(1);
        }
    }

    /// Gives the references that are left, or nothing if the program is not known to have had one.
    pub fn release(&mut self, handle: u64) -> Option<u32> {
        let object = self.get_mut(handle)?;
        object.references = object.references.checked_sub(1)?;
        let left = object.references;
        if left == 0 {
            self.released.push_back(handle);
        }
        // The oldest handle may by now be another object's.
        if self.released.len() > REMEMBERED
            && let Some(oldest) = self.released.pop_front()
            && self.live(oldest).is_none()
            && let (bucket, Ok(place)) = self.find(oldest)
        {
            self.buckets[bucket].remove(place);
        }
        Some(left)
    }

    pub fn set_argument(&mut self, kernel: u64, index: usize) {
        if let Some(Object { detail: Detail::Kernel { is_set, .. }, .. }) = self.get_mut(kernel)
            && index < MAX_KERNEL_ARGUMENTS
        {
            is_set.resize(is_set.len().max(index + 1), false);
            is_set[index] = true;
        }
    }
}
