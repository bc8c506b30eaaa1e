//! The boards. Each is a part of the full star, and its holes keep their numbers there.

use std::fmt;

use crate::{Color, Hole};

/// The holes that a game is played on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Board {
    /// The full star, with corners of four rows.
    #[default]
    Star121,
    /// The star with corners of three rows.
    Star73,
    /// The star with corners of two rows.
    Star37,
    /// [`Board::Star121`] without its four side corners: 9 by 9 holes, for red and blue.
    Diamond81,
    /// [`Board::Star73`] without its four side corners: 7 by 7 holes, for red and blue.
    Diamond49,
    /// [`Board::Star37`] without its four side corners: 5 by 5 holes, for red and blue.
    Diamond25,
}

impl Board {
    /// Every board.
    pub const ALL: &[Board] = &[
        Board::Star121,
        Board::Star73,
        Board::Star37,
        Board::Diamond81,
        Board::Diamond49,
        Board::Diamond25,
    ];

    /// The board's word in the text of the rules, such as `star73`.
    pub const fn name(self) -> &'static str {
        ["star121", "star73", "star37", "diamond81", "diamond49", "diamond25"][self as usize]
    }

    /// The rows of each corner, which is also the radius of the central hexagon.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn corner_rows(self) -> usize {
        4 - self as usize % 3
    }

    /// Whether the board has the corners of `color`.
    pub const fn seats(self, color: Color) -> bool {
        (self as usize) < 3 || matches!(color, Color::Red | Color::Blue)
    }

    /// The hole at the tip of the target of `color`, on a board that seats it.
    #[doc(hidden)]
    pub const fn target_tip(self, color: Color) -> Hole {
        let rows = self.corner_rows() as i8;
        Hole::at(-rows, 2 * rows).unwrap().rotated(color as usize)
    }

    /// The row of `hole`, from 0 at the home tip of `color`, in the diamond that joins that tip to
    /// the opposite one. A board is the diamonds of the colours that it seats.
    pub(crate) const fn row_in_diamond(self, hole: Hole, color: Color) -> Option<usize> {
        let ((q, r), rows) = (hole.rotated(6 - color as usize).axial(), self.corner_rows() as i8);
        let is_inside = self.seats(color) && q.abs() <= rows && (q + r).abs() <= rows;
        if is_inside { Some((r + 2 * rows) as usize) } else { None }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
