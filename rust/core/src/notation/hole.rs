//! Holes as text.

use std::fmt;
use std::str::FromStr;

use crate::board::hole::{ROW_LENGTHS, row_and_column};
use crate::{Hole, NotationError, excerpt};

impl fmt::Display for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (row, column) = row_and_column(self.number());
        write!(f, "{}{}", char::from(b'a' + row as u8), column + 1)
    }
}

impl fmt::Debug for Hole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads a name in either case, such as `e5`, or a number.
impl FromStr for Hole {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Hole, NotationError> {
        let text = text.trim();
        let refuse = |why: &str| NotationError(format!("{} is not a hole: {why}", excerpt(text)));
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        if is_number(text) {
            let hole = text.parse().ok().and_then(Hole::new);
            return hole.ok_or_else(|| refuse("hole numbers run from 0 to 120"));
        }
        let letter = text.bytes().next().map(|byte| byte.to_ascii_lowercase());
        let Some(letter @ b'a'..=b'q') = letter.filter(|_| text.get(1..).is_some_and(is_number))
        else {
            return Err(refuse("write a row from a to q and a count from the left, such as e5"));
        };
        let row = usize::from(letter - b'a');
        let (letter, length) = (char::from(letter), ROW_LENGTHS[row]);
        let hole = text[1..].parse().ok().and_then(|count| hole_in_row(row, count));
        hole.ok_or_else(|| refuse(&format!("row {letter} runs from {letter}1 to {letter}{length}")))
    }
}

/// The hole in a row, which counts from 0, at a count from the left, which starts at 1.
pub(super) fn hole_in_row(row: usize, count: usize) -> Option<Hole> {
    const FIRSTS: [usize; ROW_LENGTHS.len()] = {
        let (mut firsts, mut row) = ([0; ROW_LENGTHS.len()], 1);
        while row < firsts.len() {
            firsts[row] = firsts[row - 1] + ROW_LENGTHS[row - 1];
            row += 1;
        }
        firsts
    };
    if (1..=*ROW_LENGTHS.get(row)?).contains(&count) {
        Hole::new(FIRSTS[row] + count - 1)
    } else {
        None
    }
}
