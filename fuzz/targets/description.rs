#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| _ = machdesc_fuzz::description(text));
