"""Work that runs in Rust: simulations, batches and searches."""
