//! `sternhalma._native`: converts Python values, calls the Rust crates, and converts back.

mod batch;
mod board;
mod convert;
mod engine;
mod errors;
mod moves;
mod position;
mod simulation;
mod watch;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::NativeBatch;
    #[pymodule_export]
    use crate::board::{hole_distance, hole_number, hole_table, rotate_hole, whole_number};
    #[pymodule_export]
    use crate::engine::NativeEngine;
    #[pymodule_export]
    use crate::moves::{PyMove, PyPly};
    #[pymodule_export]
    use crate::position::PyPosition;
    #[pymodule_export]
    use crate::simulation::{
        agent_move, decode_action, encode_move, observe_position, play_games, replay_into,
        seat_agents,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The move generator in use: `"avx512"`, `"avx2"` or `"portable"`.
    #[pyfunction]
    fn kernel() -> &'static str {
        sternhalma_core::Kernel::active().name()
    }
}
