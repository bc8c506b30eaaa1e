//! Rules as text.

use std::fmt;
use std::str::FromStr;

use crate::rules::CAMPS;
use crate::{Board, FenError, NotationError, Rules, SetupError, excerpt};

/// The words, sorted and joined by commas. Defaults are left out, so the standard rules have none.
impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (board, camp) = (self.board(), self.camp());
        let camp = (camp != CAMPS[board.corner_rows() - 1]).then(|| format!("camp{camp}"));
        let in_force = flags().filter(|&(_, rule)| self.has(rule)).map(|(name, _)| name);
        let board = (board != Board::default()).then(|| board.name());
        let mut words = Vec::from_iter(in_force.chain(board).chain(camp.as_deref()));
        words.sort_unstable();
        f.write_str(&words.join(","))
    }
}

/// Reads words in any order and case, separated by commas or spaces. `standard` adds no rule.
impl FromStr for Rules {
    type Err = SetupError;

    fn from_str(text: &str) -> Result<Rules, SetupError> {
        read_rules(text).map_err(|error| SetupError(error.to_string()))
    }
}

/// An unknown word is a notation error, and words that cannot go together are a setup error.
pub(super) fn read_rules(text: &str) -> Result<Rules, FenError> {
    let (mut rules, mut board, mut camp) = (Rules::STANDARD, None, None);
    for word in text.split(|c: char| c == ',' || c.is_whitespace()) {
        let word = word.to_ascii_lowercase().replace('-', "_");
        if matches!(word.as_str(), "" | "standard") {
            continue;
        } else if let Some((_, rule)) = flags().find(|(name, _)| *name == word) {
            rules = rules | rule;
        } else if let Some(&named) = Board::ALL.iter().find(|board| board.name() == word) {
            choose(&mut board, named, "board", "")?;
        } else if let Some(holes) = CAMPS.into_iter().find(|holes| format!("camp{holes}") == word) {
            choose(&mut camp, holes, "camp", "camp")?;
        } else {
            return Err(unknown(&word).into());
        }
    }
    rules.check()?;
    Ok(rules | Rules::on(board.unwrap_or_default(), camp)?)
}

fn flags() -> impl Iterator<Item = (&'static str, Rules)> {
    Rules::NAMED.into_iter().chain(Rules::TEAMS)
}

fn choose<T: Copy + PartialEq + fmt::Display>(
    choice: &mut Option<T>,
    value: T,
    kind: &str,
    prefix: &str,
) -> Result<(), SetupError> {
    match choice.replace(value) {
        Some(earlier) if earlier != value => Err(SetupError(format!(
            "a game has one {kind}, so {prefix}{earlier} cannot go with {prefix}{value}"
        ))),
        _ => Ok(()),
    }
}

fn unknown(word: &str) -> NotationError {
    let rules = Rules::NAMED.map(|(name, _)| name).join(", ");
    let teams = Rules::TEAMS.map(|(name, _)| name).join(", ");
    let boards = Vec::from_iter(Board::ALL.iter().map(|board| board.name())).join(", ");
    let camps = CAMPS.map(|holes| format!("camp{holes}")).join(", ");
    NotationError(format!(
        "{} is not a house rule ({rules}), a kind of team ({teams}), a board ({boards}) or \
         a camp ({camps})",
        excerpt(word)
    ))
}
