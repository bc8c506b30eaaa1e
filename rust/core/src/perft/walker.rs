//! One thread's walk over the game tree.

use super::siblings::Siblings;
use super::table::{Key, PerftTable};
use crate::{Position, Progress, Simd, compiled};

pub(super) struct Walker<'a> {
    table: Option<&'a PerftTable>,
    progress: &'a Progress,
    siblings: Box<Siblings>,
}

impl<'a> Walker<'a> {
    pub fn new(table: Option<&'a PerftTable>, progress: &'a Progress) -> Self {
        Walker { table, progress, siblings: Siblings::new() }
    }

    /// Perft of `position`, saturating. It means nothing once the work is stopped.
    pub fn count<S: Simd>(&mut self, simd: S, position: &Position, depth: u32) -> u64 {
        if depth == 0 || self.progress.is_stopped() {
            return 1;
        }
        let Some(table) = self.table.filter(|_| depth > 1) else {
            return self.expand(simd, position, depth);
        };
        let key = Key::new(position, depth);
        table.get(&key).unwrap_or_else(|| {
            let count = self.expand(simd, position, depth);
            table.insert(key, count);
            count
        })
    }

    fn expand<S: Simd>(&mut self, simd: S, position: &Position, depth: u32) -> u64 {
        compiled!(simd, {
            let moves = position.moves_with(simd);
            if depth == 1 {
                return moves.count() as u64;
            }
            if depth == 2
                && let Some(count) = self.siblings.count(simd, position, &moves)
            {
                return count;
            }
            let mut total = 0u64;
            moves.for_each(|next| {
                let child = position.play_unchecked(next);
                total = total.saturating_add(self.count(simd, &child, depth - 1));
            });
            total
        })
    }
}
