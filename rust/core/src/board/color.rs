//! The six colours.

use std::fmt;

use crate::SetupError;

/// A colour, named for its home corner. The order is clockwise from the top, which is turn order.
///
/// ```
/// use sternhalma_core::Color::{self, Blue, Green, Purple, Red};
///
/// assert_eq!(Color::seating(3)?, [Red, Green, Purple]);
/// assert_eq!(Red.opposite(), Blue);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Color {
    Red,
    Yellow,
    Green,
    Blue,
    Purple,
    Orange,
}

use Color::{Blue, Green, Orange, Purple, Red, Yellow};

impl Color {
    /// Every colour, in turn order.
    pub const ALL: [Color; 6] = [Red, Yellow, Green, Blue, Purple, Orange];

    /// The colours of a standard game, in turn order.
    pub fn seating(players: usize) -> Result<&'static [Color], SetupError> {
        match players {
            2 => Ok(&[Red, Blue]),
            3 => Ok(&[Red, Green, Purple]),
            4 => Ok(&[Red, Yellow, Blue, Purple]),
            6 => Ok(&Color::ALL),
            _ => Err(SetupError(format!("the game is for 2, 3, 4 or 6 players, not {players}"))),
        }
    }

    /// The colour whose home is this colour's target.
    #[inline(always)]
    pub const fn opposite(self) -> Color {
        match self {
            Red => Blue,
            Yellow => Purple,
            Green => Orange,
            Blue => Red,
            Purple => Yellow,
            Orange => Green,
        }
    }

    /// This colour alone, as a set of colours.
    #[inline(always)]
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        ["red", "yellow", "green", "blue", "purple", "orange"][self as usize]
    }

    /// The colour with this [name](Color::name).
    pub fn from_name(name: &str) -> Option<Color> {
        Color::ALL.into_iter().find(|color| color.name() == name)
    }

    /// The capital letter that stands for the colour in a FEN.
    pub const fn letter(self) -> char {
        b"RYGBPO"[self as usize] as char
    }

    /// The colour of a FEN letter, in either case.
    pub fn from_letter(letter: char) -> Option<Color> {
        Color::ALL.into_iter().find(|color| color.letter() == letter.to_ascii_uppercase())
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
