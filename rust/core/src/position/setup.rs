//! Setting up and validating a position.

use super::{PieceList, Position};
use crate::{Color, Hole, HoleSet, Rules, SetupError, Simd};

impl Position {
    /// The start of a game for 2, 3, 4 or 6 players.
    pub fn start(players: usize, rules: Rules) -> Result<Position, SetupError> {
        let colors = Color::seating(players)?;
        check_seating(colors.iter().copied(), rules)?;
        let at_home = |&color: &Color| rules.home(color).iter().map(move |hole| (color, hole));
        Position::from_pieces(colors.iter().flat_map(at_home), Color::Red, rules)
    }

    /// The position with these pieces, and `turn` to move.
    pub fn from_pieces(
        pieces: impl IntoIterator<Item = (Color, Hole)>,
        turn: Color,
        rules: Rules,
    ) -> Result<Position, SetupError> {
        Position::with_places(pieces, turn, rules, &[])
    }

    /// [`Position::from_pieces`], where the colours of `places` have already finished, in that
    /// order. There can be any only under [`Rules::PLAY_ON`].
    pub fn with_places(
        pieces: impl IntoIterator<Item = (Color, Hole)>,
        turn: Color,
        rules: Rules,
        places: &[Color],
    ) -> Result<Position, SetupError> {
        let mut position = Position {
            taken: HoleSet::BOARD - rules.holes(),
            piece_lists: [PieceList::EMPTY; 6],
            sizes: [0; 6],
            outstanding: [0; 6],
            successors: Color::ALL,
            places: [None; 6],
            turn,
            rules,
            winner: None,
            seated: 0,
            irregular: 0,
        };
        for (color, hole) in pieces {
            position.add_piece(color, hole)?;
        }
        if position.seated == 0 {
            return Err(SetupError("a position needs at least one piece".into()));
        }
        if position.pieces(turn).is_empty() {
            return Err(SetupError(format!("{turn} is to move, but has no piece")));
        }
        check_seating(position.colors(), rules)?;
        position.check_teams()?;
        let successors = position.colors().skip(1).chain(position.colors());
        for (color, next) in position.colors().zip(successors) {
            position.successors[color as usize] = next;
        }
        for &color in places {
            position.check_place(color)?;
            position.take_place(color);
        }
        position.award_places();
        Ok(position.normalized())
    }

    /// [`Position::with_places`] with the rules of this position, and an army for each of its
    /// colours. It is quick for those that are valid and have no places.
    #[doc(hidden)]
    #[inline(always)]
    pub fn with_armies<S: Simd>(
        &self,
        simd: S,
        armies: &[HoleSet; 6],
        turn: Color,
        places: &[Color],
    ) -> Result<Position, SetupError> {
        let (rules, mut is_plain) =
            (self.rules, places.is_empty() && self.seated & turn.bit() != 0);
        let taken = HoleSet::BOARD - rules.holes();
        let mut position =
            Position { taken, turn, places: [None; 6], winner: None, irregular: 0, ..*self };
        let mut may_be_special = rules.has(Rules::ANTI_BLOCK) || !rules.moves_are_standard();
        for color in self.colors() {
            let (army, index) = (armies[color as usize], color as usize);
            is_plain &=
                (1..=rules.camp()).contains(&army.len()) && (army & position.taken).is_empty();
            let (pieces, mut numbers) =
                (&mut position.piece_lists[index], simd.numbers(army, color));
            *pieces = PieceList::EMPTY;
            for piece in pieces.iter_mut().take(army.len()) {
                *piece = Hole::numbered_by(color, numbers.trailing_zeros() as usize);
                numbers &= numbers - 1;
            }
            let outstanding = (army - rules.target(color)).len();
            (position.sizes[index], position.outstanding[index]) =
                (army.len() as u8, outstanding as u8);
            position.taken = position.taken | army;
            may_be_special |= outstanding == 0;
        }
        if !is_plain {
            let pieces =
                |color: Color| armies[color as usize].iter().map(move |hole| (color, hole));
            return Position::with_places(self.colors().flat_map(pieces), turn, rules, places);
        }
        if may_be_special {
            position.award_places();
        }
        Ok(position)
    }

    /// The position reflected left to right, which is the same game for red and blue.
    ///
    /// ```
    /// use sternhalma_core::{Position, Rules};
    ///
    /// let start = Position::start(2, Rules::STANDARD)?;
    /// assert_eq!(start.play(&"d1-e5".parse()?)?.mirror()?, start.play(&"d4-e9".parse()?)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If another colour plays, whose home would change sides.
    pub fn mirror(&self) -> Result<Position, SetupError> {
        if let Some(color) = self.colors().find(|color| !matches!(color, Color::Red | Color::Blue))
        {
            let why = "whose home would change sides";
            return Err(SetupError(format!(
                "the mirror is for red and blue, not for {color}, {why}"
            )));
        }
        let armies = Color::ALL
            .map(|color| self.pieces(color).iter().map(|hole| hole.reflected()).collect());
        Ok(self.rearranged(&armies, self.turn, self.places).normalized())
    }

    /// A later position of the same game, with each colour's pieces on the holes of its army.
    /// The `places` are those from before the last move.
    #[inline(always)]
    pub(crate) fn rearranged(
        &self,
        armies: &[HoleSet; 6],
        turn: Color,
        places: [Option<Color>; 6],
    ) -> Position {
        let taken = HoleSet::BOARD - self.rules.holes();
        let mut position = Position { taken, turn, places, ..*self };
        for color in self.colors() {
            position.put_army(color, armies[color as usize]);
        }
        position.award_places();
        position
    }

    /// A later position that is right only about the mover, who has not finished, and about the
    /// `occupied` holes. The mover's moves depend on nothing else.
    #[inline(always)]
    pub(crate) fn with_mover(&self, turn: Color, army: HoleSet, occupied: HoleSet) -> Position {
        let taken = (HoleSet::BOARD - self.rules.holes()) | occupied;
        let mut position = Position { taken, turn, ..*self };
        position.put_army(turn, army);
        position
    }

    #[inline(always)]
    fn put_army(&mut self, color: Color, army: HoleSet) {
        let mut pieces = self.piece_lists[color as usize].iter_mut();
        army.iter().for_each(|hole| pieces.next().map_or((), |piece| *piece = hole));
        self.outstanding[color as usize] = (army - self.rules.target(color)).len() as u8;
        self.taken = self.taken | army;
    }

    /// Refuses a colour that has no piece.
    #[doc(hidden)]
    pub fn check_seated(&self, color: Color) -> Result<(), SetupError> {
        if self.pieces(color).is_empty() {
            return Err(SetupError(format!("{color} is not in this game")));
        }
        Ok(())
    }

    fn add_piece(&mut self, color: Color, hole: Hole) -> Result<(), SetupError> {
        let (size, rules) = (self.pieces(color).len(), self.rules);
        if !rules.holes().contains(hole) {
            let board = rules.board();
            return Err(SetupError(format!("{color} has a piece on {hole}, which is off {board}")));
        }
        if self.taken.contains(hole) {
            return Err(SetupError(format!("two pieces stand on {hole}")));
        }
        if size == rules.camp() {
            let pieces = if size == 1 { "piece" } else { "pieces" };
            let why = "which is as many as its camp has holes";
            return Err(SetupError(format!("{color} has more than {size} {pieces}, {why}")));
        }
        self.taken = self.taken.with(hole);
        self.seated |= color.bit();
        self.piece_lists[color as usize][size] = hole;
        self.sizes[color as usize] += 1;
        self.outstanding[color as usize] += u8::from(!rules.target(color).contains(hole));
        Ok(())
    }

    fn check_place(&self, color: Color) -> Result<(), SetupError> {
        let why = if !self.rules.has(Rules::PLAY_ON) {
            "there are places only under play_on"
        } else if self.pieces(color).is_empty() {
            "it has no piece"
        } else if self.is_placed(color) {
            "it has a place already"
        } else {
            return Ok(());
        };
        Err(SetupError(format!("{color} cannot be placed: {why}")))
    }
}

fn check_seating(
    colors: impl Iterator<Item = Color> + Clone,
    rules: Rules,
) -> Result<(), SetupError> {
    let board = rules.board();
    for color in colors.clone() {
        if !board.seats(color) {
            return Err(SetupError(format!("{board} is for red and blue only, not for {color}")));
        }
        let overlaps = |&other: &Color| !(rules.home(color) & rules.home(other)).is_empty();
        if let Some(other) = colors.clone().filter(|&other| other > color).find(overlaps) {
            return Err(SetupError(format!(
                "the homes of {color} and {other} overlap under camp{} on {board}, so it is for \
                 two or three players",
                rules.camp()
            )));
        }
    }
    Ok(())
}
