//! Any text is refused, or gives a position whose FEN reads back to it.
#![no_main]

use sternhalma_core::Position;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(position) = text.parse::<Position>() {
        assert_eq!(position.to_string().parse(), Ok(position));
    }
});
