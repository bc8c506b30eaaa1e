//! A board with its camps, as tables that are built at compile time.

use crate::{Board, Color, HOLES, Hole, HoleSet};

/// The most rows that a camp can have.
pub(crate) const MAX_CAMP_ROWS: usize = 5;

pub(crate) struct Layout {
    pub holes: HoleSet,
    /// The target of each colour, and then the full star, which is never filled.
    pub targets: [HoleSet; 7],
    /// By colour, the board without the four corners off its axis.
    pub diamonds: [HoleSet; 6],
    /// By hole code, a bit for each colour whose target holds the hole.
    target_colors: [u8; 256],
}

/// By [`Layout::index`].
static LAYOUTS: [Layout; Board::ALL.len() * (MAX_CAMP_ROWS + 1)] = {
    let mut layouts = [Layout::BLANK; _];
    let mut index = 0;
    while index < layouts.len() {
        let (board, camp_rows) = Layout::parts(index as u8);
        layouts[index] = Layout::new(board, camp_rows);
        index += 1;
    }
    layouts
};

impl Layout {
    const BLANK: Layout = Layout {
        holes: HoleSet::EMPTY,
        targets: [HoleSet::EMPTY; 7],
        diamonds: [HoleSet::EMPTY; 6],
        target_colors: [0; 256],
    };

    /// The number of a layout. The standard one is 0.
    pub const fn index(board: Board, camp_rows: usize) -> u8 {
        let other_rows = if camp_rows == board.corner_rows() { 0 } else { camp_rows };
        (other_rows * Board::ALL.len() + board as usize) as u8
    }

    /// The board and the rows of a camp that [`Layout::index`] was given.
    #[inline(always)]
    pub const fn parts(index: u8) -> (Board, usize) {
        let board = Board::ALL[index as usize % Board::ALL.len()];
        match index as usize / Board::ALL.len() {
            0 => (board, board.corner_rows()),
            other_rows => (board, other_rows),
        }
    }

    #[inline(always)]
    pub fn get(index: u8) -> &'static Layout {
        &LAYOUTS[usize::from(index)]
    }

    /// A bit for each colour whose target holds `hole`. Large camps share their outermost holes.
    #[inline(always)]
    pub fn target_colors(&self, hole: Hole) -> u8 {
        self.target_colors[hole.code()]
    }

    const fn new(board: Board, camp_rows: usize) -> Layout {
        let (mut layout, mut index) = (Layout::BLANK, 0);
        layout.targets[6] = HoleSet::BOARD;
        while index < 6 * HOLES {
            let (color, hole) = (index / HOLES, Hole::ALL[index % HOLES]);
            if let Some(row) = board.row_in_diamond(hole, Color::ALL[color]) {
                layout.holes = layout.holes.with(hole);
                layout.diamonds[color] = layout.diamonds[color].with(hole);
                if row + camp_rows > 4 * board.corner_rows() {
                    layout.targets[color] = layout.targets[color].with(hole);
                    layout.target_colors[hole.code()] |= 1 << color;
                }
            }
            index += 1;
        }
        layout
    }
}
