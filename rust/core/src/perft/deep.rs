//! Deep perft: the tree is walked ply by ply, and equal positions are counted once.
//!
//! A layer holds each position of one ply with the number of sequences that reach it. It is sorted
//! by the army that moved last, then by the one before, and so on. Neighbours in that order differ
//! only in the armies that move soonest, so they share their descendants. Any stretch of a layer is
//! therefore a good piece of work by itself, and all merging of one ply is among neighbours.

use std::collections::TryReserveError;

use rustc_hash::FxHashMap;

use super::Perft;
use super::layers::{Key, Row, Tree, bytes_of, rows_of, sort};
use super::walker::{Walker, walker};
use crate::{
    Kernel, MAX_MOVES_ANY_CAMP, PerftError, Position, Progress, SetupError, interruptible,
};

/// The last plies are quicker to count than to merge.
const LEAF_PLIES: u32 = 2;
/// The most memory of a layer that is split into parts.
const SPLIT_BYTES: usize = 1 << 30;
/// A layer of this many positions splits evenly.
const ENOUGH_POSITIONS: usize = 100_000;

/// A result that needs memory in proportion to a layer.
type Allocated<T> = Result<T, TryReserveError>;

/// Evaluates `$body` with `$n` as a constant for the number of colours.
macro_rules! with_colors {
    ($position:expr, |$n:ident| $body:expr) => {
        with_colors!($position, $n, $body, 1 2 3 4 5 6)
    };
    ($position:expr, $n:ident, $body:expr, $($count:literal)*) => {
        match $position.colors().count() {
            $($count => {
                const $n: usize = $count;
                $body
            })*
            _ => unreachable!("a position has one to six colours"),
        }
    };
}

/// The distinct positions of one ply, in an order that depends on them alone.
pub struct Split {
    /// The number of moves from the root.
    pub ply: u32,
    /// The number of positions.
    pub positions: usize,
    layer: Box<dyn Fn(usize, usize) -> Allocated<Vec<u8>> + Send + Sync>,
}

impl Split {
    /// The layer at `ply`, which is below `depth`, or else one that suits a count of `depth`.
    pub fn new(
        root: &Position,
        depth: u32,
        ply: Option<u32>,
        progress: &Progress,
    ) -> Result<Split, PerftError> {
        watched(progress, || with_colors!(root, |N| Split::of::<N>(root, depth, ply, progress)))?
    }

    fn of<const N: usize>(
        root: &Position,
        depth: u32,
        wanted: Option<u32>,
        progress: &Progress,
    ) -> Result<Split, PerftError> {
        let (tree, room) = (Tree::<N>::new(root), SPLIT_BYTES / size_of::<Row<N>>());
        let (mut layer, mut ply) = (vec![(tree.key(root, 0), 1)], 0);
        while ply < wanted.unwrap_or(depth.saturating_sub(LEAF_PLIES + 1)) {
            // From here on, no army moves twice before the leaves, so parts hardly overlap.
            let is_late = ply + N as u32 + LEAF_PLIES > depth;
            if wanted.is_none() && is_late && layer.len() >= ENOUGH_POSITIONS {
                break;
            }
            let mut rest = &layer[..];
            let next = next_layer(&tree, &mut rest, ply, room, progress).map_err(|_| {
                out_of_memory(&format!("the positions of ply {}", ply + 1), "split")
            })?;
            if rest.is_empty() {
                (layer, ply) = (next, ply + 1);
            } else if wanted.is_some() {
                let why = format!("split must be at most {ply} here: the next ply is too large");
                return Err(SetupError(why).into());
            } else {
                break;
            }
        }
        let positions = layer.len();
        Ok(Split { ply, positions, layer: Box::new(move |from, to| bytes_of(&layer[from..to])) })
    }

    /// One of `parts` equal stretches of the layer, for [`Split::count`].
    pub fn part(&self, index: u32, parts: u32) -> Result<Vec<u8>, SetupError> {
        let start = |index: u32| self.positions as u64 * u64::from(index.min(parts));
        let [from, to] = [index, index + 1].map(|at| start(at) / u64::from(parts.max(1)));
        (self.layer)(from as usize, to as usize).map_err(|_| out_of_memory("a part", "split"))
    }

    /// The sequences of `depth` moves from `root` that pass through a `part` of its layer at `ply`.
    /// Later layers take about `hash_mb` MiB together, and are cut where they would not fit.
    pub fn count(
        root: &Position,
        depth: u32,
        ply: u32,
        part: &[u8],
        hash_mb: usize,
        progress: &Progress,
    ) -> Result<u128, PerftError> {
        if ply > depth || depth > Perft::MAX_DEPTH {
            return Err(SetupError(format!("no count of depth {depth} is split at {ply}")).into());
        }
        let layers = (depth - ply).saturating_sub(LEAF_PLIES).max(1) as usize;
        let count = watched(progress, || {
            with_colors!(root, |N| {
                let room = (hash_mb.saturating_mul(1 << 20) / layers / size_of::<Row<N>>()).max(1);
                let walker = walker(Kernel::active(), None, progress);
                let mut counter =
                    Counter { tree: Tree::<N>::new(root), depth, room, walker, progress };
                counter.count(&rows_of(part)?, ply)
            })
        })?
        .map_err(|_| out_of_memory("the count of a part", "hash_mb, or fewer threads"))?;
        // Sums and products saturate.
        if count == u128::MAX {
            return Err(SetupError("the count of one part does not fit 128 bits".into()).into());
        }
        Ok(count)
    }
}

fn out_of_memory(what: &str, setting: &str) -> SetupError {
    SetupError(format!("there is not enough memory for {what}; give a smaller {setting}"))
}

/// The result of `work`, which means nothing if it was stopped.
fn watched<T>(progress: &Progress, work: impl FnOnce() -> T) -> Result<T, PerftError> {
    let result = interruptible(&|| progress.is_stopped(), work);
    if progress.is_stopped() { Err(PerftError::Stopped) } else { Ok(result) }
}

/// The sorted children of as many `parents` as fit into `room` rows. It takes those parents away.
fn next_layer<const N: usize>(
    tree: &Tree<N>,
    parents: &mut &[Row<N>],
    ply: u32,
    room: usize,
    progress: &Progress,
) -> Allocated<Vec<Row<N>>> {
    let (mut layer, mut merged) = (Vec::new(), FxHashMap::<u128, Row<N>>::default());
    while let Some((key, paths)) = parents.split_off_first() {
        merged.try_reserve(MAX_MOVES_ANY_CAMP)?;
        tree.for_each_move(key, ply, |parent, chosen, army| {
            let row = || (tree.key(&parent.play_unchecked(chosen), ply + 1), 0);
            let (_, sum) = merged.entry(army).or_insert_with(row);
            *sum = sum.saturating_add(*paths);
        });
        if layer.len() + merged.len() >= room || progress.is_stopped() {
            break;
        }
        if !shares_children(key, parents) {
            let size = merged.len();
            layer.try_reserve(size)?;
            layer.extend(merged.drain().map(|(_, row)| row));
            forget(&mut merged, size);
        }
    }
    layer.try_reserve_exact(merged.len())?;
    layer.extend(merged.into_values());
    sort(&mut layer, progress);
    // The children of a symmetric position can be each other's mirror images.
    layer.dedup_by(|(key, paths), (kept, sum)| {
        if key == kept {
            *sum = sum.saturating_add(*paths);
        }
        key == kept
    });
    Ok(layer)
}

/// Empties a map whose last use needed `size` entries. One that is much larger is slow to empty.
fn forget<V>(map: &mut FxHashMap<u128, V>, size: usize) {
    if map.capacity() > 8 * (size + MAX_MOVES_ANY_CAMP) {
        *map = FxHashMap::default();
    } else {
        map.clear();
    }
}

/// Whether the first of `rest` differs from `key` in the army to move alone. Among such parents,
/// that army after the move is enough to tell a child by.
fn shares_children<const N: usize>(key: &Key<N>, rest: &[Row<N>]) -> bool {
    rest.first().is_some_and(|(next, _)| next[..N - 1] == key[..N - 1])
}

/// The count of one part.
struct Counter<'a, const N: usize> {
    tree: Tree<N>,
    depth: u32,
    /// The most rows of a layer.
    room: usize,
    walker: Box<dyn Walker + 'a>,
    progress: &'a Progress,
}

impl<const N: usize> Counter<'_, N> {
    fn count(&mut self, mut layer: &[Row<N>], ply: u32) -> Allocated<u128> {
        if self.depth - ply <= LEAF_PLIES + 1 {
            return self.count_leaves(layer, ply);
        }
        let mut total = 0u128;
        while !layer.is_empty() && !self.progress.is_stopped() {
            let next = next_layer(&self.tree, &mut layer, ply, self.room, self.progress)?;
            total = total.saturating_add(self.count(&next, ply + 1)?);
        }
        Ok(total)
    }

    /// The last merged layer is the largest by far, and is never stored: a child is counted when
    /// it is first met, and remembered only while its other parents come by.
    fn count_leaves(&mut self, mut layer: &[Row<N>], ply: u32) -> Allocated<u128> {
        /// Enough children to fill many blocks of lanes.
        const ENOUGH: usize = 1024;
        let Some(left) = (self.depth - ply).checked_sub(1) else {
            return Ok(layer.iter().fold(0, |total, (_, paths)| total.saturating_add(*paths)));
        };
        let (mut total, mut known) = (0u128, FxHashMap::<u128, usize>::default());
        // The paths to each child whose count has begun.
        let (mut children, mut moves) = (Vec::<u128>::new(), Vec::new());
        while let Some((key, paths)) = layer.split_off_first()
            && !self.progress.is_stopped()
        {
            known.try_reserve(MAX_MOVES_ANY_CAMP)?;
            children.try_reserve(MAX_MOVES_ANY_CAMP)?;
            let mut position = None;
            self.tree.for_each_move(key, ply, |parent, chosen, army| {
                let index = *known.entry(army).or_insert_with(|| {
                    position.get_or_insert(*parent);
                    moves.push(chosen);
                    children.push(0);
                    children.len() - 1
                });
                children[index] = children[index].saturating_add(*paths);
            });
            if let Some(parent) = position {
                self.walker.add(&parent, &moves, left);
                moves.clear();
            }
            if known.len() >= self.room || !shares_children(key, layer) {
                let size = known.len();
                forget(&mut known, size);
            }
            if known.is_empty() && children.len() >= ENOUGH || layer.is_empty() {
                for (paths, count) in children.drain(..).zip(self.walker.finish()) {
                    total = total.saturating_add(paths.saturating_mul(count.into()));
                }
            }
        }
        Ok(total)
    }
}
