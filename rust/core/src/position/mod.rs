//! Positions: who stands where, who moves, and who has won.

mod chains;
mod distance;
pub(crate) mod finished_chains;
pub(crate) mod jumps;
mod piece_list;
mod places;
mod referee;
mod setup;
mod teams;

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Color, Hole, HoleSet, Move, Rules, Simd};
pub use chains::JumpChains;
pub use piece_list::{MAX_PIECES, MAX_PIECES_ANY_CAMP};
pub(crate) use piece_list::{PieceList, WIDTH, with_lanes};

/// A valid position: one to six colours with up to a camp of pieces each, a turn, and the rules.
///
/// ```
/// use sternhalma_core::{Color, Position, Rules};
///
/// let start = Position::start(3, Rules::TARGET_LOCK)?;
/// let next = start.play(&"c2-e8".parse()?)?;
/// assert_eq!(next.turn(), Color::Green);
/// assert_eq!(next.color_at("e8".parse()?), Some(Color::Red));
///
/// let fen = next.to_string();
/// assert_eq!(fen.parse::<Position>()?, next);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Position {
    /// The pieces, and the holes of the full star that are off the board. A line that leaves a
    /// board never comes back, so no jump over those can land, and a flood needs no other mask.
    taken: HoleSet,
    piece_lists: [PieceList; 6],
    sizes: [u8; 6],
    /// How many pieces of each colour stand outside its target.
    outstanding: [u8; 6],
    successors: [Color; 6],
    places: [Option<Color>; 6],
    turn: Color,
    rules: Rules,
    winner: Option<Color>,
    /// A bit for each colour on the board.
    seated: u8,
    /// A bit for each colour whose moves are not simply those of the flood.
    irregular: u8,
}

impl Position {
    /// The same position with each colour's pieces listed by hole number in its own view.
    ///
    /// Play leaves the lists, and so the order of generated moves, dependent on the history.
    /// Whatever has to depend on the position alone starts from here.
    #[must_use]
    pub fn normalized(mut self) -> Position {
        for color in self.colors() {
            let size = self.pieces(color).len();
            let pieces = &mut self.piece_lists[color as usize][..size];
            pieces.sort_unstable_by_key(|hole| hole.number_seen_by(color));
        }
        self
    }

    /// The colour to move.
    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// The rules in force.
    #[inline(always)]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The colour that has won, with its [team](Position::team). Under [`Rules::PLAY_ON`] there is
    /// none until all are placed.
    #[inline(always)]
    pub fn winner(&self) -> Option<Color> {
        self.winner
    }

    /// Whether the game goes on for the mover, and no house rule changes its moves.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.is_plain_for(self.turn)
    }

    #[inline(always)]
    pub(crate) fn is_plain_for(&self, color: Color) -> bool {
        self.irregular & color.bit() == 0
    }

    /// The colours on the board, clockwise from the top.
    pub fn colors(&self) -> impl Iterator<Item = Color> + Clone + use<> {
        let sizes = self.sizes;
        Color::ALL.into_iter().filter(move |&color| sizes[color as usize] > 0)
    }

    /// The colour that moves after `color`, which is on the board.
    #[inline(always)]
    pub fn after(&self, color: Color) -> Color {
        self.successors[color as usize]
    }

    /// The colours on the board, in the order in which they will move.
    pub(crate) fn movers(&self) -> impl Iterator<Item = Color> + Clone {
        let next = |&color: &Color| Some(self.after(color)).filter(|&next| next != self.turn);
        std::iter::successors(Some(self.turn), next)
    }

    /// The holes that hold a piece.
    #[inline(always)]
    pub fn occupied(&self) -> HoleSet {
        self.taken & self.rules.holes()
    }

    /// The holes of the full star that nothing can land on: the pieces, and all off the board.
    #[inline(always)]
    pub(crate) fn taken(&self) -> HoleSet {
        self.taken
    }

    /// Where the pieces of `color` stand. A piece keeps its index in the list as it moves.
    #[inline(always)]
    pub fn pieces(&self, color: Color) -> &[Hole] {
        &self.piece_list(color)[..usize::from(self.sizes[color as usize]).min(MAX_PIECES_ANY_CAMP)]
    }

    /// The pieces of `color` as a set.
    #[inline(always)]
    pub fn piece_set(&self, color: Color) -> HoleSet {
        let pieces = self.piece_list(color);
        with_lanes!(self.pieces(color).len(), |LANES| pieces[..LANES].iter().copied().collect())
    }

    /// How many pieces of `color` stand outside its target.
    #[inline(always)]
    pub fn outstanding(&self, color: Color) -> usize {
        usize::from(self.outstanding[color as usize])
    }

    /// The index in [`Position::pieces`] of the mover's piece on `hole`.
    #[inline(always)]
    pub fn piece_on(&self, hole: Hole) -> Option<usize> {
        self.piece_list(self.turn).place_of(hole)
    }

    /// The colour of the piece on `hole`.
    pub fn color_at(&self, hole: Hole) -> Option<Color> {
        self.colors().find(|&color| self.pieces(color).contains(&hole))
    }

    #[inline(always)]
    pub(crate) fn piece_list(&self, color: Color) -> &PieceList {
        &self.piece_lists[color as usize]
    }

    /// The position after a move that the caller knows to be legal.
    ///
    /// Any other move gives a meaningless position. [`Position::play`] checks.
    #[inline(always)]
    #[must_use]
    pub fn play_unchecked(&self, chosen: Move) -> Position {
        let mut next = *self;
        next.advance(chosen);
        next
    }

    /// [`Position::play_unchecked`] in place.
    #[inline(always)]
    pub fn advance(&mut self, chosen: Move) {
        if let Move::Piece(origin, destination) = chosen {
            self.piece_lists[self.turn as usize].shift(origin, destination);
        }
        self.end_turn(chosen);
    }

    /// [`Position::advance`] that keeps the position [normalized](Position::normalized).
    #[doc(hidden)]
    #[inline(always)]
    pub fn advance_normalized<S: Simd>(&mut self, simd: S, chosen: Move) {
        if let Move::Piece(origin, destination) = chosen {
            self.piece_lists[self.turn as usize].shift_in_order(
                simd,
                origin,
                destination,
                self.turn,
            );
        }
        self.end_turn(chosen);
    }

    /// Applies a move to everything except the mover's list of pieces.
    #[inline(always)]
    fn end_turn(&mut self, chosen: Move) {
        let mover = self.turn;
        self.turn = self.after(mover);
        let Move::Piece(origin, destination) = chosen else { return };
        self.taken = self.taken ^ HoleSet::only(origin) ^ HoleSet::only(destination);
        let layout = self.rules.layout();
        let in_target = |hole: Hole| layout.target_colors(hole) >> mover as u8 & 1;
        let outstanding = &mut self.outstanding[mover as usize];
        *outstanding = *outstanding + in_target(origin) - in_target(destination);
        if *outstanding == 0 || self.rules.has(Rules::ANTI_BLOCK) && self.fills_target(destination)
        {
            self.award_places();
        }
    }

    fn identity(&self) -> ([HoleSet; 6], Color, Rules, [Option<Color>; 6]) {
        (Color::ALL.map(|color| self.piece_set(color)), self.turn, self.rules, self.places)
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.taken == other.taken && self.identity() == other.identity()
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Position({self})")
    }
}
