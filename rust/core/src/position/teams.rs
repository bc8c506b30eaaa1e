//! Partners: who plays with whom, and which seatings allow it.

use super::Position;
use crate::{Color, Rules, SetupError};

impl Position {
    /// `color` and its partners, in turn order from red. Without teams, the colour alone.
    ///
    /// ```
    /// use sternhalma_core::{Color::*, Position, Rules};
    ///
    /// assert!(Position::start(4, Rules::PAIRS)?.team(Blue).eq([Red, Blue]));
    /// assert!(Position::start(4, Rules::STANDARD)?.team(Blue).eq([Blue]));
    /// # Ok::<(), sternhalma_core::SetupError>(())
    /// ```
    pub fn team(&self, color: Color) -> impl Iterator<Item = Color> + Clone + use<> {
        let rules = self.rules;
        Color::ALL.into_iter().filter(move |&other| rules.same_team(color, other))
    }

    /// The first colour of each team, in turn order from red. Without teams, every colour.
    pub fn teams(&self) -> impl Iterator<Item = Color> + Clone + use<> {
        let position = *self;
        self.colors().filter(move |&color| position.team(color).next() == Some(color))
    }

    pub(super) fn check_teams(&self) -> Result<(), SetupError> {
        let Some(word) = self.rules.teams() else { return Ok(()) };
        self.rules.check()?;
        let players = if self.rules.has(Rules::PAIRS) { "4 or 6" } else { "6" };
        let refuse = |why| Err(SetupError(format!("{word} is for {players} players, {why}")));
        for color in self.colors() {
            if let Some(absent) = self.team(color).find(|&other| self.pieces(other).is_empty()) {
                return refuse(format!("and {color}'s partner {absent} is not in this game"));
            }
        }
        if self.teams().count() < 2 {
            return refuse("and the colours of this game are all one team".into());
        }
        Ok(())
    }
}
