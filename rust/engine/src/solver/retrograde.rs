//! Retrograde analysis: results spread back from the ends of the game, one ply at a time.
//!
//! A row of the table is a waiting army, and a column a moving one. The positions that lead to
//! one in column `c` all lie in row `c`. So a thread that takes some columns writes only to rows
//! of its own, which stay in its cache.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};
use std::thread;

use sternhalma_core::{Color, Kernel, Move, Position, Progress, Rules, SetupError, Simd, dispatch};

use super::index::Armies;
use super::{Verdict, positions};
use crate::reserve;

/// Until a position is decided, its byte counts the moves that are not yet known to lose. After
/// that it is its verdict's byte plus this.
const MAX_COUNT: u8 = 79;
const MAX_PLIES: u8 = (u8::MAX - MAX_COUNT) / 2 - 1;
/// The columns that a thread takes at a time: a cache line of each row.
const TILE: usize = 64;

struct Analysis<'a> {
    rules: Rules,
    /// Rules under which every move can be taken back, and which allow all the moves of `rules`.
    reversible: Rules,
    /// Whether `rules` forbid some of those moves.
    is_restricted: bool,
    armies: &'a Armies,
    table: &'a [AtomicU8],
    progress: &'a Progress,
    has_overflowed: AtomicBool,
}

pub fn solve(
    rules: Rules,
    armies: &Armies,
    threads: usize,
    progress: &Progress,
) -> Result<Vec<u8>, SetupError> {
    let mut table = Vec::new();
    reserve(&mut table, armies.len().pow(2), &format!("the solution of {rules}"))?;
    for _ in (0..armies.len()).take_while(|_| !progress.is_stopped()) {
        table.resize_with(table.len() + armies.len(), AtomicU8::default);
    }
    let long_jumps = if rules.has(Rules::LONG_JUMPS) { Rules::LONG_JUMPS } else { Rules::STANDARD };
    let restrictions = [Rules::FINISH_CHAINS, Rules::NO_FOREIGN_STOPS, Rules::TARGET_LOCK];
    let analysis = Analysis {
        rules,
        reversible: rules.without_house_rules() | long_jumps,
        is_restricted: restrictions.into_iter().any(|rule| rules.has(rule)),
        armies,
        table: &table,
        progress,
        has_overflowed: AtomicBool::new(false),
    };
    // Each position is visited once at the start, and once more if it is decided.
    progress.plan(2 * positions(rules) as u64);
    analysis.in_parallel(threads, armies.len(), |row| {
        dispatch!(Kernel::active(), |simd| analysis.start_row(simd, row))
    });
    for plies in 1.. {
        let found = analysis.in_parallel(threads, armies.len().div_ceil(TILE), |tile| {
            dispatch!(Kernel::active(), |simd| analysis.spread_tile(simd, tile, plies))
        });
        if analysis.has_overflowed.load(Relaxed) || found > 0 && plies == MAX_PLIES {
            return Err(SetupError(format!(
                "{rules} cannot be solved: a table holds wins of under {MAX_PLIES} plies, in \
                 positions of up to {MAX_COUNT} moves"
            )));
        } else if found == 0 {
            break;
        }
    }
    let (done, planned) = progress.parts();
    progress.complete(planned - done);
    Ok(table.into_iter().map(|cell| cell.into_inner().saturating_sub(MAX_COUNT)).collect())
}

#[inline(always)]
fn decided(plies: u8, mover_wins: bool) -> u8 {
    // The last ply that fits is refused afterwards, so what follows it does not matter.
    Verdict { plies, mover_wins }.byte().saturating_add(MAX_COUNT)
}

impl Analysis<'_> {
    /// Runs the jobs, each of which returns the positions that it visited, and sums those.
    fn in_parallel(
        &self,
        threads: usize,
        jobs: usize,
        job: impl Fn(usize) -> usize + Sync,
    ) -> usize {
        let (next, total) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            while let index = next.fetch_add(1, Relaxed)
                && index < jobs
                && !self.progress.is_stopped()
            {
                let visited = job(index);
                total.fetch_add(visited, Relaxed);
                self.progress.complete(visited as u64);
            }
        };
        // Threads that live only for this call leave nothing behind to break after a fork.
        thread::scope(|scope| {
            for _ in 1..threads.min(jobs) {
                if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                    break;
                }
            }
            work();
        });
        total.into_inner()
    }

    #[inline(always)]
    fn row(&self, waiter: usize) -> &[AtomicU8] {
        &self.table[waiter * self.armies.len()..][..self.armies.len()]
    }

    /// Decides the positions that are over or end with the next move, and counts the others' moves.
    #[inline(always)]
    fn start_row<S: Simd>(&self, simd: S, waiter: usize) -> usize {
        let mut visited = 0;
        for (mover, cell) in self.row(waiter).iter().enumerate() {
            if let Some(position) = self.armies.position(mover, waiter, self.rules) {
                cell.store(self.first_byte(simd, &position), Relaxed);
                visited += 1;
            }
        }
        visited
    }

    #[inline(always)]
    fn first_byte<S: Simd>(&self, simd: S, position: &Position) -> u8 {
        if let Some(winner) = position.winner() {
            return decided(0, winner == Color::Red);
        }
        let moves = position.moves_with(simd);
        let (mut open, mut can_win) = (moves.count(), false);
        if position.may_place_next_ply() {
            moves.for_each(|chosen| {
                let winner = position.play_unchecked(chosen).winner();
                open -= usize::from(winner.is_some());
                can_win |= winner == Some(Color::Red);
            });
        }
        if open > usize::from(MAX_COUNT) {
            self.has_overflowed.store(true, Relaxed);
        }
        if can_win || open == 0 { decided(1, can_win) } else { open as u8 }
    }

    /// Passes the results that take `plies` on to the positions one move earlier.
    #[inline(always)]
    fn spread_tile<S: Simd>(&self, simd: S, tile: usize, plies: u8) -> usize {
        let columns = tile * TILE..self.armies.len().min((tile + 1) * TILE);
        let (lost, mut visited) = (decided(plies, false), 0);
        for waiter in (0..self.armies.len()).take_while(|_| !self.progress.is_stopped()) {
            for (mover, cell) in columns.clone().zip(&self.row(waiter)[columns.clone()]) {
                let mover_wins = cell.load(Relaxed).wrapping_sub(lost);
                if mover_wins <= 1 {
                    self.spread(
                        simd,
                        mover,
                        waiter,
                        Verdict { plies, mover_wins: mover_wins == 1 },
                    );
                    visited += 1;
                }
            }
        }
        visited
    }

    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, mover: usize, waiter: usize, verdict: Verdict) {
        let Some(turned) = self.armies.position(waiter, mover, self.reversible) else { return };
        let (row, unmoves) = (self.row(mover), turned.moves_with(simd));
        let take_back = |unmove: Move| {
            let earlier = self.armies.after(waiter, unmove);
            let open = row[earlier].load(Relaxed);
            if open > MAX_COUNT || self.is_restricted && !self.was_legal(earlier, mover, unmove) {
                return;
            }
            let is_decided = !verdict.mover_wins || open == 1;
            let byte =
                if is_decided { decided(verdict.plies + 1, !verdict.mover_wins) } else { open - 1 };
            row[earlier].store(byte, Relaxed);
        };
        unmoves.for_each(take_back);
        // A restriction can force a pass where the reversible rules have moves.
        if self.is_restricted && !unmoves.is_forced_pass() {
            take_back(Move::Pass);
        }
    }

    fn was_legal(&self, mover: usize, waiter: usize, unmove: Move) -> bool {
        let played = match unmove {
            Move::Piece(destination, origin) => Move::Piece(origin, destination),
            Move::Pass => Move::Pass,
        };
        self.armies
            .position(mover, waiter, self.rules)
            .is_some_and(|earlier| earlier.is_legal(played))
    }
}
