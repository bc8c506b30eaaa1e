//! Positions: who stands where, who moves, and who has won.

mod piece_list;

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::{Color, Hole, HoleSet, Move, Rules, SetupError, Simd};
pub use piece_list::MAX_PIECES;
pub(crate) use piece_list::PieceList;

/// A valid position: one to six colours with one to ten pieces each, a turn, and the rules.
#[derive(Clone, Copy)]
pub struct Position {
    occupied: HoleSet,
    piece_lists: [PieceList; 6],
    sizes: [u8; 6],
    /// How many pieces of each colour stand outside its target.
    outstanding: [u8; 6],
    successors: [Color; 6],
    turn: Color,
    rules: Rules,
    winner: Option<Color>,
}

impl Position {
    /// The start of a game for 2, 3, 4 or 6 players.
    pub fn start(players: usize, rules: Rules) -> Result<Position, SetupError> {
        let at_home = |&color: &Color| HoleSet::home(color).iter().map(move |hole| (color, hole));
        Position::from_pieces(Color::seating(players)?.iter().flat_map(at_home), Color::Red, rules)
    }

    /// The position with these pieces, and `turn` to move.
    pub fn from_pieces(
        pieces: impl IntoIterator<Item = (Color, Hole)>,
        turn: Color,
        rules: Rules,
    ) -> Result<Position, SetupError> {
        let mut position = Position {
            occupied: HoleSet::EMPTY,
            piece_lists: [PieceList::EMPTY; 6],
            sizes: [0; 6],
            outstanding: [0; 6],
            successors: Color::ALL,
            turn,
            rules,
            winner: None,
        };
        for (color, hole) in pieces {
            position.place(color, hole)?;
        }
        if position.occupied.is_empty() {
            return Err(SetupError("a position needs at least one piece".into()));
        }
        if position.pieces(turn).is_empty() {
            return Err(SetupError(format!("{turn} is to move, but has no piece")));
        }
        let colors: Vec<Color> = position.colors().collect();
        for (seat, &color) in colors.iter().enumerate() {
            position.successors[color as usize] = colors[(seat + 1) % colors.len()];
        }
        position.winner = position.find_winner();
        Ok(position.normalized())
    }

    fn place(&mut self, color: Color, hole: Hole) -> Result<(), SetupError> {
        let size = self.pieces(color).len();
        if self.occupied.contains(hole) {
            return Err(SetupError(format!("two pieces stand on {hole}")));
        }
        if size == MAX_PIECES {
            return Err(SetupError(format!("{color} has more than {MAX_PIECES} pieces")));
        }
        self.occupied = self.occupied.with(hole);
        self.piece_lists[color as usize][size] = hole;
        self.sizes[color as usize] += 1;
        self.outstanding[color as usize] += u8::from(hole.corner() != Some(color.opposite()));
        Ok(())
    }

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

    /// The house rules in force.
    #[inline(always)]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// The colour that has won.
    #[inline(always)]
    pub fn winner(&self) -> Option<Color> {
        self.winner
    }

    /// Whether the game goes on, and no house rule changes its moves.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.winner.is_none() && self.rules.moves_are_standard()
    }

    /// The colours on the board, clockwise from the top.
    pub fn colors(&self) -> impl Iterator<Item = Color> + use<> {
        let sizes = self.sizes;
        Color::ALL.into_iter().filter(move |&color| sizes[color as usize] > 0)
    }

    /// The colour that moves after `color`, which is on the board.
    #[inline(always)]
    pub fn after(&self, color: Color) -> Color {
        self.successors[color as usize]
    }

    /// The holes that hold a piece.
    #[inline(always)]
    pub fn occupied(&self) -> HoleSet {
        self.occupied
    }

    /// Where the pieces of `color` stand. A piece keeps its place in the list as it moves.
    #[inline(always)]
    pub fn pieces(&self, color: Color) -> &[Hole] {
        &self.piece_list(color)[..usize::from(self.sizes[color as usize]).min(MAX_PIECES)]
    }

    /// The pieces of `color` as a set.
    #[inline(always)]
    pub fn piece_set(&self, color: Color) -> HoleSet {
        self.piece_list(color)[..MAX_PIECES].iter().copied().collect()
    }

    /// How many pieces of `color` stand outside its target.
    #[inline(always)]
    pub fn outstanding(&self, color: Color) -> usize {
        usize::from(self.outstanding[color as usize])
    }

    /// The place in [`Position::pieces`] of the mover's piece on `hole`.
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

    /// [`Position::advance`] that keeps a [normalized](Position::normalized) position so.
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

    /// All of a move but its change to the mover's list of pieces.
    #[inline(always)]
    fn end_turn(&mut self, chosen: Move) {
        let mover = self.turn;
        self.turn = self.after(mover);
        let Move::Piece(origin, destination) = chosen else { return };
        self.occupied = self.occupied ^ HoleSet::only(origin) ^ HoleSet::only(destination);
        let in_target = |hole: Hole| u8::from(hole.corner() == Some(mover.opposite()));
        let outstanding = &mut self.outstanding[mover as usize];
        *outstanding = *outstanding + in_target(origin) - in_target(destination);
        if *outstanding == 0 || self.rules.has(Rules::ANTI_BLOCK) && self.fills_corner(destination)
        {
            self.winner = self.find_winner();
        }
    }

    #[inline(always)]
    fn fills_corner(&self, hole: Hole) -> bool {
        (HoleSet::corner_or_board(hole) - self.occupied).is_empty()
    }

    /// Whether the mover's next move could end the game. False alarms are allowed.
    #[inline(always)]
    pub(crate) fn may_end_next_ply(&self) -> bool {
        let nearly_full = |color| (HoleSet::target(color) - self.occupied).len() <= 1;
        self.outstanding(self.turn) <= 1
            || self.rules.has(Rules::ANTI_BLOCK) && self.colors().any(nearly_full)
    }

    /// The first colour that qualifies, starting from the one that moved last.
    #[cold]
    fn find_winner(&self) -> Option<Color> {
        let last = self.colors().find(|&color| self.after(color) == self.turn);
        let mut in_order = std::iter::successors(last, |&color| Some(self.after(color))).take(6);
        in_order.find(|&color| {
            self.outstanding(color) == 0
                || self.rules.has(Rules::ANTI_BLOCK)
                    && self.outstanding(color) < self.pieces(color).len()
                    && (HoleSet::target(color) - self.occupied).is_empty()
        })
    }

    fn identity(&self) -> ([HoleSet; 6], Color, Rules) {
        (Color::ALL.map(|color| self.piece_set(color)), self.turn, self.rules)
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.occupied == other.occupied && self.identity() == other.identity()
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
