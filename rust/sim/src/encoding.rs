//! Positions and moves as numbers, in the mover's view.
//!
//! The board is turned until the mover's home is on top. An action is `piece * 121 + destination`,
//! where `piece` ranks the mover's pieces by hole number in that view. So, unless a function says
//! otherwise, its position has to be [normalized](Position::normalized).

use sternhalma_core::{Color, HOLES, Hole, MAX_PIECES, Move, MoveSet, Position, Simd};
use sternhalma_core::{HoleSet, IllegalMove, Kernel, Route, Rules, SetupError, dispatch};
use thiserror::Error;

/// The action of the pass.
pub const PASS: usize = MAX_PIECES * HOLES;
/// The number of actions, unless the rules choose the largest camp.
pub const ACTIONS: usize = PASS + 1;

/// The number of actions under `rules`. Those of the eleventh piece on come after the pass.
pub const fn action_count(rules: Rules) -> usize {
    ACTIONS + rules.camp().saturating_sub(MAX_PIECES) * HOLES
}

/// The action of a piece to the first hole.
#[inline(always)]
pub(crate) fn first_action(piece: usize) -> usize {
    piece * HOLES + usize::from(piece >= MAX_PIECES)
}

/// The piece and the destination of an action other than the pass.
#[inline(always)]
pub(crate) fn split(action: usize) -> (usize, usize) {
    let index = action - usize::from(action > PASS);
    (index / HOLES, index % HOLES)
}

/// Both bytes of a stored pass.
pub const STORED_PASS: u8 = u8::MAX;

/// A move in two bytes: the numbers of its holes.
pub type StoredMove = [u8; 2];

/// Fills one plane of 121 for each colour. Plane k holds the colour that moves k turns from now.
pub fn observe(position: &Position, planes: &mut [u8]) {
    dispatch!(Kernel::active(), |simd| observe_with(simd, position, planes))
}

#[inline(always)]
pub(crate) fn observe_with<S: Simd>(simd: S, position: &Position, planes: &mut [u8]) {
    let (viewer, mut color, mut left) = (position.turn(), position.turn(), position.occupied());
    for plane in planes.as_chunks_mut::<HOLES>().0 {
        let next = position.after(color);
        let pieces = if next == viewer { left } else { position.piece_set(color) };
        if !simd.spread(pieces, viewer, plane) {
            plane.fill(0);
            position.pieces(color).iter().for_each(|piece| plane[piece.number_seen_by(viewer)] = 1);
        }
        (color, left) = (next, left - pieces);
    }
}

/// The reverse of [`observe`], for a position with the colours and rules of `like`.
#[inline(always)]
pub(crate) fn position_of<S: Simd>(
    simd: S,
    like: &Position,
    planes: &[[u8; HOLES]],
    turn: Color,
    places: &[Color],
) -> Result<Position, SetupError> {
    let (mut armies, mut color) = ([HoleSet::EMPTY; 6], turn);
    for (index, plane) in planes.iter().enumerate() {
        let refusal = |why| SetupError(format!("plane {index} {why}"));
        let mut numbers = match packed(plane) {
            None => return Err(refusal("has a value other than 0 and 1")),
            Some(0) => return Err(refusal("has no piece")),
            Some(numbers) => numbers,
        };
        let mut army = HoleSet::EMPTY;
        while numbers != 0 {
            let hole = Hole::numbered_by(turn, numbers.trailing_zeros() as usize);
            (army, numbers) = (army | HoleSet::only(hole), numbers & (numbers - 1));
        }
        (armies[color as usize], color) = (army, like.after(color));
    }
    like.with_armies(simd, &armies, turn, places)
}

/// A plane as bits, or `None` if it holds anything but 0 and 1.
#[inline(always)]
fn packed(plane: &[u8; HOLES]) -> Option<u128> {
    let (mut halves, mut seen) = ([0, u64::from(plane[HOLES - 1]) << 56], plane[HOLES - 1].into());
    for (index, &eight) in plane.as_chunks().0.iter().enumerate() {
        let word = u64::from_le_bytes(eight);
        // The product gathers the lowest bit of each byte in its top byte.
        halves[index / 8] |= word.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (index % 8 * 8);
        seen |= word;
    }
    let seen: u64 = seen;
    (seen & !0x0101_0101_0101_0101 == 0)
        .then(|| u128::from(halves[1]) << 64 | u128::from(halves[0]))
}

/// The colour of each plane of an observation.
pub(crate) fn plane_colors(position: &Position) -> impl Iterator<Item = Color> {
    let order = std::iter::successors(Some(position.turn()), |&color| Some(position.after(color)));
    order.take(position.colors().count())
}

/// Marks the actions of `moves`, the moves of `mover`, among as many as their rules have.
#[inline(always)]
pub(crate) fn mask<S: Simd>(simd: S, mover: Color, moves: &MoveSet, mask: &mut [bool]) {
    let (usual, extra) = mask.split_first_chunk_mut::<ACTIONS>().expect("a row holds every action");
    mask_rows(simd, mover, moves, 0, usual.as_chunks_mut().0);
    usual[PASS] = moves.is_forced_pass();
    if !extra.is_empty() {
        mask_rows(simd, mover, moves, MAX_PIECES, extra.as_chunks_mut().0);
    }
}

#[inline(always)]
fn mask_rows<S: Simd>(
    simd: S,
    mover: Color,
    moves: &MoveSet,
    first: usize,
    rows: &mut [[bool; HOLES]],
) {
    let (rows, unused) =
        rows.split_at_mut(moves.origins().len().saturating_sub(first).min(rows.len()));
    for (piece, row) in (first..).zip(rows) {
        moves.flag_destinations(simd, piece, mover, row);
    }
    unused.fill([false; HOLES]);
}

/// The action of a move of one of the mover's pieces.
#[inline(always)]
pub(crate) fn encode(position: &Position, chosen: Move) -> usize {
    let Move::Piece(origin, destination) = chosen else { return PASS };
    first_action(position.piece_on(origin).unwrap_or_default())
        + destination.number_seen_by(position.turn())
}

/// The move that `action` names, legal or not; `None` if it is out of range or names no piece.
#[inline(always)]
pub(crate) fn decode(position: &Position, action: i64) -> Option<Move> {
    let (action, mover) = (usize::try_from(action).ok()?, position.turn());
    if action == PASS {
        return Some(Move::Pass);
    }
    let (piece, destination) = split(action);
    Some(Move::Piece(*position.pieces(mover).get(piece)?, Hole::numbered_by(mover, destination)))
}

/// Why an action is no legal move.
#[derive(Clone, Debug, Error)]
pub enum ActionError {
    /// The action is out of range, or names a piece that the mover does not have.
    #[error(
        "action {0} names no move: an action is piece * {HOLES} + destination for one of the \
         mover's pieces, plus 1 from the eleventh on, or {PASS}"
    )]
    NoSuchMove(i64),
    /// The rules refuse the action's move.
    #[error(transparent)]
    Illegal(#[from] IllegalMove),
}

/// The legal actions of a position that need not be normalized.
pub fn mask_of(position: &Position) -> Vec<bool> {
    let (position, mut flags) =
        (position.normalized(), vec![false; action_count(position.rules())]);
    dispatch!(Kernel::active(), |simd| {
        mask(simd, position.turn(), &position.moves_with(simd), &mut flags)
    });
    flags
}

/// The action of each legal move, in the order of the moves. The position need not be normalized.
pub fn actions_of(position: &Position) -> Vec<i64> {
    let position = position.normalized();
    position.moves().sorted().into_iter().map(|chosen| encode(&position, chosen) as i64).collect()
}

/// The action of a legal route, in a position that need not be normalized.
pub fn action_of(position: &Position, route: &Route) -> Result<usize, IllegalMove> {
    position.check(route)?;
    Ok(encode(&position.normalized(), route.to_move()))
}

/// The move of a legal action, in a position that need not be normalized.
pub fn move_of(position: &Position, action: i64) -> Result<Move, ActionError> {
    let chosen = decode(&position.normalized(), action).ok_or(ActionError::NoSuchMove(action))?;
    position.check(&chosen.into())?;
    Ok(chosen)
}

/// A move as it is stored.
#[inline(always)]
pub(crate) fn store(chosen: Move) -> StoredMove {
    match chosen {
        Move::Piece(origin, destination) => [origin.number() as u8, destination.number() as u8],
        Move::Pass => [STORED_PASS; 2],
    }
}

/// The move that was stored, or `None` for bytes that [`store`] never gives.
pub(crate) fn restore(stored: StoredMove) -> Option<Move> {
    match stored.map(|number| Hole::new(number.into())) {
        [Some(origin), Some(destination)] => Some(Move::Piece(origin, destination)),
        _ => (stored == store(Move::Pass)).then_some(Move::Pass),
    }
}
