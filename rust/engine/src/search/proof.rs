//! Proving that a colour wins within some plies, whatever all the others do.
//!
//! Under `play_on`, to win is to take the first place. In a team, the partners join in the attack.
//!
//! Every move is tried, backward ones too. The search stays small because a colour needs a move
//! for each piece outside its target, and it gives up when it has used its allowance of nodes.

use sternhalma_core::{Color, Move, Position, Rules, Simd, compiled};

use super::budget::NodeCounter;
use super::move_list::MoveList;
use super::stable_sort;
use super::view::View;

/// A forced win.
pub struct Proof {
    /// Whether the win is that of the mover, or of its team.
    pub is_won: bool,
    pub plies: u32,
    /// A line to the win, in which the others hold out as long as they can.
    pub line: Vec<Move>,
}

/// The allowance ran out, or the budget of the whole search.
struct GaveUp;

/// Looks for the quickest forced win of one position, a ply further at a time.
pub struct Prover<'a> {
    root: Position,
    /// The moves that the mover may win by.
    first_moves: &'a [Move],
    /// Nobody can force a win in this many plies.
    refuted: u32,
    nodes_left: u64,
}

impl<'a> Prover<'a> {
    pub fn new(root: &Position, first_moves: &'a [Move]) -> Prover<'a> {
        Prover { root: *root, first_moves, refuted: 0, nodes_left: 0 }
    }

    /// A win in one move, which is found whatever the budget.
    pub fn immediate(&self) -> Option<Proof> {
        let winner = self.root.turn();
        let wins =
            |chosen: &&Move| has_won(&self.root.play_unchecked(**chosen), winner) == Some(true);
        let &chosen = self.first_moves.iter().find(wins)?;
        Some(Proof { is_won: true, plies: 1, line: vec![chosen] })
    }

    /// Goes on from the last call, up to `plies` and for about `allowance` nodes.
    pub fn prove<S: Simd>(
        &mut self,
        simd: S,
        plies: u32,
        allowance: u64,
        counter: &mut NodeCounter,
    ) -> Option<Proof> {
        self.nodes_left = allowance;
        let root = self.root;
        for plies in self.refuted + 1..=plies {
            for winner in root.teams() {
                if self.wins(simd, &root, winner, plies, true, counter).ok()? {
                    // The line repeats a part of the work that has just been done.
                    self.nodes_left = u64::MAX;
                    let line = self.line(simd, winner, plies, counter).ok()?;
                    let is_won = root.rules().same_team(winner, root.turn());
                    return Some(Proof { is_won, plies, line });
                }
            }
            self.refuted = plies;
        }
        None
    }

    /// Whether `attacker` forces a win within `plies`.
    fn wins<S: Simd>(
        &mut self,
        simd: S,
        position: &Position,
        attacker: Color,
        plies: u32,
        is_root: bool,
        counter: &mut NodeCounter,
    ) -> Result<bool, GaveUp> {
        if let Some(is_won) = has_won(position, attacker) {
            return Ok(is_won);
        }
        if !position.team(attacker).all(|member| is_within_reach(position, member, plies)) {
            return Ok(false);
        }
        let is_attacking = position.rules().same_team(position.turn(), attacker);
        for chosen in self.moves(simd, position, is_root && is_attacking, counter)? {
            let child = position.play_unchecked(chosen);
            if self.wins(simd, &child, attacker, plies - 1, false, counter)? == is_attacking {
                return Ok(is_attacking);
            }
        }
        Ok(!is_attacking)
    }

    /// The moves of a position, those that gain most first.
    fn moves<S: Simd>(
        &mut self,
        simd: S,
        position: &Position,
        is_restricted: bool,
        counter: &mut NodeCounter,
    ) -> Result<Vec<Move>, GaveUp> {
        let view = View::of(position.turn());
        let mut moves = if is_restricted {
            self.first_moves.to_vec()
        } else {
            let moves = compiled!(simd, position.moves_with(simd));
            MoveList::new().fill(&moves, view, MoveList::ANY_GAIN).to_vec()
        };
        counter.spend(moves.len());
        self.nodes_left = self.nodes_left.saturating_sub(moves.len() as u64);
        if self.nodes_left == 0 || counter.is_spent() {
            return Err(GaveUp);
        }
        stable_sort(&mut moves, |&chosen| -i32::from(view.gain(chosen)));
        Ok(moves)
    }

    /// The line of a win that takes exactly `plies`.
    fn line<S: Simd>(
        &mut self,
        simd: S,
        attacker: Color,
        plies: u32,
        counter: &mut NodeCounter,
    ) -> Result<Vec<Move>, GaveUp> {
        let (mut position, mut line) = (self.root, Vec::new());
        for left in (0..plies).rev() {
            let is_attacking = position.rules().same_team(position.turn(), attacker);
            for chosen in self.moves(simd, &position, line.is_empty() && is_attacking, counter)? {
                let child = position.play_unchecked(chosen);
                let is_best = if is_attacking {
                    self.wins(simd, &child, attacker, left, false, counter)?
                } else {
                    left == 0 || !self.wins(simd, &child, attacker, left - 1, false, counter)?
                };
                if is_best {
                    position = child;
                    line.push(chosen);
                    break;
                }
            }
        }
        Ok(line)
    }
}

/// Whether first place has gone to the team of `color`, once it has gone.
fn has_won(position: &Position, color: Color) -> Option<bool> {
    position.places().next().map(|first| position.rules().same_team(first, color))
}

/// Whether `plies` are enough to bring a piece to every hole that `attacker` lacks.
fn is_within_reach(position: &Position, attacker: Color, plies: u32) -> bool {
    let turns = std::iter::successors(Some(position.turn()), |&color| Some(position.after(color)));
    let own_moves = turns.take(plies as usize).filter(|&color| color == attacker).count();
    // Rivals fill the target only if they must, but a proof may not miss that.
    let empty = (position.rules().target(attacker) - position.occupied()).len();
    position.outstanding(attacker) <= own_moves
        || position.rules().has(Rules::ANTI_BLOCK) && empty.max(1) <= plies as usize
}
