//! The board: its colours, its holes, sets and maps of them, and its shapes.

pub mod color;
pub mod grid;
pub mod hole;
pub mod hole_map;
pub mod hole_set;
pub mod layout;
pub mod shape;
