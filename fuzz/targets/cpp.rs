#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    machdesc_fuzz::cpp(text);
});
