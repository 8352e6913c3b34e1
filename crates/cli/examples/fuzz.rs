//! The program that `fuzz/run` builds. It is an example, because `cargo install --git` wants only one binary.
#![no_main]

use std::sync::LazyLock;

use arrears_workflows::fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|it| it.0 == name).expect("FUZZ_TARGET names a folder of fuzz/inputs").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
