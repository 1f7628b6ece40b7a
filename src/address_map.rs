//! A map that any thread can read and add to with no lock. Entries are never removed.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

struct Node<const N: usize, V> {
    key: [usize; N],
    value: V,
    next: *const Self,
}

/// Its keys are made of `N` addresses or small numbers. Most maps hold few, and with few buckets
/// they share one page of memory.
pub struct AddressMap<const N: usize, V, const BUCKETS: usize = 32>(
    [AtomicPtr<Node<N, V>>; BUCKETS],
);

impl<const N: usize, V: Send + Sync + 'static, const BUCKETS: usize> AddressMap<N, V, BUCKETS> {
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(null_mut()) }; BUCKETS])
    }

    pub fn get(&self, key: [usize; N]) -> Option<&'static V> {
        Self::find(self.bucket(key).load(Ordering::Acquire), key)
    }

    /// Gives the value that the key has, which is another thread's if that came first.
    pub fn get_or_insert(&self, key: [usize; N], value: V) -> &'static V {
        let node = Box::into_raw(Box::new(Node { key, value, next: null_mut() }));
        let mut earlier = None;
        let _ = self.bucket(key).try_update(Ordering::AcqRel, Ordering::Acquire, |first| {
            earlier = Self::find(first, key);
            // SAFETY: no other thread sees the node until the update succeeds.
            unsafe { (*node).next = first };
            earlier.is_none().then_some(node)
        });
        match earlier {
            // SAFETY: the node was never linked.
            Some(earlier) => {
                drop(unsafe { Box::from_raw(node) });
                earlier
            }
            // SAFETY: a linked node is never freed.
            None => unsafe { &(*node).value },
        }
    }

    fn bucket(&self, key: [usize; N]) -> &AtomicPtr<Node<N, V>> {
        // Fibonacci hashing: addresses differ mostly in their middle bits.
        let sum = key.iter().fold(0_u32, |sum, &part| sum.wrapping_add(part as u32));
        &self.0[(sum.wrapping_mul(0x9E37_79B9) >> (u32::BITS - BUCKETS.ilog2())) as usize]
    }

    fn find(mut next: *const Node<N, V>, key: [usize; N]) -> Option<&'static V> {
        // SAFETY: nodes are complete before they are linked, and are never freed.
        while let Some(node) = unsafe { next.as_ref() } {
            // Comparing the arrays whole could call `memcmp`, which ThreadSanitizer watches.
            if node.key.iter().zip(key).all(|(&ours, wanted)| ours == wanted) {
                return Some(&node.value);
            }
            next = node.next;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_agree_on_each_key_s_value() {
        static MAP: AddressMap<2, (usize, usize)> = AddressMap::new();
        let fill =
            |thread| (0..5000).map(|key| *MAP.get_or_insert([key, 1], (key, thread))).collect();
        let [a, b]: [Vec<_>; 2] = std::thread::scope(|scope| {
            [0, 1].map(|thread| scope.spawn(move || fill(thread))).map(|it| it.join().unwrap())
        });
        assert_eq!(a, b);
        assert!(a.iter().enumerate().all(|(key, value)| value.0 == key));
        assert_eq!((MAP.get([7, 1]), MAP.get([1, 7])), (Some(&a[7]), None));
    }
}
