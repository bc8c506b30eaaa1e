//! Who has finished, in which order, and so who has won.

use super::Position;
use crate::{Color, Hole, HoleSet, Rules};

impl Position {
    /// The colours that have finished, the first place first. Without [`Rules::PLAY_ON`] that is
    /// the winner alone, or nobody.
    pub fn places(&self) -> impl Iterator<Item = Color> + use<> {
        self.places.into_iter().map_while(|place| place)
    }

    #[inline(always)]
    pub(crate) fn place_list(&self) -> [Option<Color>; 6] {
        self.places
    }

    /// The [places](Position::places) if the game is scored now, as at a ply limit.
    ///
    /// The colour or team with the least [distance](Position::distance) wins, and a tie goes to the
    /// one that would move sooner. Under [`Rules::PLAY_ON`], the colours without a place take the
    /// remaining ones in that order.
    pub fn scored_places(&self) -> impl Iterator<Item = Color> + use<> {
        let mut places = self.places;
        if self.winner.is_none() {
            let mut distances = [0; 6];
            self.colors().for_each(|color| distances[color as usize] = self.distance(color));
            let steps = |&color: &Color| -> u32 {
                self.team(color).map(|member| distances[member as usize]).sum()
            };
            // A sort would add kilobytes to the WebAssembly package.
            for place in self.places().count()..if self.rules.has(Rules::PLAY_ON) { 6 } else { 1 } {
                let rest = self.movers().filter(|&color| !places.contains(&Some(color)));
                places[place] = rest.min_by_key(steps);
            }
        }
        places.into_iter().map_while(|place| place)
    }

    /// Whether `color` is among the [`Position::places`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_placed(&self, color: Color) -> bool {
        self.places[0].is_some() && self.places.contains(&Some(color))
    }

    /// Whether `color` moves no more: it has a place, or it is in a team and wholly in its target.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_finished(&self, color: Color) -> bool {
        self.is_placed(color) || self.rules.has_teams() && self.outstanding(color) == 0
    }

    /// Whether the mover has finished while others play on, for places or for its team. Its only
    /// move is then the pass, which a program can play without asking the player.
    ///
    /// A colour that is blocked has to pass too, but is still playing. For that, see
    /// [`MoveSet::is_forced_pass`](crate::MoveSet::is_forced_pass).
    #[inline(always)]
    pub fn is_auto_pass(&self) -> bool {
        self.is_finished(self.turn) && self.winner.is_none()
    }

    /// Whether the piece that has just come to `hole` has filled a target.
    #[inline(always)]
    pub(super) fn fills_target(&self, hole: Hole) -> bool {
        // Targets in one game never overlap, so a hole has one owner, or else the dummy 6.
        let layout = self.rules.layout();
        let owner = (layout.target_colors(hole) & self.seated | 1 << 6).trailing_zeros();
        (layout.targets[owner as usize] - self.taken).is_empty()
    }

    /// Whether the mover's next move could finish a colour. It may wrongly say yes.
    #[doc(hidden)]
    #[inline(always)]
    pub fn may_place_next_ply(&self) -> bool {
        let may_fill = |color: Color| {
            let is_nearly_full = (self.rules.target(color) - self.taken).len() <= 1;
            let has_arrival = self.outstanding(color) < self.pieces(color).len();
            is_nearly_full && (has_arrival || color == self.turn) && !self.is_finished(color)
        };
        self.outstanding(self.turn) <= 1
            || self.rules.has(Rules::ANTI_BLOCK) && self.colors().any(may_fill)
    }

    /// The holes where a move in the next `plies` plies, 1 or 2, might finish a colour.
    #[inline(always)]
    pub(crate) fn decisive_holes(&self, plies: usize) -> HoleSet {
        let mut holes = HoleSet::EMPTY;
        for &mover in &[self.turn, self.after(self.turn)][..plies] {
            if self.outstanding(mover) <= 1 && !self.is_finished(mover) {
                holes = holes | self.rules.target(mover);
            }
        }
        for color in self.colors().filter(|_| self.rules.has(Rules::ANTI_BLOCK)) {
            let target = self.rules.target(color);
            if (target - self.taken).len() <= plies && !self.is_finished(color) {
                holes = holes | target;
            }
        }
        holes
    }

    /// Places the colours that qualify, starting from the one that moved last, and ends the game
    /// once it is decided.
    #[cold]
    pub(super) fn award_places(&mut self) {
        let (players, plays_on) =
            (self.seated.count_ones() as usize, self.rules.has(Rules::PLAY_ON));
        let mut color = (1..players).fold(self.turn, |color, _| self.after(color));
        for _ in 0..players {
            if (plays_on || self.places[0].is_none())
                && !self.is_placed(color)
                && self.team(color).all(|member| self.qualifies(member))
            {
                self.take_place(color);
            }
            color = self.after(color);
        }
        let placed = self.places().count();
        if plays_on && placed > 0 && placed + 1 == players {
            let last = self.colors().find(|&color| !self.is_placed(color));
            self.places[placed] = last;
        }
        self.winner = self.places[0].filter(|_| !plays_on || placed + 1 >= players);
        let is_special = self.winner.is_some() || !self.rules.moves_are_standard();
        let finished = self.colors().filter(|&color| self.is_finished(color));
        self.irregular = if is_special { u8::MAX } else { finished.map(Color::bit).sum() };
    }

    pub(super) fn take_place(&mut self, color: Color) {
        self.places[self.places().count()] = Some(color);
    }

    /// Whether `color` meets the winning condition, as all of a team have to at once.
    #[doc(hidden)]
    pub fn qualifies(&self, color: Color) -> bool {
        let target = self.rules.target(color);
        let stays_out = |other| other == color || (self.piece_set(other) & target).is_empty();
        self.outstanding(color) == 0
            || self.rules.has(Rules::ANTI_BLOCK)
                && self.outstanding(color) < self.pieces(color).len()
                && (target - self.taken).is_empty()
                && self.team(color).all(stays_out)
    }
}
