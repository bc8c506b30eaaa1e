//! The engine behind `Engine`.

use std::time::Duration;

use sternhalma_core::{Progress, Route};
use sternhalma_engine::{Engine, Limits};
use wasm_bindgen::prelude::*;

use crate::errors::Throws;
use crate::{position, texts};

/// What a search found. JavaScript gets its fields, and frees it at once.
#[wasm_bindgen(getter_with_clone)]
pub struct Found {
    pub path: String,
    pub score: i32,
    pub win_in: Option<i32>,
    pub depth: u32,
    pub nodes: u64,
    pub pv: Vec<String>,
}

/// An engine with its hash table.
#[wasm_bindgen]
pub struct Searcher(Engine);

#[wasm_bindgen]
impl Searcher {
    #[wasm_bindgen(constructor)]
    pub fn new(hash_mb: usize) -> Throws<Searcher> {
        Ok(Searcher(Engine::new(hash_mb, 1)?))
    }

    /// Forgets all earlier searches.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Finds a move among `only`, or among all if that is empty.
    #[allow(clippy::too_many_arguments)]
    pub fn search(
        &mut self,
        fen: &str,
        plies_left: Option<usize>,
        level: Option<u32>,
        depth: Option<u32>,
        nodes: Option<u64>,
        microseconds: Option<u64>,
        seed: Option<u64>,
        only: Vec<String>,
    ) -> Throws<Found> {
        let root = position::read(fen)?;
        let limits = level.map(Limits::level).transpose()?.unwrap_or_default();
        let mut limits = seed.into_iter().fold(limits.capped(depth, nodes), Limits::seeded);
        limits.time = microseconds.map(Duration::from_micros);
        limits.plies_left = plies_left;
        for route in only {
            limits.only.push(route.parse::<Route>()?.to_move());
        }
        let analysis = self.0.search(&root, &limits, &Progress::default(), |_| ())?;
        Ok(Found {
            path: root.path(analysis.best)?.to_string(),
            score: analysis.score,
            win_in: analysis.win_in,
            depth: analysis.depth,
            nodes: analysis.nodes,
            pv: texts(analysis.pv),
        })
    }
}
