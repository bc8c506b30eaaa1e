//! The draws of [`offer`](super::offer) by floods, for games that are too few to fill the lanes.

use super::flood::{Edges, Flood, Pool};
use super::offer::{ATTEMPTS, Candidate, Offer, Stream};
use super::queue::Queue;
use super::select::{locate, nth_hole};
use super::sliced::can_slice;
use crate::kernel::Words;
use crate::{Hole, HoleSet, Move, Position, SAMPLED_TOGETHER, Simd};

/// A lane is one class of one game.
const LANES: usize = 4 * SAMPLED_TOGETHER;

/// A game in which a move is drawn.
pub trait Sampled {
    /// Its position, which is not won.
    fn position(&self) -> &Position;
    /// Its random bits.
    fn stream(&mut self) -> &mut Stream;
}

/// Draws the random moves of playouts. It holds only working memory.
// In this order, the pools pass their alignment on to the arrays.
#[repr(C)]
pub struct Sampler {
    shared: Pool<LANES>,
    /// The floods of the candidates that were drawn.
    checks: Pool<SAMPLED_TOGETHER>,
    taken: [u64; LANES],
    /// The mover's pieces, and then those of them that can jump.
    jumpers: [u64; LANES],
    /// The number of candidate jumps.
    pairs: [u32; LANES],
    games: [Drawing; SAMPLED_TOGETHER],
}

#[derive(Clone, Copy, Default)]
struct Drawing {
    /// The mover's pieces, and how many each class has.
    pieces: [u64; 4],
    counts: [u32; 4],
    /// The candidate steps, and all candidates.
    steps: u32,
    size: u32,
    /// The last index among the jumps, and then among the landings of its piece.
    index: u32,
}

impl Default for Sampler {
    fn default() -> Sampler {
        let ((shared, checks), games) = (Default::default(), [Drawing::default(); _]);
        Sampler { shared, checks, taken: [0; _], jumpers: [0; _], pairs: [0; _], games }
    }
}

impl Sampler {
    /// Draws a move uniformly in each game, or the pass if there is no other. The move depends on
    /// nothing but the game's position and stream, and is the one that its lane would play. All the
    /// games have the same rules.
    ///
    /// # Panics
    /// Unless `chosen` is as long as `games`, and at most [`SAMPLED_TOGETHER`].
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, games: &mut [impl Sampled], chosen: &mut [Move]) {
        assert!(games.len() == chosen.len() && games.len() <= SAMPLED_TOGETHER);
        if games.first().is_some_and(|game| !can_slice(game.position().rules())) {
            // No lane has to agree with these draws, so they are made the quickest way.
            for (game, chosen) in games.iter_mut().zip(chosen) {
                let (moves, stream) = (game.position().moves_with(simd), game.stream());
                *chosen =
                    moves.sample(|| u64::from(stream.bits()) << 32 | u64::from(stream.bits()));
            }
            return;
        }
        let (mut waiting, mut left) = (Queue::EMPTY, Queue::EMPTY);
        self.flood(simd, games);
        for (index, game) in games.iter_mut().enumerate() {
            if game.position().is_plain() {
                waiting.push_if(true, index);
            } else if let Some(found) = self.draw_under_rules(index, game) {
                chosen[index] = found;
            } else {
                left.push_if(true, index);
            }
        }
        for _ in 0..ATTEMPTS {
            if waiting.len() == 0 {
                break;
            }
            waiting = self.attempt(simd, &waiting, games, chosen);
        }
        for index in left.iter().chain(waiting.iter()) {
            let moves = games[index].position().moves();
            chosen[index] = games[index].stream().draw_from(&moves);
        }
    }

    /// Makes the offers of the standard rules.
    #[inline(always)]
    fn flood<S: Simd>(&mut self, simd: S, games: &[impl Sampled]) {
        let boards = self.taken.as_chunks_mut().0.iter_mut().zip(self.jumpers.as_chunks_mut().0);
        for (((taken, pieces), game), drawing) in boards.zip(games).zip(&mut self.games) {
            let position = game.position();
            (*taken, *pieces) = (position.taken().0, position.piece_set(position.turn()).0);
            (drawing.pieces, drawing.counts) = (*pieces, pieces.map(u64::count_ones));
        }
        let lanes = (4 * games.len()).min(LANES);
        for register in 0..lanes.div_ceil(8) {
            let edges = Edges::by_class(simd.load_wide(self.taken.as_chunks().0[register]));
            let jumpers =
                simd.load_wide(self.jumpers.as_chunks().0[register]) & edges.hop(edges.free);
            self.jumpers.as_chunks_mut().0[register] = jumpers.to_array();
            self.shared.put(8 * register, Flood::new(edges, jumpers).grown().to_arrays());
        }
        self.shared.run(simd, lanes);
        for lane in 0..lanes {
            self.pairs[lane] =
                self.jumpers[lane].count_ones() * self.shared.reached(lane).count_ones();
        }
        for (drawing, pairs) in self.games.iter_mut().zip(self.pairs[..lanes].as_chunks::<4>().0) {
            drawing.steps = 6 * drawing.counts.iter().sum::<u32>();
            drawing.size = drawing.steps + pairs.iter().sum::<u32>();
        }
    }

    /// Draws a candidate in each of the `waiting` games, and returns those where it is not legal.
    ///
    /// What a candidate needs next is a toss-up, and a mispredicted branch costs more than the
    /// draw. So the games are sorted into queues, and each queue is a loop without such branches.
    #[inline(always)]
    fn attempt<S: Simd>(
        &mut self,
        simd: S,
        waiting: &Queue,
        games: &mut [impl Sampled],
        chosen: &mut [Move],
    ) -> Queue {
        let (mut jumping, mut refused) = (Queue::EMPTY, Queue::EMPTY);
        for game in waiting.iter() {
            let drawing = &mut self.games[game];
            let Some(index) = games[game].stream().index_under(drawing.size) else {
                refused.push_if(true, game);
                continue;
            };
            let origin = drawing.piece(index.min(drawing.steps - 1) / 6);
            let neighbor = origin.neighbors_or_self()[index as usize % 6];
            let is_free = self.taken[4 * game + neighbor.class()] & neighbor.bit() == 0;
            (chosen[game], drawing.index) =
                (Move::Piece(origin, neighbor), index.wrapping_sub(drawing.steps));
            jumping.push_if(index >= drawing.steps, game);
            refused.push_if((index < drawing.steps) & !is_free, game);
        }
        for (turn, game) in jumping.iter().enumerate() {
            let (class, index) = locate(&self.pairs[4 * game..][..4], self.games[game].index);
            let (lane, landings) =
                (4 * game + class, self.shared.reached(4 * game + class).count_ones());
            let origin = nth_hole(class, self.jumpers[lane], index / landings);
            (chosen[game], self.games[game].index) =
                (Move::Piece(origin, origin), index % landings);
            self.checks
                .put(turn, Flood::new(self.shared.edges(lane), origin.bit()).map(|&word| [word]));
        }
        self.checks.run(simd, jumping.len());
        for (turn, game) in jumping.iter().enumerate() {
            let (index, landings) = (self.games[game].index, self.checks.reached(turn));
            let last = landings.count_ones() - 1;
            if let Move::Piece(origin, destination) = &mut chosen[game] {
                *destination = nth_hole(origin.class(), landings, last.min(index));
            }
            refused.push_if(index > last, game);
        }
        refused
    }

    /// The same attempts where the mover has finished or has house rules, if one of them succeeds.
    #[inline(never)]
    fn draw_under_rules(&self, index: usize, game: &mut impl Sampled) -> Option<Move> {
        let position = game.position();
        if position.is_finished(position.turn()) {
            game.stream().bits();
            return Some(Move::Pass);
        }
        let moves = position.moves();
        let (pieces, jumpers) = (0..moves.origins().len(), self.jumpers.as_chunks::<4>().0[index]);
        let landings: HoleSet = pieces.clone().flat_map(|piece| moves.jumps(piece)).collect();
        let [jumper_counts, landings] =
            [jumpers, landings.0].map(|words| words.map(|word| word.count_ones() as u8));
        let offer = Offer { pieces: pieces.len() as u8, jumpers: jumper_counts, landings };
        (0..ATTEMPTS).find_map(|_| {
            let drawn = game.stream().index_under(offer.size() as u32)?;
            let (Candidate { kind, piece, option }, position) =
                (offer.candidate(drawn as i16), game.position());
            if kind == Candidate::STEP {
                let origin = self.games[index].piece(piece.into());
                let destination = origin.neighbor(option.into())?;
                return moves
                    .can_step(position.piece_on(origin)?, destination)
                    .then_some(Move::Piece(origin, destination));
            }
            let origin = nth_hole(kind.into(), jumpers[usize::from(kind)], piece.into());
            Some(Move::Piece(origin, moves.jumps(position.piece_on(origin)?).nth(option.into())?))
        })
    }
}

impl Drawing {
    /// The mover's piece at `index`, in the order of a [`HoleSet`].
    #[inline(always)]
    fn piece(&self, index: u32) -> Hole {
        let (class, index) = locate(&self.counts, index);
        nth_hole(class, self.pieces[class], index)
    }
}
