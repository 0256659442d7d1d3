//! `time [--tables] DUMP...`: the nanoseconds that recognizing one insn takes, measured as `benchmarks/recog.cc`
//! measures GCC, and the allocations meanwhile.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use machdesc_rt::{Match, insn_field, notation, recog};

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

struct Port;
impl Hooks for Port {}

const ROUNDS: i64 = 50;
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

/// The CPU time of this thread, on 64-bit Linux.
fn cpu_nanoseconds() -> i64 {
    unsafe extern "C" {
        safe fn clock_gettime(clock: i32, time: &mut [i64; 2]) -> i32;
    }
    const THREAD_CPU_TIME: i32 = 3;
    let mut time = [0; 2];
    clock_gettime(THREAD_CPU_TIME, &mut time);
    time[0] * 1_000_000_000 + time[1]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cx = Machine::from_flags(Port, &["-O2", "-fPIE"])?;
    let (mut insns, mut time, mut allocations) = (0, 0, 0);
    // One for all insns, as GCC has one `recog_data`.
    let mut found = Match::BLANK;
    let uses_tables = std::env::args().any(|it| it == "--tables");
    for path in std::env::args().skip(1).filter(|it| it != "--tables") {
        for mut function in
            notation::read_dump(cx.tables(), cx.rtl(), &std::fs::read_to_string(path)?)?
        {
            // Those that GCC had recognized, which are the ones that it is timed on.
            function.retain(|&insn| {
                cx.rtl().text(insn, insn_field::LOCATION).is_some_and(|it| it.ends_with('}'))
            });
            let (start, before) = (cpu_nanoseconds(), ALLOCATIONS.load(Relaxed));
            for _ in 0..ROUNDS {
                for &insn in black_box(&function) {
                    let pattern = cx.rtl().pattern(insn);
                    black_box(match uses_tables {
                        true => recog::first_in_tables(&cx, pattern, insn, &mut found),
                        false => recog::recognize_into(&cx, pattern, insn, &mut found),
                    });
                    black_box(&found);
                }
            }
            time += (cpu_nanoseconds() - start) / ROUNDS;
            allocations += ALLOCATIONS.load(Relaxed) - before;
            insns += function.len();
        }
    }
    println!("{insns} insns, {:.1} ns each, {allocations} allocations", time as f64 / insns as f64);
    Ok(())
}
