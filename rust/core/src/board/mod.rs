//! The board: its colours, its holes, and sets and maps of them.

pub mod color;
pub mod hole;
pub mod hole_map;
pub mod hole_set;
