//! Mach-O's thread-local variables. Each has a descriptor, whose function gives its address.

use std::ops::Range;
use std::slice;

#[repr(C)]
struct Descriptor {
    function: unsafe extern "C" fn(),
    block: &'static Block,
    offset: usize,
}

/// All of one image's variables. Each thread gets its own copy of their initial values.
struct Block {
    key: libc::pthread_key_t,
    initial: Range<usize>,
}

/// # Safety
/// `descriptors` is a writable array of them, and `initial` stays mapped.
pub unsafe fn set_up(descriptors: Range<usize>, initial: Range<usize>) {
    let mut key = 0;
    libc::pthread_key_create(&mut key, None);
    let block = Box::leak(Box::new(Block { key, initial }));
    for address in descriptors.step_by(size_of::<Descriptor>()) {
        let descriptor = address as *mut Descriptor;
        (&raw mut (*descriptor).function).write(keeping_registers);
        (&raw mut (*descriptor).block).write(block);
    }
}

unsafe extern "C" fn address(Descriptor { block, offset, .. }: &Descriptor) -> usize {
    if libc::pthread_getspecific(block.key).is_null() {
        let initial = slice::from_raw_parts(block.initial.start as *const u8, block.initial.len());
        libc::pthread_setspecific(block.key, initial.to_vec().leak().as_ptr().cast());
    }
    libc::pthread_getspecific(block.key) as usize + offset
}

/// Calls `address`. Compilers assume that a descriptor's function changes no register but `rax`.
#[unsafe(naked)]
unsafe extern "C" fn keeping_registers() {
    std::arch::naked_asm!(
        "push rbp; mov rbp, rsp",
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9; push r10; push r11",
        "sub rsp, 512; and rsp, -16; fxsave [rsp]",
        "call {address}",
        "fxrstor [rsp]; lea rsp, [rbp - 64]",
        "pop r11; pop r10; pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "pop rbp; ret",
        address = sym address,
    )
}
