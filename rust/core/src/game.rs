//! A game: a position, the plies that led to it, and every way in which it can end.

use std::fmt;

use crate::{
    Color, ConcessionError, IllegalMove, Move, MoveSet, Position, Reason, Route, Rules, SetupError,
};

/// How a colour gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Concession {
    /// By its own choice.
    Resignation,
    /// By a referee's decision, as on time.
    Forfeit,
}

impl Concession {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Concession::Resignation => "resignation",
            Concession::Forfeit => "forfeit",
        }
    }

    /// The concession with this [name](Concession::name).
    pub fn from_name(name: &str) -> Option<Concession> {
        [Concession::Resignation, Concession::Forfeit].into_iter().find(|how| how.name() == name)
    }
}

/// What happens to a game that reaches its ply limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AtLimit {
    /// It stops, and nobody wins.
    #[default]
    Truncate,
    /// It is decided by [`Position::scored_places`].
    Score,
}

impl AtLimit {
    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            AtLimit::Truncate => "truncate",
            AtLimit::Score => "score",
        }
    }

    /// The setting with this [name](AtLimit::name).
    pub fn from_name(name: &str) -> Option<AtLimit> {
        [AtLimit::Truncate, AtLimit::Score].into_iter().find(|each| each.name() == name)
    }
}

/// How a game ended.
///
/// ```
/// use sternhalma_core::{Color, Concession, Game, Position, Rules};
///
/// let mut game = Game::new(Position::start(2, Rules::STANDARD)?, None);
/// game.concede(Color::Red, Concession::Forfeit)?;
///
/// let outcome = game.outcome().expect("the game is over");
/// assert_eq!(outcome.winner(), Some(Color::Blue));
/// assert_eq!(outcome.termination(), "forfeit");
/// assert_eq!(game.to_string(), "blue has won by forfeit");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// The game was won on the board.
    Finished {
        /// The colour in first place.
        winner: Color,
    },
    /// The ply limit was reached. That is not a draw.
    Truncated,
    /// The ply limit was reached, and the position was [scored](AtLimit::Score).
    Adjudicated {
        /// The colour in first place.
        winner: Color,
    },
    /// A colour gave up, for its team if it has one.
    Conceded {
        /// Whether it resigned or forfeited.
        how: Concession,
        /// The colour, unless the game is from a record that does not name it.
        by: Option<Color>,
        /// Its rival, if it had exactly one. Of one rival team, the colour that would move soonest.
        winner: Option<Color>,
    },
}

impl Outcome {
    /// The colour that won on the board or by score, or whose only rival conceded.
    pub const fn winner(self) -> Option<Color> {
        match self {
            Outcome::Finished { winner } | Outcome::Adjudicated { winner } => Some(winner),
            Outcome::Truncated => None,
            Outcome::Conceded { winner, .. } => winner,
        }
    }

    /// The colour that resigned or forfeited, if it is known.
    pub const fn conceded_by(self) -> Option<Color> {
        match self {
            Outcome::Conceded { by, .. } => by,
            _ => None,
        }
    }

    /// The word that records use: `finished`, `truncated`, `adjudication`, `resignation` or
    /// `forfeit`.
    pub const fn termination(self) -> &'static str {
        match self {
            Outcome::Finished { .. } => "finished",
            Outcome::Truncated => "truncated",
            Outcome::Adjudicated { .. } => "adjudication",
            Outcome::Conceded { how, .. } => how.name(),
        }
    }

    fn refuse(self, refused: fmt::Arguments) -> IllegalMove {
        let message = format!("{refused}: the game is over ({})", self.termination());
        IllegalMove { reason: Reason::GameOver, segment: None, message }
    }
}

/// The state of a game: its position, its ply count and limit, and any concession.
///
/// It keeps no list of moves. To take a move back, keep a copy from before it.
///
/// ```
/// use sternhalma_core::{Game, Outcome, Position, Rules};
///
/// let mut game = Game::new(Position::start(2, Rules::STANDARD)?, Some(2));
/// game.play("c2-e8".parse()?)?;
/// let before = game;
///
/// game.play("o3-m9".parse()?)?;
/// assert_eq!(game.outcome(), Some(Outcome::Truncated));
/// assert_eq!(game.moves().count(), 0);
///
/// game = before;
/// assert_eq!((game.plies(), game.outcome()), (1, None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game {
    position: Position,
    plies: usize,
    max_plies: Option<usize>,
    at_limit: AtLimit,
    concession: Option<Outcome>,
}

impl Game {
    /// A game from `start`, which is truncated after `max_plies` plies without a win.
    pub const fn new(start: Position, max_plies: Option<usize>) -> Game {
        Game::resume(start, 0, max_plies)
    }

    /// A game that has reached `position` in `plies` plies, which count towards its limit.
    pub const fn resume(position: Position, plies: usize, max_plies: Option<usize>) -> Game {
        Game { position, plies, max_plies, at_limit: AtLimit::Truncate, concession: None }
    }

    /// The same game with another ending at its ply limit. Scoring needs such a limit.
    ///
    /// ```
    /// use sternhalma_core::{AtLimit, Color, Game, Outcome, Position, Rules};
    ///
    /// let start = Position::start(2, Rules::STANDARD)?;
    /// let mut game = Game::new(start, Some(2)).with_at_limit(AtLimit::Score)?;
    /// game.play("d1-e5".parse()?)?;
    /// game.play("o3-m9".parse()?)?;
    /// assert_eq!(game.outcome(), Some(Outcome::Adjudicated { winner: Color::Blue }));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_at_limit(self, at_limit: AtLimit) -> Result<Game, SetupError> {
        if at_limit == AtLimit::Score && self.max_plies.is_none() {
            return Err(SetupError("scoring at the limit needs a ply limit".into()));
        }
        Ok(Game { at_limit, ..self })
    }

    /// A game with the same limit that has reached `position` in `plies` plies, and no concession.
    #[must_use]
    pub const fn at(&self, position: Position, plies: usize) -> Game {
        Game { position, plies, concession: None, ..*self }
    }

    /// The current position.
    #[inline]
    pub const fn position(&self) -> &Position {
        &self.position
    }

    /// The number of plies played, passes included.
    #[inline]
    pub const fn plies(&self) -> usize {
        self.plies
    }

    /// The ply limit, if there is one.
    pub const fn max_plies(&self) -> Option<usize> {
        self.max_plies
    }

    /// What happens at the ply limit.
    pub const fn at_limit(&self) -> AtLimit {
        self.at_limit
    }

    /// The plies that are left before the game is scored, or `None` if it never is.
    pub fn plies_to_scoring(&self) -> Option<usize> {
        let limit = self.max_plies.filter(|_| self.at_limit == AtLimit::Score)?;
        Some(limit.saturating_sub(self.plies))
    }

    /// How the game ended, or `None` while it goes on. A win on the last allowed ply is a win.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        let finished = self.position.winner().map(|winner| Outcome::Finished { winner });
        self.concession.or(finished).or_else(|| self.is_at_limit().then(|| self.limit_outcome()))
    }

    /// Whether the game has ended, in any way.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.concession.is_some() || self.position.winner().is_some() || self.is_at_limit()
    }

    #[inline]
    fn is_at_limit(&self) -> bool {
        self.max_plies.is_some_and(|limit| self.plies >= limit)
    }

    fn limit_outcome(&self) -> Outcome {
        let scored = (self.at_limit == AtLimit::Score).then(|| self.position.scored_places());
        let winner = scored.and_then(|mut places| places.next());
        winner.map_or(Outcome::Truncated, |winner| Outcome::Adjudicated { winner })
    }

    /// The colours that have finished, the first place first.
    ///
    /// Under [`Rules::PLAY_ON`], places are won on the board or by score, and are kept however the
    /// game ends. Otherwise the one place is the winner's.
    pub fn places(&self) -> impl Iterator<Item = Color> + use<> {
        let (outcome, mut places) = (self.outcome(), self.position.place_list());
        if !self.position.rules().has(Rules::PLAY_ON) {
            places[0] = outcome.and_then(Outcome::winner);
        } else if let Some(Outcome::Adjudicated { .. }) = outcome {
            let mut scored = self.position.scored_places();
            places = places.map(|_| scored.next());
        }
        places.into_iter().flatten()
    }

    /// Whether the game goes on with an [automatic pass](Position::is_auto_pass).
    ///
    /// ```
    /// use sternhalma_core::{Color::*, Game, Move, Position, Rules};
    ///
    /// let pieces = [(Red, "m5".parse()?), (Green, "i5".parse()?), (Purple, "i1".parse()?)];
    /// let mut game = Game::new(Position::from_pieces(pieces, Red, Rules::PLAY_ON)?, None);
    /// for text in ["m5-n1", "i5-i6", "i1-i2"] {
    ///     game.play(text.parse()?)?;
    /// }
    /// assert!(game.places().eq([Red]));
    ///
    /// while game.is_auto_pass() {
    ///     game.advance(Move::Pass);
    /// }
    /// assert_eq!(game.position().turn(), Green);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_auto_pass(&self) -> bool {
        !self.is_over() && self.position.is_auto_pass()
    }

    /// The legal moves. There are none once the game is over.
    pub fn moves(&self) -> MoveSet {
        if self.is_over() { MoveSet::NONE } else { self.position.moves() }
    }

    /// The [full path](Position::resolve) of `route`, if it can be played now.
    pub fn resolve(&self, route: Route) -> Result<Route, IllegalMove> {
        match self.outcome() {
            // A won position refuses moves itself, and names the winner.
            None | Some(Outcome::Finished { .. }) => self.position.resolve(route),
            Some(outcome) => Err(outcome.refuse(format_args!("{} is illegal", route.to_move()))),
        }
    }

    /// Plays `route` if it is legal, and returns its full path.
    pub fn play(&mut self, route: Route) -> Result<Route, IllegalMove> {
        self.resolve(route).inspect(|path| self.advance(path.to_move()))
    }

    /// Plays one of [`Game::moves`] without a check. Any other move leaves a meaningless game.
    #[inline]
    pub fn advance(&mut self, chosen: Move) {
        self.position.advance(chosen);
        self.plies += 1;
    }

    /// Ends the game, on anyone's turn. Of two players or teams the other wins; of more, nobody.
    pub fn concede(&mut self, color: Color, how: Concession) -> Result<(), ConcessionError> {
        self.position.check_seated(color)?;
        if let Some(outcome) = self.outcome() {
            return Err(outcome.refuse(format_args!("{color} cannot concede")).into());
        }
        let (position, rules) = (self.position, self.position.rules());
        let rival = position.movers().find(|&other| !rules.same_team(color, other));
        let winner = rival.filter(|_| position.teams().count() == 2);
        self.concession = Some(Outcome::Conceded { how, by: Some(color), winner });
        Ok(())
    }

    /// [`Game::concede`] for a record that gives only the `winner`. Among one or two players that
    /// shows who conceded. Among more, [`Outcome::conceded_by`] is `None`.
    pub fn concede_unnamed(
        &mut self,
        how: Concession,
        winner: Option<Color>,
    ) -> Result<(), ConcessionError> {
        let rules = self.position.rules();
        let has_won = |color| winner.is_some_and(|winner| rules.same_team(winner, color));
        let loser = self.position.colors().find(|&color| !has_won(color));
        self.concede(loser.unwrap_or(self.position.turn()), how)?;
        if self.position.colors().count() > 2
            && let Some(Outcome::Conceded { by, .. }) = &mut self.concession
        {
            *by = None;
        }
        Ok(())
    }
}

/// How the game stands, such as `red to move` or `red and blue have won by forfeit`.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(outcome) = self.outcome() else {
            return write!(f, "{} to move", self.position.turn());
        };
        let termination = outcome.termination();
        let team = outcome.winner().into_iter().flat_map(|winner| self.position.team(winner));
        match Vec::from_iter(team.map(Color::name)).split_last() {
            None if outcome == Outcome::Truncated => return f.write_str(termination),
            None => f.write_str("ended"),
            Some((winner, [])) => write!(f, "{winner} has won"),
            Some((last, others)) => write!(f, "{} and {last} have won", others.join(", ")),
        }?;
        match outcome {
            Outcome::Finished { .. } => Ok(()),
            _ => write!(f, " by {termination}"),
        }
    }
}
