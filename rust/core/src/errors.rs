//! The crate's errors.

use thiserror::Error;

/// A seating, position, rule or setting that cannot be used.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{0}")]
pub struct SetupError(pub String);

/// Text that is not a hole, a move or a FEN.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{0}")]
pub struct NotationError(pub String);

/// Why a FEN gives no position.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum FenError {
    /// The text is malformed.
    #[error(transparent)]
    Notation(#[from] NotationError),
    /// The text is well formed, but no position is like that.
    #[error(transparent)]
    Setup(#[from] SetupError),
}

/// Why a colour cannot concede.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum ConcessionError {
    /// The colour is not in the game.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The game is already over.
    #[error(transparent)]
    Over(#[from] IllegalMove),
}

/// Why a perft gives no count.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum PerftError {
    /// A setting is out of range, or the count does not fit 64 bits.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// [`Progress::stop`](crate::Progress::stop) was called.
    #[error("the count was stopped")]
    Stopped,
}

/// A move that the rules refuse.
///
/// ```
/// use sternhalma_core::{Position, Reason, Rules};
///
/// let start = Position::start(2, Rules::STANDARD)?;
/// let error = start.play(&"c2-e8-g8".parse()?).unwrap_err();
/// assert_eq!((error.reason, error.segment), (Reason::NoSupport, Some(1)));
/// assert_eq!(error.to_string(), "c2-e8-g8 is illegal: there is no piece on f8 to jump over");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{message}")]
pub struct IllegalMove {
    /// The first rule that the move breaks.
    pub reason: Reason,
    /// The hop at fault, from 0, or `None` when it is the move as a whole.
    pub segment: Option<usize>,
    pub(crate) message: String,
}

/// The rule that a refused move breaks, in the order of checking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The game has ended.
    GameOver,
    /// The mover has a move, so may not pass.
    PassNotForced,
    /// The origin is empty.
    NoPiece,
    /// The origin holds a rival's piece, or the mover has taken its place and may only pass.
    NotYourPiece,
    /// The landing is not a hole of this board.
    OffBoard,
    /// The landing was touched before.
    Revisit,
    /// The landing is taken.
    Occupied,
    /// A chain holds a step.
    StepInChain,
    /// The segment is not on a line, or has the wrong length.
    NotAJump,
    /// No legal route joins the two holes, and they are not a jump apart.
    Unreachable,
    /// There is no piece to jump over.
    NoSupport,
    /// A second piece lies under a long jump.
    Obstructed,
    /// The segment leaves the mover's target.
    TargetLock,
    /// The move ends in a foreign corner.
    NoForeignStops,
    /// The chain stops while it can go on.
    FinishChains,
}

impl Reason {
    /// The reason's fixed name, such as `no_support`.
    pub const fn name(self) -> &'static str {
        match self {
            Reason::GameOver => "game_over",
            Reason::PassNotForced => "pass_not_forced",
            Reason::NoPiece => "no_piece",
            Reason::NotYourPiece => "not_your_piece",
            Reason::OffBoard => "off_board",
            Reason::Revisit => "revisit",
            Reason::Occupied => "occupied",
            Reason::StepInChain => "step_in_chain",
            Reason::NotAJump => "not_a_jump",
            Reason::Unreachable => "unreachable",
            Reason::NoSupport => "no_support",
            Reason::Obstructed => "obstructed",
            Reason::TargetLock => "target_lock",
            Reason::NoForeignStops => "no_foreign_stops",
            Reason::FinishChains => "finish_chains",
        }
    }
}

/// Quotes a user's text for a message: short, and on one line.
pub fn excerpt(text: &str) -> String {
    const LIMIT: usize = 40;
    let start: String = text.chars().take(LIMIT).collect();
    let ellipsis = if start.len() < text.len() { "..." } else { "" };
    format!("'{}{ellipsis}'", start.escape_debug())
}
