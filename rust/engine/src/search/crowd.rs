//! Three armies or more: a search of the mover's own moves, with one predicted reply by each rival.
//!
//! Rivals mind their own way home rather than join forces against one player, but how well they
//! play is not known. So each first move is followed under a few [`Forecast`]s, and costs their
//! mean. The mover likewise only shortens its own way, and so never spoils. Predictions fail more
//! often the further they reach, so each round trusts the rounds behind it only in part.
//!
//! In a team, the mover's cost is instead how far its team trails, as [`Teams`] works that out.

use sternhalma_core::{Color, Move, Position, Rules, Simd, compiled};

use super::budget::NodeCounter;
use super::deepening::Line;
use super::move_list::MoveList;
use super::network::{Accumulator, Change, Head, Network};
use super::root_moves::{RootMove, has_finished, rivals};
use super::team::Teams;
use super::view::View;
use super::{INFINITE, MOVE, TEMPO, stable_sort};
use crate::Random;
use crate::greedy::Greedy;

/// The weight, in percent, of a deeper result against the network's own opinion.
const TRUST: i32 = 70;
/// How much dearer than the best a move may look and still be searched.
const MARGIN: i32 = 60;
/// How far a first move may trail the best, in sum over the forecasts so far, and get the next.
const FORECAST_MARGIN: i32 = 40;
/// What it costs to fill a rival's target for it, which wins it the game under `anti_block`.
const GIFT: i32 = 3 * MOVE;
/// The most moves that are followed from any position but the root.
const MAX_BREADTH: usize = 8;

/// How the rivals are expected to play.
#[derive(Clone, Copy)]
enum Forecast {
    /// As the greedy agent does, with this seed for its ties.
    Greedy(u64),
    /// The move that the network likes best for each.
    Network,
}

/// The cheap kind comes first, since many moves get no further.
const FORECASTS: [Forecast; 3] = [Forecast::Greedy(0), Forecast::Network, Forecast::Greedy(1)];

/// A first move.
#[derive(Clone, Copy)]
struct Candidate {
    root_move: RootMove,
    /// The cost after it, by the network alone.
    estimate: i32,
    /// The cost by the last search, less its bonus.
    cost: i32,
}

/// A position with the sums of the colour that the search is for.
struct Node {
    position: Position,
    sums: Accumulator,
}

/// The search of one position.
pub struct Crowd<'a> {
    network: &'a Network,
    root: Position,
    /// The best first.
    candidates: Vec<Candidate>,
    /// The cost after the first move that means a lead of 0.
    par: i32,
    forecast: Forecast,
    greedy: Greedy,
    list: MoveList,
}

impl<'a> Crowd<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        root: &Position,
        root_moves: &[RootMove],
        network: &'a Network,
    ) -> Crowd<'a> {
        let (view, sums) = (View::of(root.turn()), network.accumulate(root, root.turn()));
        let mut candidates = Vec::with_capacity(root_moves.len());
        let teams = Teams::of(simd, network, root);
        for mut root_move in root_moves.iter().copied() {
            let change = Change::own(view, root_move.chosen);
            let mut estimate = network.cost_after(&sums, change, Head::Waiting);
            if let Some(teams) = &teams {
                estimate = teams.deficit_after(simd, root_move.chosen, estimate);
                // A colour's loss is shared out over its team, so its noise has to be too.
                root_move.bonus /= root.team(root.turn()).count() as i32;
            }
            candidates.push(Candidate { root_move, estimate, cost: estimate - root_move.bonus });
        }
        stable_sort(&mut candidates, |candidate| candidate.cost);
        let mut rival_cost = INFINITE;
        for rival in rivals(root) {
            rival_cost =
                rival_cost.min(network.cost(&network.accumulate(root, rival), Head::Waiting));
        }
        let par = if teams.is_some() { 0 } else { rival_cost - MOVE + TEMPO };
        let (greedy, list) = (Greedy::new(0.0, root.rules().board()), MoveList::new());
        Crowd { network, root: *root, candidates, par, forecast: FORECASTS[0], greedy, list }
    }

    /// Looks `depth` of the mover's own moves ahead. If the budget ends first, this is the best of
    /// the moves that were searched in full, which begin with the best of the last iteration.
    pub fn deepen<S: Simd>(
        &mut self,
        simd: S,
        depth: u32,
        counter: &mut NodeCounter,
    ) -> Option<Line> {
        if depth == 1 {
            counter.spend(self.candidates.len());
            let Candidate { root_move, estimate, .. } = self.candidates[0];
            return Some(Line { moves: vec![root_move.chosen], score: self.par - estimate });
        }
        let sums = self.network.accumulate(&self.root, self.root.turn());
        let root = Node { position: self.root, sums };
        let (mut best_totals, mut best) = ([i32::MAX / 2; FORECASTS.len()], None);
        let breadth = self.candidates.len().min(2 * breadth(depth));
        for rank in 0..breadth {
            let Candidate { root_move: RootMove { chosen, bonus }, estimate, .. } =
                self.candidates[rank];
            let (mut totals, mut total, mut moves) = (best_totals, 0, Vec::new());
            let mut excess = 0;
            for (index, forecast) in FORECASTS.into_iter().enumerate() {
                self.forecast = forecast;
                total += self.follow(simd, &root, (estimate, chosen), depth, &mut moves, counter);
                total -= bonus;
                (totals[index], excess) = (total, total - best_totals[index]);
                if excess > FORECAST_MARGIN {
                    break;
                }
            }
            if counter.is_spent() {
                return best;
            }
            // A move that was given up keeps its distance from the best.
            let cost = (best_totals[FORECASTS.len() - 1] + excess) / FORECASTS.len() as i32;
            self.candidates[rank].cost = cost;
            if self.candidates[..rank].iter().all(|other| cost < other.cost) {
                best = Some(Line { moves, score: self.par - (cost + bonus) });
                best_totals = totals;
            }
        }
        stable_sort(&mut self.candidates[..breadth], |candidate| candidate.cost);
        best
    }

    /// The mover's cost after `chosen`, of which `estimate` is the network's opinion. The moves
    /// that are expected from there on, `chosen` first, replace those of `line`.
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        (estimate, chosen): (i32, Move),
        depth: u32,
        line: &mut Vec<Move>,
        counter: &mut NodeCounter,
    ) -> i32 {
        line.clear();
        line.push(chosen);
        if depth == 1 {
            return estimate;
        }
        let (mover, rules) = (node.position.turn(), node.position.rules());
        let next = self.play_round(simd, node, depth, line, counter);
        match next.position.winner() {
            Some(winner) if rules.has_teams() && rules.same_team(winner, mover) => {
                estimate.min(-TEMPO)
            }
            _ if !rules.has_teams() && has_finished(&next.position, mover) => 0,
            Some(winner) if has_helped(&next.position, mover, winner) => estimate + GIFT,
            None if !counter.is_spent() => {
                // A round takes a move off every team, which leaves a deficit as it is.
                let round = if rules.has_teams() { 0 } else { MOVE };
                let deeper = round + self.best_cost(simd, &next, depth - 1, line, counter);
                (TRUST * deeper + (100 - TRUST) * estimate) / 100
            }
            _ => estimate,
        }
    }

    /// Plays the one move of `line`, and then the rivals' replies, which are added to it.
    fn play_round<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        depth: u32,
        line: &mut Vec<Move>,
        counter: &mut NodeCounter,
    ) -> Node {
        compiled!(simd, {
            let (mover, view) = (node.position.turn(), View::of(node.position.turn()));
            let mut position = node.position.play_unchecked(line[0]);
            let mut sums = self.network.changed(&node.sums, Change::own(view, line[0]));
            while position.turn() != mover && position.winner().is_none() && !counter.is_spent() {
                let reply = match self.forecast {
                    Forecast::Network => predict(simd, self.network, &position, counter),
                    Forecast::Greedy(seed) => {
                        // Moves that are compared meet the same luck.
                        let random = &mut Random::new(seed, depth.into(), position.turn() as u64);
                        let moves = position.moves_with(simd);
                        counter.spend(1);
                        self.greedy.choose(&position, &moves, random)
                    }
                };
                position.advance(reply);
                sums = self.network.changed(&sums, Change::other(view, reply));
                line.push(reply);
            }
            Node { position, sums }
        })
    }

    /// The mover's cost after its best move. The line from there is added to `line`.
    fn best_cost<S: Simd>(
        &mut self,
        simd: S,
        node: &Node,
        depth: u32,
        line: &mut Vec<Move>,
        counter: &mut NodeCounter,
    ) -> i32 {
        let mut cheapest = [(i32::MAX, Move::Pass); MAX_BREADTH];
        let cheapest =
            &mut cheapest[..if depth == 1 { 1 } else { breadth(depth).min(MAX_BREADTH) }];
        let teams = Teams::of(simd, self.network, &node.position);
        rate::<S, 0>(simd, self.network, node, teams.as_ref(), &mut self.list, cheapest, counter);
        let (start, mut lowest, mut tried) = (line.len(), INFINITE, Vec::new());
        for &rated in cheapest.iter().take_while(|rated| rated.0 <= cheapest[0].0 + MARGIN) {
            let cost = self.follow(simd, node, rated, depth, &mut tried, counter);
            if cost < lowest {
                lowest = cost;
                line.truncate(start);
                line.extend(&tried);
            }
        }
        lowest
    }
}

/// How many of the mover's moves are followed with `depth` of them to go.
fn breadth(depth: u32) -> usize {
    1 + depth as usize
}

/// Whether a piece of `color` has counted towards the target of `winner` or of a partner of it.
fn has_helped(position: &Position, color: Color, winner: Color) -> bool {
    let rules = position.rules();
    let is_in = |member| !(position.piece_set(color) & rules.target(member)).is_empty();
    rules.has(Rules::ANTI_BLOCK) && position.team(winner).any(is_in)
}

/// The move that the network likes best for the colour to move, by its own cost alone.
pub fn predict<S: Simd>(
    simd: S,
    network: &Network,
    position: &Position,
    counter: &mut NodeCounter,
) -> Move {
    let sums = compiled!(simd, network.accumulate(position, position.turn()));
    let (node, mut best) = (Node { position: *position, sums }, [(i32::MAX, Move::Pass)]);
    rate::<S, 1>(simd, network, &node, None, &mut MoveList::new(), &mut best, counter);
    best[0].1
}

/// Sorts the moves that gain `MIN_GAIN` rows into `cheapest`, by the mover's cost after each.
fn rate<S: Simd, const MIN_GAIN: usize>(
    simd: S,
    network: &Network,
    node: &Node,
    teams: Option<&Teams>,
    list: &mut MoveList,
    cheapest: &mut [(i32, Move)],
    counter: &mut NodeCounter,
) {
    compiled!(simd, {
        let (moves, view) = (node.position.moves_with(simd), View::of(node.position.turn()));
        let list = list.fill_forward::<MIN_GAIN>(&moves, view);
        for &chosen in list {
            let change = Change::own(view, chosen);
            let cost = network.cost_after_with(simd, &node.sums, change, Head::Waiting);
            let cost = teams.map_or(cost, |teams| teams.deficit_after(simd, chosen, cost));
            let mut place = cheapest.len();
            while place > 0 && cost < cheapest[place - 1].0 {
                place -= 1;
            }
            if place < cheapest.len() {
                cheapest.copy_within(place..cheapest.len() - 1, place + 1);
                cheapest[place] = (cost, chosen);
            }
        }
        counter.spend(list.len());
    })
}
