//! The star as axial coordinates. The build script reads this file too.

/// The six directions as axial offsets: east, south-east, south-west, then their opposites.
pub const DIRECTIONS: [(i8, i8); 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];

/// `64 * class + bit` for the hole at `(q, r)`, if the star has one there.
pub const fn code_at(q: i8, r: i8) -> Option<u8> {
    let (q, r) = (q as i32, r as i32);
    let s = -q - r;
    let on_board = (q >= -4 && r >= -4 && s >= -4) || (q <= 4 && r <= 4 && s <= 4);
    let class = (q & 1) + 2 * (r & 1);
    let bit = (q >> 1) + 8 * (r >> 1) + 32;
    if on_board { Some((64 * class + bit) as u8) } else { None }
}
