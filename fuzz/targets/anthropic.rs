#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    agentfold_fuzz::anthropic(bytes);
});
