//! The tree of one game: going down to a leaf, and bringing its value back up.

use sternhalma_core::{Color, Position, Progress, SetupError, Simd};
use sternhalma_engine::{Random, reserve};

use super::Selection;
use super::gumbel::Halving;
use super::node::{Edge, Node, Untried};
use crate::memory::claim;
use crate::slot::Slot;
use crate::{Seats, encoding};

/// What a simulation may add to a tree in small allocations: its node's moves, and an edge.
pub const SIMULATION_BYTES: usize = 1 << 10;
/// The same for a root, which opens all its moves.
const ROOT_BYTES: usize = 8 << 10;

/// An edge on the way to a leaf, with the seat that plays it.
#[derive(Clone, Copy)]
struct Step {
    node: u32,
    edge: u16,
    seat: u8,
}

/// A position that waits for its value.
pub struct Leaf {
    pub slot: Slot,
    /// What breaks the ties between its moves.
    pub lots: u64,
    /// Its part of [`Tree::steps`]. It is empty for the root.
    path: std::ops::Range<usize>,
}

/// A root, the index of the move to play there, and the policy target.
type Choice<'a> = (&'a Node, usize, Vec<f64>);

/// What one search has drawn and counted at the root.
enum RootState {
    Priors(Vec<f64>),
    Halving(Halving),
}

pub struct Tree {
    pub root: Slot,
    seats: Seats,
    /// The ply at which the game is scored, if it is.
    scored_at: Option<u32>,
    /// The root first. There is none until the root has been evaluated.
    nodes: Vec<Node>,
    root_state: Option<RootState>,
    random: Random,
    lots: u64,
    /// What a win is worth: 1, or more than any value of an evaluator that goes beyond that.
    unit: f64,
    /// Whether this search plans more simulations where it needs them to try each considered move.
    is_elastic: bool,
    /// The simulations that this search plans, and those that it has begun.
    pub planned: u32,
    pub begun: u32,
    pub leaves: Vec<Leaf>,
    steps: Vec<Step>,
}

impl Tree {
    pub fn new(root: Slot, seats: Seats, scored_at: Option<u32>) -> Tree {
        Tree {
            root,
            seats,
            scored_at,
            nodes: Vec::new(),
            root_state: None,
            random: Random::new(0, 0, 0),
            lots: 0,
            unit: 1.0,
            is_elastic: false,
            planned: 0,
            begun: 0,
            leaves: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Whether the tree is about this game. Before a scored limit, the ply matters too.
    pub fn has_root(&self, root: &Slot) -> bool {
        (root.position, root.is_over) == (self.root.position, self.root.is_over)
            && (self.scored_at.is_none() || root.plies == self.root.plies)
    }

    /// Begins a search from `root`. What is known is kept only if it is about that game.
    pub fn begin(&mut self, root: &Slot, simulations: u32, is_elastic: bool, mut random: Random) {
        self.cancel();
        if !self.has_root(root) || root.is_over {
            self.nodes.clear();
        }
        if self.nodes.is_empty() {
            self.unit = 1.0;
        }
        (self.lots, self.is_elastic) = (random.bits(), is_elastic);
        (self.root, self.root_state, self.random) = (*root, None, random);
        (self.planned, self.begun) = (if root.is_over { 0 } else { simulations }, 0);
    }

    /// Whether the root waits for its first evaluation.
    pub fn is_unevaluated(&self) -> bool {
        self.nodes.is_empty() && !self.root.is_over
    }

    pub fn select_root(&mut self) -> Result<(), SetupError> {
        if self.is_unevaluated() {
            self.make_room()?;
            self.leaves.push(Leaf { slot: self.root, lots: self.lots, path: 0..0 });
        }
        Ok(())
    }

    /// Begins up to `count` simulations, and with `is_capped` no more than were planned. Those
    /// that end the game are finished at once. If `progress` was stopped, the leaves mean nothing.
    #[inline(always)]
    pub fn select<S: Simd>(
        &mut self,
        simd: S,
        selection: &Selection,
        count: u32,
        is_capped: bool,
        progress: &Progress,
    ) -> Result<(), SetupError> {
        if self.nodes.is_empty() {
            return Ok(());
        }
        self.prepare_root(selection)?;
        let left = if is_capped { self.planned.saturating_sub(self.begun) } else { count };
        for _ in 0..count.min(left) {
            let must_wait = matches!(&self.root_state, Some(RootState::Halving(halving)) if halving.is_between_phases());
            self.make_room()?;
            if must_wait && !self.leaves.is_empty()
                || progress.is_stopped()
                || !self.descend(simd, selection)
            {
                break;
            }
        }
        Ok(())
    }

    /// Makes room for one more leaf, and for the nodes that the leaves will become.
    #[inline(always)]
    fn make_room(&mut self) -> Result<(), SetupError> {
        /// Deeper paths are rare, and their few bytes are within the margin of a claim.
        const USUAL_STEPS: usize = 8;
        grow(&mut self.nodes, self.leaves.len() + 1)?;
        grow(&mut self.steps, USUAL_STEPS)?;
        grow(&mut self.leaves, 1)
    }

    fn prepare_root(&mut self, selection: &Selection) -> Result<(), SetupError> {
        if self.root_state.is_none() {
            claim(ROOT_BYTES)?;
            let (root, random) = (&mut self.nodes[0], &mut self.random);
            root.open_all();
            self.root_state = Some(match selection {
                Selection::Puct(puct) => RootState::Priors(puct.root_priors(root, random)),
                Selection::Gumbel(gumbel) => {
                    if self.is_elastic {
                        self.planned = self.planned.max(gumbel.width(root) as u32);
                    }
                    RootState::Halving(gumbel.halving(
                        root,
                        &self.root.position,
                        self.planned,
                        random,
                    ))
                }
            });
        }
        Ok(())
    }

    /// Goes down to a new leaf. Returns false, and changes nothing, if that is already waiting.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, selection: &Selection) -> bool {
        let (first, mut position, mut index) = (self.steps.len(), self.root.position, 0);
        let is_waiting = loop {
            let (node, seat) = (&mut self.nodes[index], self.seats.seat(position.turn()));
            let chosen = match (selection, self.root_state.as_ref().filter(|_| index == 0)) {
                (Selection::Puct(puct), Some(RootState::Priors(priors))) => {
                    puct.choose_at_root(node, seat, self.unit, priors)
                }
                (Selection::Gumbel(gumbel), Some(RootState::Halving(halving))) => {
                    gumbel.choose_at_root(node, halving)
                }
                (Selection::Puct(puct), _) => puct.choose(node, seat, self.unit),
                (Selection::Gumbel(gumbel), _) => gumbel.choose(node),
            };
            self.steps.push(Step { node: index as u32, edge: chosen as u16, seat: seat as u8 });
            let edge = &mut node.edges[chosen];
            edge.pending += 1;
            play(simd, &mut position, edge.action);
            if edge.child == 0 {
                break edge.pending > 1;
            }
            index = edge.child as usize;
        };
        let path = first..self.steps.len();
        if is_waiting {
            self.withdraw(first);
            return false;
        }
        self.begun += 1;
        if let Some(RootState::Halving(halving)) = &mut self.root_state {
            halving.count(self.steps[first].edge.into());
        }
        let plies = self.root.plies.saturating_add(path.len() as u32);
        if self.has_result(&position, plies) {
            self.back_up(path, &self.final_values(&position, plies));
            self.steps.truncate(first);
        } else {
            let moves = position.moves_with(simd);
            let slot = Slot { position, moves, plies, is_over: false, is_reported: false };
            self.leaves.push(Leaf { slot, lots: self.lots, path });
        }
        true
    }

    /// Whether the game is won after so many plies, on the board or by score.
    #[inline(always)]
    fn has_result(&self, position: &Position, plies: u32) -> bool {
        position.winner().is_some() || self.scored_at.is_some_and(|limit| plies >= limit)
    }

    /// The places of a game that has a result, and none for any other.
    fn places(&self, position: &Position, plies: u32) -> impl Iterator<Item = Color> {
        self.has_result(position, plies).then(|| position.scored_places()).into_iter().flatten()
    }

    /// The rewards of those places, by seat and in the unit of this tree.
    fn final_values(&self, position: &Position, plies: u32) -> [f64; 6] {
        self.seats.rewards(self.places(position, plies)).map(|reward| self.unit * reward)
    }

    /// Makes a node of each leaf, from the next answer: its moves, and its values from the mover on.
    pub fn expand<'a>(&mut self, answers: impl Iterator<Item = (Vec<Untried>, &'a [f64])>) {
        for (index, (untried, by_plane)) in (0..self.leaves.len()).zip(answers) {
            let (slot, path) = (&self.leaves[index].slot, self.leaves[index].path.clone());
            let (mover, mut values) = (self.seats.seat(slot.position.turn()), [0.0; 6]);
            values[..by_plane.len()].copy_from_slice(by_plane);
            values[..by_plane.len()].rotate_right(mover);
            let values = self.seats.pooled(values);
            self.unit =
                by_plane.iter().fold(self.unit, |unit, value| unit.max(2.0 * value.abs() - 1.0));
            if let Some(&Step { node, edge, .. }) = self.steps[path.clone()].last() {
                self.nodes[node as usize].edges[usize::from(edge)].child = self.nodes.len() as u32;
            }
            self.nodes.push(Node::new(untried, &values, mover));
            self.back_up(path, &values);
        }
        self.leaves.clear();
        self.steps.clear();
    }

    #[inline(always)]
    fn back_up(&mut self, path: std::ops::Range<usize>, values: &[f64; 6]) {
        for &Step { node, edge, seat } in &self.steps[path] {
            let node = &mut self.nodes[node as usize];
            node.visits += 1;
            node.totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
            let edge = &mut node.edges[usize::from(edge)];
            (edge.pending, edge.visits) = (edge.pending - 1, edge.visits + 1);
            edge.value += (values[usize::from(seat)] - edge.value) / f64::from(edge.visits);
        }
    }

    /// Takes back the steps from `first` on.
    fn withdraw(&mut self, first: usize) {
        for Step { node, edge, .. } in self.steps.drain(first..) {
            self.nodes[node as usize].edges[usize::from(edge)].pending -= 1;
        }
    }

    /// Forgets the leaves that wait.
    pub fn cancel(&mut self) {
        self.withdraw(0);
        self.leaves.clear();
    }

    /// The root's values from the mover on, and its choice unless the game is over.
    pub fn decide(
        &mut self,
        selection: &Selection,
    ) -> Result<(Vec<f64>, Option<Choice<'_>>), SetupError> {
        let position = self.root.position;
        let by_plane = |seats: Seats, values: [f64; 6]| {
            Vec::from_iter(encoding::plane_colors(&position).map(|color| values[seats.seat(color)]))
        };
        if self.nodes.is_empty() {
            return Ok((by_plane(self.seats, self.final_values(&position, self.root.plies)), None));
        }
        self.prepare_root(selection)?;
        let root = &self.nodes[0];
        let (chosen, policy) = match (selection, &self.root_state) {
            (Selection::Gumbel(gumbel), Some(RootState::Halving(halving))) => {
                gumbel.decide(root, halving)
            }
            (Selection::Puct(puct), _) => puct.decide(root, &mut self.random),
            (Selection::Gumbel(_), _) => unreachable!("the root was prepared for this selection"),
        };
        let is_drawn = matches!(selection, Selection::Puct(puct) if puct.temperature > 0.0);
        let win = root.edges.iter().position(|edge| !is_drawn && self.is_known_win(edge));
        let chosen = win.filter(|_| !self.is_known_win(&root.edges[chosen])).unwrap_or(chosen);
        let values = root.totals.map(|total| total / f64::from(root.visits));
        Ok((by_plane(self.seats, values), Some((root, chosen, policy))))
    }

    /// Whether a move of the root has been seen to win at once. No estimate outweighs that.
    fn is_known_win(&self, edge: &Edge) -> bool {
        let position = &self.root.position;
        let ends_game = edge.visits > 0 && edge.child == 0;
        ends_game
            && encoding::decode(position, edge.action.into()).is_some_and(|chosen| {
                let (end, plies) =
                    (position.play_unchecked(chosen), self.root.plies.saturating_add(1));
                let winner = self.places(&end, plies).next();
                winner.is_some_and(|winner| position.rules().same_team(winner, position.turn()))
            })
    }

    /// Keeps the subtree of `action`, unless it has more than `most_nodes` or does not fit.
    pub fn advance<S: Simd>(&mut self, simd: S, action: i64, most_nodes: usize) {
        self.cancel();
        let mut old = std::mem::take(&mut self.nodes);
        let mut edges = old.first().into_iter().flat_map(|root| &root.edges);
        let Some(&edge) = edges.find(|edge| i64::from(edge.action) == action && edge.child > 0)
        else {
            return;
        };
        play(simd, &mut self.root.position, edge.action);
        self.root.plies = self.root.plies.saturating_add(1);
        // Each node below the root came with one visit to this edge.
        if grow(&mut self.nodes, old.len().min(edge.visits as usize)).is_err() {
            return;
        }
        self.nodes.push(std::mem::take(&mut old[edge.child as usize]));
        let mut next = 0;
        while next < self.nodes.len() {
            for edge in 0..self.nodes[next].edges.len() {
                let place = self.nodes.len() as u32;
                let child = &mut self.nodes[next].edges[edge].child;
                if *child > 0 {
                    let moved = std::mem::take(&mut old[std::mem::replace(child, place) as usize]);
                    self.nodes.push(moved);
                }
            }
            next += 1;
        }
        if self.nodes.len() > most_nodes {
            self.nodes = Vec::new();
        }
    }
}

/// Makes room for `additional` items, and leaves the margin of a [`claim`].
#[inline(always)]
fn grow<T>(items: &mut Vec<T>, additional: usize) -> Result<(), SetupError> {
    if items.capacity() - items.len() < additional {
        let wanted = (items.len() + additional).max(2 * items.capacity());
        claim(wanted * size_of::<T>())?;
        reserve(items, wanted - items.len(), "a tree of this search")?;
    }
    Ok(())
}

#[inline(always)]
fn play<S: Simd>(simd: S, position: &mut Position, action: u16) {
    let chosen = encoding::decode(position, action.into()).expect("an edge is a legal move");
    position.advance_normalized(simd, chosen);
}
