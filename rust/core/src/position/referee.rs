//! Checking a move, with the reason for each refusal.

use super::jumps::JumpGraph;
use crate::{DIRECTIONS, Hole, HoleSet, IllegalMove, Move, Position, Reason, Route, Rules};

/// A broken rule, and its explanation.
type Fault = (Reason, String);

impl Position {
    /// The position after `route`, if it is legal.
    pub fn play(&self, route: &Route) -> Result<Position, IllegalMove> {
        self.check(route)?;
        Ok(self.play_unchecked(route.to_move()))
    }

    /// The canonical path of a legal move: the fewest jumps, then the lowest hole numbers.
    pub fn path(&self, chosen: Move) -> Result<Route, IllegalMove> {
        self.resolve(chosen.into())
    }

    /// The canonical path between the ends of a legal route.
    #[doc(hidden)]
    pub fn canonicalize(&self, route: &Route) -> Result<Route, IllegalMove> {
        if route.holes().len() > 2 {
            self.check(route)?;
        }
        self.path(route.to_move())
    }

    /// The full path of a legal route: itself if it is exact, and otherwise the canonical one.
    pub fn resolve(&self, route: Route) -> Result<Route, IllegalMove> {
        // To find a chain is to check it, which saves a flood.
        if let [origin, destination] = *route.holes()
            && self.is_plain()
            && self.piece_on(origin).is_some()
            && !self.taken().contains(destination)
            && let Some(path) = self.canonical_path(origin, destination)
        {
            return Ok(path);
        }
        self.check(&route)?;
        Ok(match *route.holes() {
            [origin, destination] => self.canonical_path(origin, destination).unwrap_or(route),
            _ => route,
        })
    }

    /// Whether `route` is legal, and if not, the first rule that it breaks.
    pub fn check(&self, route: &Route) -> Result<(), IllegalMove> {
        let refuse = |segment, (reason, why): Fault| IllegalMove {
            reason,
            segment,
            message: format!("{route} is illegal: {why}"),
        };
        let holes = route.holes();
        let is_legal = match holes {
            [_, _, _, ..] => self.is_plain_chain(holes),
            _ => self.is_direct(route.to_move()) || self.is_legal(route.to_move()),
        };
        if is_legal {
            return Ok(());
        }
        self.check_mover(holes.first().copied()).map_err(|fault| refuse(None, fault))?;
        for segment in 0..holes.len() - 1 {
            self.check_segment(holes, segment).map_err(|fault| refuse(Some(segment), fault))?;
        }
        self.check_end(holes).map_err(|fault| refuse(None, fault))
    }

    /// The holes where the mover may end a move.
    #[doc(hidden)]
    pub fn stops(&self) -> HoleSet {
        self.rules().stops(self.turn())
    }

    /// `origin` is `None` for a pass, which the caller has already found to be illegal.
    fn check_mover(&self, origin: Option<Hole>) -> Result<(), Fault> {
        let mover = self.turn();
        if let Some(winner) = self.winner() {
            return Err((Reason::GameOver, format!("the game is over, and {winner} has won")));
        }
        let Some(origin) = origin else {
            return Err((Reason::PassNotForced, format!("{mover} has a move, so may not pass")));
        };
        match self.color_at(origin) {
            None => Err((Reason::NoPiece, format!("there is no piece on {origin}"))),
            Some(owner) if owner != mover => Err((
                Reason::NotYourPiece,
                format!("the piece on {origin} is {owner}, and {mover} is to move"),
            )),
            Some(_) if self.is_auto_pass() => {
                let done = if self.is_placed(mover) { "taken its place" } else { "finished" };
                let why = format!("{mover} has {done}, so its pieces stay and it can only pass");
                Err((Reason::NotYourPiece, why))
            }
            Some(_) => Ok(()),
        }
    }

    fn check_segment(&self, holes: &[Hole], segment: usize) -> Result<(), Fault> {
        let (from, to, is_exact) = (holes[segment], holes[segment + 1], holes.len() > 2);
        if !self.rules().holes().contains(to) {
            return Err((Reason::OffBoard, format!("{to} is not on {}", self.rules().board())));
        }
        if holes[..=segment].contains(&to) {
            return Err((Reason::Revisit, format!("the piece has already been on {to}")));
        }
        if self.occupied().contains(to) {
            return Err((Reason::Occupied, format!("{to} is taken")));
        }
        if from.distance(to) > 1 {
            self.check_jump(holes[0], from, to, is_exact)?;
        } else if is_exact {
            let why = format!("{from}-{to} is a step, and a turn is one step or only jumps");
            return Err((Reason::StepInChain, why));
        }
        let target = self.rules().target(self.turn());
        if self.rules().has(Rules::TARGET_LOCK) && target.contains(from) && !target.contains(to) {
            let why = format!("under target_lock, {from}-{to} may not leave the target");
            return Err((Reason::TargetLock, why));
        }
        Ok(())
    }

    fn check_jump(&self, origin: Hole, from: Hole, to: Hole, is_exact: bool) -> Result<(), Fault> {
        let is_long = self.rules().has(Rules::LONG_JUMPS);
        let between = holes_between(from, to)
            .filter(|between| between.len() == 1 || is_long && between.len() % 2 == 1);
        let Some(between) = between else {
            return Err(if is_exact {
                (Reason::NotAJump, format!("{from} and {to} are not a straight jump apart"))
            } else if self.rules().moves_are_standard() {
                (Reason::Unreachable, format!("no step or chain leads from {from} to {to}"))
            } else {
                let rules = self.rules();
                (Reason::Unreachable, format!("under {rules}, no move from {from} ends on {to}"))
            });
        };
        let others = self.occupied() - HoleSet::only(origin);
        let support = between[between.len() / 2];
        if !others.contains(support) {
            return Err((
                Reason::NoSupport,
                format!("there is no piece on {support} to jump over"),
            ));
        }
        match between.into_iter().find(|&hole| hole != support && others.contains(hole)) {
            Some(hole) => Err((
                Reason::Obstructed,
                format!("under long_jumps, the piece on {hole} is in the way of {from}-{to}"),
            )),
            None => Ok(()),
        }
    }

    /// Whether no house rule applies, and the mover can jump along `holes`.
    fn is_plain_chain(&self, holes: &[Hole]) -> bool {
        let mut barred = self.taken();
        self.is_plain()
            && self.piece_on(holes[0]).is_some()
            && holes.windows(2).all(|jump| {
                let is_free = !barred.contains(jump[1]);
                barred = barred | HoleSet::only(jump[1]);
                is_free && self.has_short_jump(jump[0], jump[1])
            })
    }

    /// Whether a piece stands between `from` and `to`, next to both, on a straight line.
    #[inline]
    pub(crate) fn has_short_jump(&self, from: Hole, to: Hole) -> bool {
        let supports = HoleSet::around(from) & HoleSet::around(to) & self.occupied();
        (from.class() == to.class()) & (from != to) & !supports.is_empty()
    }

    fn check_end(&self, holes: &[Hole]) -> Result<(), Fault> {
        let (origin, end) = (holes[0], holes[holes.len() - 1]);
        if !self.stops().contains(end) {
            let why = format!("under no_foreign_stops, {} may not stop on {end}", self.turn());
            return Err((Reason::NoForeignStops, why));
        }
        if self.rules().has(Rules::FINISH_CHAINS) && origin.class() == end.class() {
            let graph = JumpGraph::new(self, origin);
            if let Some(onward) = graph.holes(graph.hops(end)).find(|hole| !holes.contains(hole)) {
                let why = format!("under finish_chains, the chain must go on, as to {onward}");
                return Err((Reason::FinishChains, why));
            }
        }
        Ok(())
    }
}

/// The holes strictly between two holes, if a line of the board joins them.
fn holes_between(from: Hole, to: Hole) -> Option<Vec<Hole>> {
    let ((q, r), length) = (from.axial(), from.distance(to) as i8);
    let leads_there = |&(dq, dr): &(i8, i8)| (q + length * dq, r + length * dr) == to.axial();
    let (dq, dr) = DIRECTIONS.into_iter().find(leads_there)?;
    (1..length).map(|steps| Hole::at(q + steps * dq, r + steps * dr)).collect()
}
