//! House rules.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use crate::SetupError;
use crate::errors::excerpt;

/// A set of house rules. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules(u8);

impl Rules {
    /// No house rule.
    pub const STANDARD: Rules = Rules(0);
    /// A colour also wins when its target is full and holds at least one of its pieces.
    pub const ANTI_BLOCK: Rules = Rules(1);
    /// A chain may stop only where no jump to an untouched hole is left.
    pub const FINISH_CHAINS: Rules = Rules(2);
    /// The support may be any distance away, with the landing as far behind it.
    pub const LONG_JUMPS: Rules = Rules(4);
    /// A move may not end in a corner other than the mover's home or target.
    pub const NO_FOREIGN_STOPS: Rules = Rules(8);
    /// A step or jump that starts in the mover's target must end in it.
    pub const TARGET_LOCK: Rules = Rules(16);

    /// Each house rule with its name, in alphabetical order.
    pub const NAMED: [(&'static str, Rules); 5] = [
        ("anti_block", Rules::ANTI_BLOCK),
        ("finish_chains", Rules::FINISH_CHAINS),
        ("long_jumps", Rules::LONG_JUMPS),
        ("no_foreign_stops", Rules::NO_FOREIGN_STOPS),
        ("target_lock", Rules::TARGET_LOCK),
    ];

    /// Whether every rule of `rules` is in force.
    #[inline(always)]
    pub const fn has(self, rules: Rules) -> bool {
        self.0 & rules.0 == rules.0
    }

    /// Whether the moves of one position can take long enough for a person to notice.
    pub const fn may_be_slow(self) -> bool {
        self.has(Rules::FINISH_CHAINS)
    }

    /// Whether pieces move as in the standard game.
    #[inline(always)]
    pub(crate) const fn moves_are_standard(self) -> bool {
        self.0 & !Rules::ANTI_BLOCK.0 == 0
    }
}

impl BitOr for Rules {
    type Output = Rules;

    fn bitor(self, other: Rules) -> Rules {
        Rules(self.0 | other.0)
    }
}

/// The names, sorted and joined by commas; nothing for the standard rules.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let in_force = Rules::NAMED.into_iter().filter(|&(_, rule)| self.has(rule));
        f.write_str(&in_force.map(|(name, _)| name).collect::<Vec<_>>().join(","))
    }
}

/// Reads names in any order and case, apart by commas or spaces. `standard` adds no rule.
impl FromStr for Rules {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Rules, SetupError> {
        let mut rules = Rules::STANDARD;
        for word in text.split(|c: char| c == ',' || c.is_whitespace()) {
            let word = word.to_ascii_lowercase().replace('-', "_");
            if let Some(&(_, rule)) = Rules::NAMED.iter().find(|(name, _)| *name == word) {
                rules = rules | rule;
            } else if !matches!(word.as_str(), "" | "standard") {
                let (word, known) = (excerpt(&word), Rules::NAMED.map(|(name, _)| name).join(", "));
                return Err(SetupError(format!("{word} is not a house rule; they are {known}")));
            }
        }
        Ok(rules)
    }
}
