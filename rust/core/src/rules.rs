//! The rules in force: house rules, a board and a camp.

use std::ops::BitOr;

use crate::board::layout::{Layout, MAX_CAMP_ROWS};
use crate::{Board, Color, HoleSet, SetupError};

/// A set of house rules and teams, on a board with its camps. Combine them with `|`.
///
/// ```
/// use sternhalma_core::{Board, Rules};
///
/// let rules = Rules::on(Board::Star73, Some(10))? | Rules::PLAY_ON;
/// assert_eq!(rules.to_string(), "camp10,play_on,star73");
/// assert_eq!(rules.holes().len(), 73);
/// # Ok::<(), sternhalma_core::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules {
    flags: u8,
    layout: u8,
}

/// The size of a camp of 1 to 5 rows.
pub(crate) const CAMPS: [usize; MAX_CAMP_ROWS] = [1, 3, 6, 10, 15];

impl Rules {
    /// No house rule, on the full star with ten pieces.
    pub const STANDARD: Rules = Rules::flag(0);
    /// A colour also wins when its target is full and holds at least one of its pieces.
    pub const ANTI_BLOCK: Rules = Rules::flag(1);
    /// A chain may stop only where no jump to an untouched hole is left.
    pub const FINISH_CHAINS: Rules = Rules::flag(2);
    /// The support may be any distance away, with the landing as far behind it.
    pub const LONG_JUMPS: Rules = Rules::flag(4);
    /// A move may not end in a corner other than the mover's home or target.
    pub const NO_FOREIGN_STOPS: Rules = Rules::flag(8);
    /// A step or jump that starts in the mover's target must end in it.
    pub const TARGET_LOCK: Rules = Rules::flag(16);
    /// A colour that would win takes the next place instead, and the others play on.
    pub const PLAY_ON: Rules = Rules::flag(32);

    /// Opposite colours are partners.
    pub const PAIRS: Rules = Rules::flag(64);
    /// Red, green and purple play against yellow, blue and orange.
    pub const TRIOS: Rules = Rules::flag(128);

    /// Each way to form teams, with its name.
    pub const TEAMS: [(&'static str, Rules); 2] =
        [("pairs", Rules::PAIRS), ("trios", Rules::TRIOS)];

    /// Each house rule with its name.
    pub const NAMED: [(&'static str, Rules); 6] = [
        ("anti_block", Rules::ANTI_BLOCK),
        ("finish_chains", Rules::FINISH_CHAINS),
        ("long_jumps", Rules::LONG_JUMPS),
        ("no_foreign_stops", Rules::NO_FOREIGN_STOPS),
        ("target_lock", Rules::TARGET_LOCK),
        ("play_on", Rules::PLAY_ON),
    ];

    const fn flag(flags: u8) -> Rules {
        Rules { flags, layout: 0 }
    }

    /// No house rule, on `board` with `camp` holes in a camp, or by default those of a corner.
    pub fn on(board: Board, camp: Option<usize>) -> Result<Rules, SetupError> {
        let (fitting, default) = (&CAMPS[..=board.corner_rows()], CAMPS[board.corner_rows() - 1]);
        let camp = camp.unwrap_or(default);
        let Some(index) = fitting.iter().position(|&holes| holes == camp) else {
            let sizes = Vec::from_iter(fitting.iter().map(usize::to_string)).join(", ");
            return Err(SetupError(format!(
                "{board} has no camp of {camp} holes: a camp is whole rows, at most one more than \
                 a corner, so its sizes are {sizes}"
            )));
        };
        Ok(Rules { flags: 0, layout: Layout::index(board, index + 1) })
    }

    /// The board.
    #[inline(always)]
    pub const fn board(self) -> Board {
        Layout::parts(self.layout).0
    }

    /// The size of a camp, which is also the most pieces that a colour may have.
    pub const fn camp(self) -> usize {
        CAMPS[Layout::parts(self.layout).1 - 1]
    }

    /// The holes of the board.
    #[inline(always)]
    pub fn holes(self) -> HoleSet {
        self.layout().holes
    }

    /// The camp where `color` starts. It is empty on a board that does not seat the colour.
    pub fn home(self, color: Color) -> HoleSet {
        self.target(color.opposite())
    }

    /// The camp that `color` has to fill.
    #[inline(always)]
    pub fn target(self, color: Color) -> HoleSet {
        self.layout().targets[color as usize]
    }

    /// Whether colours have partners.
    #[inline(always)]
    pub const fn has_teams(self) -> bool {
        self.flags & (Rules::PAIRS.flags | Rules::TRIOS.flags) != 0
    }

    /// The name of the way in which teams are formed, if there are any.
    pub fn teams(self) -> Option<&'static str> {
        Rules::TEAMS.into_iter().find(|&(_, teams)| self.has(teams)).map(|(name, _)| name)
    }

    /// Whether two colours are partners, or the same.
    #[inline(always)]
    pub const fn same_team(self, one: Color, other: Color) -> bool {
        let apart = (one as u8).abs_diff(other as u8);
        apart == 0
            || self.has(Rules::PAIRS) && apart == 3
            || self.has(Rules::TRIOS) && apart.is_multiple_of(2)
    }

    /// Refuses rules that cannot go together, which `|` does not.
    pub(crate) fn check(self) -> Result<(), SetupError> {
        let why = match self.teams() {
            _ if self.has(Rules::PAIRS | Rules::TRIOS) => {
                "a game has one kind of team, so pairs cannot go with trios".into()
            }
            Some(teams) if self.has(Rules::PLAY_ON) => {
                format!("{teams} cannot go with play_on, because teams do not take places")
            }
            _ => return Ok(()),
        };
        Err(SetupError(why))
    }

    /// The holes where `color` may end a move.
    #[inline(always)]
    pub(crate) fn stops(self, color: Color) -> HoleSet {
        let layout = self.layout();
        if self.has(Rules::NO_FOREIGN_STOPS) {
            layout.diamonds[color as usize]
        } else {
            layout.holes
        }
    }

    /// The same board and camps without any house rule or teams.
    #[doc(hidden)]
    #[must_use]
    pub const fn without_house_rules(self) -> Rules {
        Rules { flags: 0, ..self }
    }

    /// Whether every house rule of `rules` is in force, and any board or camp that it chooses.
    #[inline(always)]
    pub const fn has(self, rules: Rules) -> bool {
        self.flags & rules.flags == rules.flags
            && (rules.layout == 0 || rules.layout == self.layout)
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> &'static Layout {
        Layout::get(self.layout)
    }

    /// Whether the moves of one position can take long enough for a person to notice.
    pub const fn may_be_slow(self) -> bool {
        self.has(Rules::FINISH_CHAINS)
    }

    /// Whether pieces move as in the standard game.
    #[inline(always)]
    pub(crate) const fn moves_are_standard(self) -> bool {
        let chains = Rules::FINISH_CHAINS.flags | Rules::LONG_JUMPS.flags;
        self.flags & (chains | Rules::NO_FOREIGN_STOPS.flags | Rules::TARGET_LOCK.flags) == 0
    }
}

/// The house rules of both. The board and camps are the right side's, unless those are standard.
impl BitOr for Rules {
    type Output = Rules;

    fn bitor(self, other: Rules) -> Rules {
        let layout = if other.layout == 0 { self.layout } else { other.layout };
        Rules { flags: self.flags | other.flags, layout }
    }
}
