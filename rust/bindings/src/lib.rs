//! `sternhalma._native`: converts Python values, calls the Rust crates, and converts back.

mod agents;
mod arrays;
mod batch;
mod board;
mod convert;
mod deep_perft;
mod engine;
mod errors;
mod history;
mod moves;
mod network;
mod position;
mod settings;
mod simulation;
mod solver;
mod tree_search;
mod watch;

use pyo3::prelude::*;

// Nothing has been tested without the GIL, so a free-threaded Python has to turn it on.
#[pymodule(gil_used = true)]
mod _native {
    use pyo3::exceptions::PyImportError;
    use pyo3::prelude::*;
    use sternhalma_core::{Color, Kernel};
    use sternhalma_engine::{Engine, Limits};
    use sternhalma_sim::{encoding, tree_search};

    #[pymodule_export]
    use crate::agents::{agent_move, agent_moves};
    #[pymodule_export]
    use crate::batch::NativeBatch;
    #[pymodule_export]
    use crate::batch::lists::{listed_moves, padded_moves};
    #[pymodule_export]
    use crate::batch::state::{
        batch_from_observations, batch_from_positions, restore_batch, save_batch,
    };
    #[pymodule_export]
    use crate::board::{
        distance, hole_table, holes, home, number, read_layout, read_rules, rotate, target,
    };
    #[pymodule_export]
    use crate::deep_perft::NativeSplit;
    #[pymodule_export]
    use crate::engine::NativeEngine;
    #[pymodule_export]
    use crate::errors::brief_up_to;
    #[pymodule_export]
    use crate::history::History;
    #[pymodule_export]
    use crate::moves::{PyMove, PyPly};
    #[pymodule_export]
    use crate::network::NativeNetwork;
    #[pymodule_export]
    use crate::position::PyPosition;
    #[pymodule_export]
    use crate::settings::whole_number;
    #[pymodule_export]
    use crate::simulation::{
        action_count, decode_action, encode_move, encode_moves, mirror_values, observe_position,
        play_games, position_mask, replay, rewards, seat_agents,
    };
    #[pymodule_export]
    use crate::solver::NativeSolver;
    #[pymodule_export]
    use crate::tree_search::NativeTreeSearch;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // Chosen now, so that a wrong name is an error here and never a panic later.
        Kernel::requested().map_err(|error| PyImportError::new_err(error.0))?;
        Kernel::active();

        let seatings = (1..=Color::ALL.len()).filter(|&players| Color::seating(players).is_ok());
        module.add("SEATINGS", seatings.collect::<Vec<_>>())?;
        [
            ("ACTIONS", encoding::ACTIONS),
            ("DEFAULT_LEVEL", Limits::DEFAULT_LEVEL as usize),
            ("HOLES", sternhalma_core::HOLES),
            ("MAX_DEPTH", Limits::MAX_DEPTH as usize),
            ("MAX_HASH_MB", Engine::MAX_HASH_MB),
            ("MAX_LEAVES", tree_search::MAX_LEAVES as usize),
            ("MAX_LEVEL", Limits::MAX_LEVEL as usize),
            ("MAX_PERFT_DEPTH", sternhalma_core::Perft::MAX_DEPTH as usize),
            ("MAX_PIECES", sternhalma_core::MAX_PIECES),
            ("MAX_PLIES", sternhalma_sim::MAX_PLIES as usize),
            ("MAX_SIMULATIONS", tree_search::MAX_SIMULATIONS as usize),
            ("PASS", encoding::PASS),
            ("STORED_PASS", encoding::STORED_PASS.into()),
        ]
        .into_iter()
        .try_for_each(|(name, value)| module.add(name, value))
    }

    /// The move generator in use: `"avx512"`, `"avx2"` or `"portable"`.
    #[pyfunction]
    fn kernel() -> &'static str {
        Kernel::active().name()
    }
}
