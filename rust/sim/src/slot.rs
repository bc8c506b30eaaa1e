//! One game of a batch.

use sternhalma_core::{AtLimit, Color, Game, Move, MoveSet, Position, Simd};

use crate::encoding;

/// A game with its legal moves, which masks, sampling and checking all share.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Always normalized.
    pub position: Position,
    /// These mean nothing once the game is over.
    pub moves: MoveSet,
    pub plies: u32,
    /// Whether the game is won or at its limit.
    pub is_over: bool,
    /// Whether its end has been reported, with any reward.
    pub is_reported: bool,
}

impl Slot {
    pub fn new(position: &Position) -> Slot {
        let position = position.normalized();
        Slot::with_moves(position, position.moves())
    }

    /// A new game at a position that is normalized.
    #[inline(always)]
    pub fn with_moves(position: Position, moves: MoveSet) -> Slot {
        let is_over = Game::new(position, None).is_over();
        Slot { position, moves, plies: 0, is_over, is_reported: false }
    }

    /// The same game in a batch with this ply limit.
    pub fn under_limit(&self, max_plies: u32) -> Slot {
        let is_over = is_over(&self.position, self.plies, max_plies);
        let moves = if self.is_over && !is_over { self.position.moves() } else { self.moves };
        Slot { moves, is_over, is_reported: self.is_reported && is_over, ..*self }
    }

    /// The number of legal actions. A game that is over has the pass.
    #[inline(always)]
    pub fn move_count(&self) -> usize {
        if self.is_over { 1 } else { self.moves.count() }
    }

    /// The slot as a game, which knows its result. It is `at_limit` that ends one that is not won.
    pub fn game(&self, at_limit: AtLimit) -> Game {
        let plies = self.plies as usize;
        let game = Game::resume(self.position, plies, self.is_over.then_some(plies));
        // Only a game that goes on has no limit to be scored at.
        game.with_at_limit(at_limit).unwrap_or(game)
    }

    /// The colour that has won, on the board or by score.
    #[inline(always)]
    pub fn winner(&self, at_limit: AtLimit) -> Option<Color> {
        if self.is_over { self.game(at_limit).outcome()?.winner() } else { None }
    }

    /// The move of `action` if it is legal. A game that is over takes any action as a pass.
    #[inline(always)]
    pub fn legal_move(&self, action: i64) -> Option<Move> {
        if self.is_over {
            return Some(Move::Pass);
        }
        encoding::decode(&self.position, action).filter(|&chosen| match chosen {
            Move::Piece(_, destination) => {
                self.moves.can_reach(encoding::split(action as usize).0, destination)
            }
            Move::Pass => self.moves.is_forced_pass(),
        })
    }

    #[inline(always)]
    pub fn play<S: Simd>(&mut self, simd: S, chosen: Move, max_plies: u32) {
        self.position.advance_normalized(simd, chosen);
        self.plies += 1;
        self.is_over = is_over(&self.position, self.plies, max_plies);
    }
}

/// Whether a game that has reached `position` in so many `plies` has ended.
#[inline(always)]
pub(crate) fn is_over(position: &Position, plies: u32, max_plies: u32) -> bool {
    Game::resume(*position, plies as usize, Some(max_plies as usize)).is_over()
}
