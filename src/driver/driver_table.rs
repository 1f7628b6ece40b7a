//! An ICD 1 driver's own dispatch table, and how much of it can be trusted.

use std::ops::Range;

use once_cell::race::{OnceBox, OnceNonZeroUsize};

use super::Symbols;
use crate::api::{Function, SLOTS, Slot};
use crate::os::{Image, Memory};

/// The last slot that a platform of each version must have.
const LAST_SLOTS: [((u32, u32), Slot); 7] = [
    ((3, 1), Slot::clGetKernelSuggestedLocalWorkSize),
    ((3, 0), Slot::clSetContextDestructorCallback),
    ((2, 2), Slot::clSetProgramSpecializationConstant),
    ((2, 1), Slot::clSetDefaultDeviceCommandQueue),
    ((2, 0), Slot::clSetKernelExecInfo),
    ((1, 2), Slot::clGetExtensionFunctionAddressForPlatform),
    ((1, 1), Slot::clEnqueueCopyBufferRect),
];

/// Old tables are shorter than ours, so slots are read one at a time and never through a reference.
pub struct DriverTable {
    pub address: usize,
    symbols: Option<&'static Symbols>,
    /// How many slots the platform's version vouches for, and that look right.
    promised: usize,
    /// The same, or 0 if any of them has to be rebound.
    plain: usize,
    /// The table's length plus one. Found when a later slot is first needed, since that takes time.
    length: OnceNonZeroUsize,
}

impl DriverTable {
    /// Never uses the dynamic linker.
    pub fn new(
        address: usize,
        version: (u32, u32),
        symbols: Option<&'static Symbols>,
        memory: &mut Memory,
    ) -> Self {
        let known = LAST_SLOTS.iter().find(|(since, _)| version >= *since);
        let claimed =
            known.map_or(Slot::clGetExtensionFunctionAddress, |(_, last)| *last) as usize + 1;
        let image = symbols.and_then(|symbols| symbols.image).map(|image| (image.span(), image));
        // Lenient, since a driver may generate its functions or keep them in another library.
        let mut is_plain = true;
        let promised = count_sound(address, 0..claimed, memory, |memory, slot, function| {
            let value = function.address();
            match &image {
                // No call reaches a Direct3D slot, so what it holds says nothing of the rest.
                _ if !slot.is_exported() => true,
                Some((span, image)) if span.contains(&value) => image.is_executable(value),
                _ => {
                    is_plain &= !leads_to_loader(symbols, function);
                    memory.is_readable(value)
                }
            }
        });
        let plain = if is_plain { promised } else { 0 };
        let table = Self { address, symbols, promised, plain, length: OnceNonZeroUsize::new() };
        if promised < claimed {
            table.length.get_or_init(|| std::num::NonZeroUsize::MIN.saturating_add(promised));
        }
        table
    }

    /// A version is no limit: drivers fill slots past it. But what follows a short table may be
    /// anything, so there only NULL and the start of a function count.
    fn length(&self) -> usize {
        let length = self.length.get_or_init(|| {
            let mut image = self.symbols.and_then(|symbols| symbols.image);
            let more = count_sound(
                self.address,
                self.promised..SLOTS,
                &mut Memory::default(),
                |_, _, function| {
                    let value = function.address();
                    image = image
                        .filter(|image| image.is_executable(value))
                        .or_else(|| Image::containing(value));
                    image.is_some_and(|image| image.starts_function(value))
                },
            );
            std::num::NonZeroUsize::MIN.saturating_add(self.promised + more)
        });
        length.get() - 1
    }

    /// `None` past the table's end; `Some(None)` for an empty slot.
    fn read(&self, slot: Slot) -> Option<Option<Function>> {
        let index = slot as usize;
        // SAFETY: slots below either bound were found readable; nothing is unloaded.
        (index < self.promised || index < self.length())
            .then(|| unsafe { self.read_unchecked(slot) })
    }

    /// # Safety
    /// The slot can be read.
    unsafe fn read_unchecked(&self, slot: Slot) -> Option<Function> {
        // SAFETY: as above.
        unsafe { (self.address as *const Option<Function>).add(slot as usize).read() }
    }

    #[inline(always)]
    pub fn function(&self, slot: Slot) -> Option<Function> {
        // SAFETY: slots below this bound were found readable; nothing is unloaded.
        if (slot as usize) < self.plain {
            unsafe { self.read_unchecked(slot) }
        } else {
            self.rebound(slot)
        }
    }

    #[cold]
    fn rebound(&self, slot: Slot) -> Option<Function> {
        let function = self.read(slot)??;
        if leads_to_loader(self.symbols, function) {
            self.symbols?.export(slot)
        } else {
            Some(function)
        }
    }

    /// Whether a call may take this slot as it stands: NULL or the right function.
    pub fn is_sound(&self, slot: Slot) -> bool {
        self.read(slot).is_some_and(|found| found == self.function(slot))
    }
}

/// Of a table whose driver is unknown, it can only be told whether a slot leads to us.
fn leads_to_loader(symbols: Option<&Symbols>, function: Function) -> bool {
    static OWN: OnceBox<Range<usize>> = OnceBox::new();
    let own = || Box::new(Image::own().map(|image| image.span()).unwrap_or_default());
    match symbols {
        Some(symbols) => symbols.loaders.contain(function),
        None => OWN.get_or_init(own).contains(&function.address()),
    }
}

/// How many slots from the start of `range` are readable and hold NULL or a function.
fn count_sound(
    table: usize,
    range: Range<usize>,
    memory: &mut Memory,
    mut is_function: impl FnMut(&mut Memory, Slot, Function) -> bool,
) -> usize {
    let is_sound = |slot: &&Slot| match (**slot, memory.word(table, **slot as usize)) {
        (_, None) => false,
        // Nothing calls through these two, and some drivers put markers there.
        (Slot::clGetPlatformIDs | Slot::clUnloadCompiler, _) => true,
        (slot, Some(value)) => {
            Function::new(value as _).is_none_or(|function| is_function(memory, slot, function))
        }
    };
    Slot::ALL[range].iter().take_while(is_sound).count()
}
