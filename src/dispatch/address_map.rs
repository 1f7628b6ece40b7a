//! A map from addresses that any thread can read with no lock. Entries are never removed.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

const BUCKET_BITS: u32 = 8;

struct Node<V> {
    key: usize,
    value: V,
    next: *const Node<V>,
}

pub struct AddressMap<V>([AtomicPtr<Node<V>>; 1 << BUCKET_BITS]);

impl<V: Sync + 'static> AddressMap<V> {
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(null_mut()) }; 1 << BUCKET_BITS])
    }

    #[inline(always)]
    fn bucket(&self, key: usize) -> &AtomicPtr<Node<V>> {
        // Fibonacci hashing: addresses differ mostly in their middle bits.
        &self.0[((key as u32).wrapping_mul(0x9E37_79B9) >> (u32::BITS - BUCKET_BITS)) as usize]
    }

    #[inline(always)]
    pub fn get(&self, key: usize) -> Option<&'static V> {
        let mut next: *const Node<V> = self.bucket(key).load(Ordering::Acquire);
        // SAFETY: nodes are complete before they are linked, and are never freed.
        while let Some(node) = unsafe { next.as_ref() } {
            if node.key == key {
                return Some(&node.value);
            }
            next = node.next;
        }
        None
    }

    /// The new value shadows any earlier one of the same key.
    pub fn insert(&self, key: usize, value: V) -> &'static V {
        let node = Box::into_raw(Box::new(Node { key, value, next: null_mut() }));
        // SAFETY: no other thread sees the node until the update succeeds; it is never freed.
        unsafe {
            self.bucket(key).update(Ordering::AcqRel, Ordering::Acquire, |first| {
                (*node).next = first;
                node
            });
            &(*node).value
        }
    }
}
