//! Positions as text: 17 rows, the colour to move, any rules, and any places taken.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::rules::read_rules;
use crate::board::hole::ROW_LENGTHS;
use crate::errors::excerpt;
use crate::{Color, FenError, Hole, NotationError, Position, Rules};

/// Several times the longest FEN that can be written.
const MAX_BYTES: usize = 1000;

fn rows() -> impl Iterator<Item = &'static [Hole]> {
    let mut rest: &'static [Hole] = &Hole::ALL;
    ROW_LENGTHS.into_iter().filter_map(move |length| rest.split_off(..length))
}

/// The FEN.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, row) in rows().enumerate() {
            if index > 0 {
                f.write_char('/')?;
            }
            let taken = self.occupied();
            for run in row.chunk_by(|&a, &b| !taken.contains(a) && !taken.contains(b)) {
                match self.color_at(run[0]) {
                    Some(color) => f.write_char(color.letter())?,
                    None => write!(f, "{}", run.len())?,
                }
            }
        }
        write!(f, " {}", self.turn().letter())?;
        if self.rules() != Rules::STANDARD {
            write!(f, " {}", self.rules())?;
        }
        if self.rules().has(Rules::PLAY_ON) && self.places().next().is_some() {
            write!(f, " {}", String::from_iter(self.places().map(Color::letter)))?;
        }
        Ok(())
    }
}

/// Reads a FEN.
impl FromStr for Position {
    type Err = FenError;

    fn from_str(text: &str) -> Result<Position, FenError> {
        let refuse = |why: String| NotationError(format!("invalid FEN: {why}"));
        if text.len() > MAX_BYTES {
            return Err(refuse(format!("it is longer than {MAX_BYTES} bytes")).into());
        }
        let mut fields = text.split_whitespace();
        let pieces = read_board(fields.next().unwrap_or_default()).map_err(refuse)?;
        let turn = read_turn(fields.next()).map_err(refuse)?;
        let mut words = Vec::from_iter(fields);
        // No word of the rules is made of the colours' letters alone.
        let places = words.last().and_then(|word| word.chars().map(Color::from_letter).collect());
        words.pop_if(|_| places.is_some());
        let rules = read_rules(&words.join(",")).map_err(|error| match error {
            FenError::Notation(error) => refuse(error.0).into(),
            impossible => impossible,
        })?;
        let places: Vec<Color> = places.unwrap_or_default();
        if !places.is_empty() && !rules.has(Rules::PLAY_ON) {
            return Err(refuse("it ends with placed colours, which need play_on".into()).into());
        }
        Ok(Position::with_places(pieces, turn, rules, &places)?)
    }
}

fn read_board(text: &str) -> Result<Vec<(Color, Hole)>, String> {
    let count = text.split('/').count();
    if count != ROW_LENGTHS.len() {
        return Err(format!("it needs 17 rows joined by '/', but {} has {count}", excerpt(text)));
    }
    let mut pieces = Vec::new();
    for ((row_text, row), letter) in text.split('/').zip(rows()).zip('a'..) {
        read_row(row_text, row, &mut pieces)
            .map_err(|why| format!("row {letter}, {}, {why}", excerpt(row_text)))?;
    }
    Ok(pieces)
}

fn read_row(text: &str, row: &[Hole], pieces: &mut Vec<(Color, Hole)>) -> Result<(), String> {
    let (mut column, mut gap) = (0usize, 0usize);
    for symbol in text.chars() {
        if let Some(digit) = symbol.to_digit(10) {
            if gap == 0 && digit == 0 {
                return Err("has a run of empty holes that starts with 0".into());
            }
            gap = gap.saturating_mul(10).saturating_add(digit as usize);
            continue;
        }
        let color = Color::from_letter(symbol)
            .ok_or_else(|| format!("holds {symbol:?}, which is not a number or one of RYGBPO"))?;
        column = column.saturating_add(std::mem::take(&mut gap));
        pieces.extend(row.get(column).map(|&hole| (color, hole)));
        column = column.saturating_add(1);
    }
    match column.saturating_add(gap) {
        length if length == row.len() => Ok(()),
        length => Err(format!("describes {length} holes instead of {}", row.len())),
    }
}

fn read_turn(field: Option<&str>) -> Result<Color, String> {
    let field = field.ok_or("the colour to move is missing after the rows")?;
    let color = field.parse().ok().and_then(Color::from_letter);
    color.ok_or_else(|| format!("the colour to move is one of RYGBPO, not {}", excerpt(field)))
}
