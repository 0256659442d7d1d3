//! `time DUMP...`: the nanoseconds that recognizing one insn takes, measured as `benchmarks/time-recog.cc`
//! measures GCC, and the allocations meanwhile.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use riscv::Riscv;

const ROUNDS: u32 = 50;
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn main() -> Result<(), String> {
    let cx = Riscv::target(&[]);
    let (mut insns, mut time, mut allocations) = (0, Duration::ZERO, 0);
    for path in std::env::args().skip(1) {
        for mut function in riscv::read_dump(&cx, &path)? {
            function.retain(|&insn| cx.rtl().is_instruction(insn) && cx.recognize(insn).is_some());
            let (start, before) = (Instant::now(), ALLOCATIONS.load(Relaxed));
            for _ in 0..ROUNDS {
                function.iter().for_each(|&insn| _ = black_box(&cx.recognize(black_box(insn))));
            }
            time += start.elapsed() / ROUNDS;
            allocations += ALLOCATIONS.load(Relaxed) - before;
            insns += function.len();
        }
    }
    println!("{insns} insns, {:.1} ns each, {allocations} allocations", time.as_nanos() as f64 / insns as f64);
    Ok(())
}
