//! The sliced kernel held against the flood, for the tests, the fuzzer and a long benchmark.

use sternhalma_core::{
    Color, Kernel, MAX_LANES, Move, Perft, Position, Ranking, Sampled, Sampler, SlicedGames,
    Stream, Streams, Ties, dispatch, sliced_games,
};

const PASS: u8 = 255;
const NO_MOVE: u8 = 254;

/// What the positions that were compared held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub positions: u64,
    pub passes: u64,
    /// Moves that gave a colour its place.
    pub endings: u64,
    /// Positions with at least half of their board taken.
    pub crowded: u64,
}

impl std::ops::Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally {
            positions: self.positions + other.positions,
            passes: self.passes + other.passes,
            endings: self.endings + other.endings,
            crowded: self.crowded + other.crowded,
        }
    }
}

/// The next of a row of random numbers.
pub fn next(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
    *state >> 32
}

/// Panics unless every kernel's perft is that of floods, one position at a time.
pub fn compare_perft(root: &Position, depth: u32) {
    fn flooded(position: &Position, depth: u32) -> u64 {
        match depth {
            1 => position.moves().count() as u64,
            _ => position
                .moves()
                .iter()
                .map(|next| flooded(&position.play_unchecked(next), depth - 1))
                .sum(),
        }
    }
    let count = |first| (first, flooded(&root.play_unchecked(first), depth - 1));
    let expected = Vec::from_iter(root.moves().sorted().into_iter().map(count));
    for kernel in Kernel::available() {
        let found = Perft { kernel, ..Perft::new(depth) }.divide(root);
        assert_eq!(found.as_ref(), Ok(&expected), "{kernel:?} in {root}");
    }
}

/// The game of a lane, as the flood sees it.
#[derive(Clone)]
struct Twin(Position, Stream);

impl Sampled for Twin {
    fn position(&self) -> &Position {
        &self.0
    }

    fn stream(&mut self) -> &mut Stream {
        &mut self.1
    }
}

/// Plays `rounds` in up to `lanes` games from `start`, first in step and then at random. Panics
/// unless the flood has the same number of candidates, the same move and the same ending in each.
pub fn compare_games(
    kernel: Kernel,
    start: &Position,
    lanes: usize,
    rounds: usize,
    mut seed: u64,
) -> Tally {
    let mut tally = Tally::default();
    let Some(mut block) =
        sliced_games(kernel, start, u32::MAX).filter(|_| start.winner().is_none())
    else {
        return tally;
    };
    let mut twins = vec![None; lanes.min(block.lanes())];
    let (mut streams, mut sampler) = (Box::<Streams>::default(), Box::<Sampler>::default());
    let board = start.rules().board();
    let rankings = Color::ALL.map(|color| Ranking::new(board.target_tip(color)));
    let (mut turn, mut moves, mut ended) = (start.turn(), [[0; 2]; MAX_LANES], Vec::new());
    for round in 0..rounds {
        let is_in_step = round < rounds - rounds / 3;
        if turn == start.turn() || !is_in_step {
            let idle = Vec::from_iter((0..twins.len()).filter(|&lane| twins[lane].is_none()));
            block.start(&idle);
            for lane in idle {
                streams.set(lane, Stream([(); 4].map(|()| next(&mut seed) as u32 | 1)));
                twins[lane] = Some(Twin(*start, streams.get(lane)));
            }
        }
        let expected = if is_in_step {
            choose(&mut *block, &twins, (turn, &rankings[turn as usize]), &mut seed)
        } else {
            block.attempt(&mut streams);
            Vec::new()
        };
        turn = start.after(turn);
        block.write_moves(PASS, NO_MOVE, &mut moves);
        block.play(&mut ended);
        for (lane, slot) in twins.iter_mut().enumerate() {
            let Some(twin) = slot.as_mut().filter(|_| is_in_step || moves[lane][0] != NO_MOVE)
            else {
                continue;
            };
            let mut chosen = [expected.get(lane).copied().unwrap_or(Move::Pass)];
            if !is_in_step {
                dispatch!(kernel, |simd| sampler.draw(
                    simd,
                    std::slice::from_mut(twin),
                    &mut chosen
                ));
            }
            let (before, [chosen]) = (twin.0, chosen);
            let holes = match chosen {
                Move::Piece(from, to) => [from.number() as u8, to.number() as u8],
                Move::Pass => [PASS; 2],
            };
            assert_eq!(moves[lane], holes, "{kernel:?} in {before}");
            assert!(is_in_step || before.is_legal(chosen), "{chosen:?} in {before}");
            twin.0.advance(chosen);
            assert!(twin.0.places().eq(block.places(lane).into_iter().flatten()), "after {before}");
            assert_eq!(ended.contains(&lane), twin.0.winner().is_some(), "after {before}");
            tally.positions += 1;
            tally.passes += u64::from(chosen == Move::Pass && before.moves().is_forced_pass());
            tally.endings += u64::from(twin.0.places().count() > before.places().count());
            tally.crowded +=
                u64::from(2 * before.occupied().len() + 1 >= before.rules().holes().len());
            if round + 1 == rounds || twin.0.winner().is_some() {
                assert_eq!(block.position(lane), twin.0);
                block.stop(lane);
                *slot = None;
            }
        }
    }
    tally
}

/// Has the block choose, greedily in most lanes, and returns the moves that it must have chosen.
fn choose(
    block: &mut dyn SlicedGames,
    twins: &[Option<Twin>],
    (turn, ranking): (Color, &Ranking),
    seed: &mut u64,
) -> Vec<Move> {
    let is_random = [(); MAX_LANES].map(|()| u8::from(next(seed).is_multiple_of(4)));
    let (mut expected, mut stalled) = (vec![Move::Pass; twins.len()], Vec::new());
    let (mut ties, mut stuck) = (Ties::default(), Vec::new());
    let draw = &mut |counts: &mut [u16]| {
        for (lane, twin) in twins.iter().enumerate() {
            let Some(Twin(position, _)) = twin else { continue };
            let (moves, count) = (position.moves(), usize::from(counts[lane]));
            let (index, mut flooded) = ((next(seed) as usize * count) >> 32, 0);
            moves.best_moves(ranking, &mut ties);
            if is_random[lane] == 1 {
                expected[lane] = moves.nth(|count| {
                    flooded = count;
                    index.min(count.saturating_sub(1))
                });
            } else if ties.count() > 0 {
                flooded = ties.count();
                expected[lane] = ties.nth(index.min(flooded - 1));
            } else if !position.is_finished(turn) {
                stuck.push(lane);
                expected[lane] = moves.sample(|| next(seed) << 32 | next(seed));
            }
            assert_eq!(count, flooded, "the candidates in {position}");
            counts[lane] = index as u16;
        }
    };
    block.choose(turn, &is_random, draw, &mut stalled);
    stalled.sort_unstable();
    assert_eq!(stalled, stuck);
    block.unstall(turn, &stalled, &mut |lane, seen| {
        let position = twins[lane].as_ref().expect("a stalled lane is in use").0;
        assert_eq!(seen.occupied(), position.occupied());
        assert_eq!(seen.moves().sorted(), position.moves().sorted(), "the moves in {position}");
        expected[lane]
    });
    expected
}
