//! Moves and routes as text.

use std::fmt;
use std::str::FromStr;

use super::hole::hole_in_row;
use crate::{Hole, Move, NotationError, Route, excerpt};

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Route::from(*self).fmt(f)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((origin, landings)) = self.0.split_first() else {
            return f.write_str("pass");
        };
        write!(f, "{origin}")?;
        landings.iter().try_for_each(|landing| write!(f, "-{landing}"))
    }
}

/// Reads `pass`, or holes joined by any of `-`, `–`, `:`, `x`, `>`, `->` and `→`.
impl FromStr for Route {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Route, NotationError> {
        if let Some(holes) = holes_as_written(text.as_bytes()) {
            return Route::new(holes);
        }
        let text = text.trim();
        if text.eq_ignore_ascii_case("pass") {
            return Ok(Move::Pass.into());
        }
        let separators = ['-', '–', ':', 'x', 'X', '>', '→'];
        let words = text.split("->").flat_map(|part| part.split(separators));
        let mut holes = Vec::new();
        for word in words.take(Route::MAX_HOLES + 1) {
            if word.trim().is_empty() || word.len() == text.len() {
                return Err(NotationError(format!(
                    "{} is not a move: write holes joined by '-', such as c2-e8, or pass",
                    excerpt(text)
                )));
            }
            holes.push(word.parse()?);
        }
        Route::new(holes)
    }
}

/// A fast path for the spelling that `Display` writes, which most moves in records have.
fn holes_as_written(mut text: &[u8]) -> Option<Vec<Hole>> {
    let mut holes = Vec::with_capacity(8);
    while holes.len() < Route::MAX_HOLES {
        let (letter, count, rest) = match text {
            [letter, b'1', units @ b'0'..=b'3', rest @ ..] => (letter, units - b'0' + 10, rest),
            [letter, units @ b'1'..=b'9', rest @ ..] => (letter, units - b'0', rest),
            _ => return None,
        };
        holes.push(hole_in_row(letter.checked_sub(b'a')?.into(), count.into())?);
        match rest {
            [] => return (holes.len() > 1).then_some(holes),
            [b'-', rest @ ..] => text = rest,
            _ => return None,
        }
    }
    None
}
