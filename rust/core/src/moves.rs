//! Moves and routes.

use crate::{HOLES, Hole, NotationError};

/// A move is its origin and its destination, whichever chain joins them. The pass sorts last.
///
/// ```
/// use sternhalma_core::Move;
///
/// let chosen = Move::Piece("c2".parse()?, "e8".parse()?);
/// assert_eq!(chosen.to_string(), "c2-e8");
/// assert!(chosen < Move::Pass);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Move {
    /// A step or a chain of jumps, from the first hole to the second.
    Piece(Hole, Hole),
    /// The only move of a colour that has no other.
    Pass,
}

/// A move as a player states it, not yet checked against a position.
///
/// An empty route is the pass, two holes mean "by any legal route", and more are the exact path.
///
/// ```
/// use sternhalma_core::Route;
///
/// let route: Route = "Q1 -> o3 -> m7".parse()?;
/// assert_eq!(route.to_string(), "q1-o3-m7");
/// assert_eq!(route.to_move().to_string(), "q1-m7");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route(pub(crate) Vec<Hole>);

impl Route {
    /// The most holes that a route may name. A legal one has far fewer.
    pub const MAX_HOLES: usize = HOLES;

    /// The route through `holes`.
    pub fn new(holes: Vec<Hole>) -> Result<Route, NotationError> {
        match holes[..] {
            [hole] => Err(NotationError(format!("{hole} is not a move: it needs a destination"))),
            _ if holes.len() > Route::MAX_HOLES => {
                Err(NotationError(format!("a move names at most {} holes", Route::MAX_HOLES)))
            }
            _ => Ok(Route(holes)),
        }
    }

    /// The holes, from the origin on.
    pub fn holes(&self) -> &[Hole] {
        &self.0
    }

    /// The move from the first hole to the last.
    pub fn to_move(&self) -> Move {
        match self.0[..] {
            [origin, .., destination] => Move::Piece(origin, destination),
            _ => Move::Pass,
        }
    }
}

impl From<Move> for Route {
    fn from(chosen: Move) -> Route {
        match chosen {
            Move::Piece(origin, destination) => Route(vec![origin, destination]),
            Move::Pass => Route(Vec::new()),
        }
    }
}
