//! The tree of one game: going down to a leaf, and bringing its value back up.

use sternhalma_core::{Position, Simd};
use sternhalma_engine::Random;

use super::Selection;
use super::gumbel::Halving;
use super::node::{Node, Untried};
use crate::slot::Slot;
use crate::{Seats, encoding, rewards};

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
    /// The root first. There is none until the root has been evaluated.
    nodes: Vec<Node>,
    root_state: Option<RootState>,
    random: Random,
    /// The simulations that this search plans, and those that it has begun.
    pub planned: u32,
    pub begun: u32,
    pub leaves: Vec<Leaf>,
    steps: Vec<Step>,
}

impl Tree {
    pub fn new(root: Slot, seats: Seats) -> Tree {
        let (nodes, leaves, steps) = Default::default();
        let random = Random::new(0, 0, 0);
        Tree { root, seats, nodes, root_state: None, random, planned: 0, begun: 0, leaves, steps }
    }

    /// Begins a search from `root`. What is known is kept only if it is about that position.
    pub fn begin(&mut self, root: &Slot, simulations: u32, random: Random) {
        self.cancel();
        if root.position != self.root.position || root.is_over {
            self.nodes.clear();
        }
        (self.root, self.root_state, self.random) = (*root, None, random);
        (self.planned, self.begun) = (if root.is_over { 0 } else { simulations }, 0);
    }

    /// Whether the root waits for its first evaluation.
    pub fn is_unevaluated(&self) -> bool {
        self.nodes.is_empty() && !self.root.is_over
    }

    pub fn select_root(&mut self) {
        if self.is_unevaluated() {
            self.leaves.push(Leaf { slot: self.root, path: 0..0 });
        }
    }

    /// Begins up to `count` simulations. Those that end the game are finished at once.
    #[inline(always)]
    pub fn select<S: Simd>(&mut self, simd: S, selection: &Selection, count: u32) {
        if self.nodes.is_empty() {
            return;
        }
        self.prepare_root(selection);
        for _ in 0..count {
            let must_wait = matches!(&self.root_state, Some(RootState::Halving(halving)) if halving.is_between_phases());
            if must_wait && !self.leaves.is_empty() || !self.descend(simd, selection) {
                break;
            }
        }
    }

    fn prepare_root(&mut self, selection: &Selection) {
        if self.root_state.is_none() {
            let (root, random) = (&mut self.nodes[0], &mut self.random);
            root.open_all();
            self.root_state = Some(match selection {
                Selection::Puct(puct) => RootState::Priors(puct.root_priors(root, random)),
                Selection::Gumbel(gumbel) => {
                    RootState::Halving(gumbel.halving(root, self.planned, random))
                }
            });
        }
    }

    /// Goes down to a new leaf. Returns false, and changes nothing, if that is already waiting.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, selection: &Selection) -> bool {
        let (first, mut position, mut index) = (self.steps.len(), self.root.position, 0);
        let is_waiting = loop {
            let (node, seat) = (&mut self.nodes[index], self.seats.seat(position.turn()));
            let chosen = match (selection, self.root_state.as_ref().filter(|_| index == 0)) {
                (Selection::Puct(puct), Some(RootState::Priors(priors))) => {
                    puct.choose_at_root(node, seat, priors)
                }
                (Selection::Gumbel(gumbel), Some(RootState::Halving(halving))) => {
                    gumbel.choose_at_root(node, halving)
                }
                (Selection::Puct(puct), _) => puct.choose(node, seat),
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
        if position.winner().is_some() {
            self.back_up(path, &self.final_values(&position));
            self.steps.truncate(first);
        } else {
            let (moves, plies) =
                (position.moves_with(simd), self.root.plies.saturating_add(path.len() as u32));
            let slot = Slot { position, moves, plies, is_over: false, is_reported: false };
            self.leaves.push(Leaf { slot, path });
        }
        true
    }

    /// The rewards of a game that is won, by seat. They are 0 for any other.
    fn final_values(&self, position: &Position) -> [f64; 6] {
        let ranking =
            if position.winner().is_some() { self.seats.ranking(position) } else { Vec::new() };
        let mut values = [0.0; 6];
        values
            .iter_mut()
            .zip(rewards(self.seats.count(), &ranking))
            .for_each(|(cell, value)| *cell = value);
        values
    }

    /// Makes a node of each leaf, from the next answer: its moves, and its values from the mover on.
    pub fn expand<'a>(&mut self, answers: impl Iterator<Item = (Vec<Untried>, &'a [f64])>) {
        for (index, (untried, by_plane)) in (0..self.leaves.len()).zip(answers) {
            let (slot, path) = (&self.leaves[index].slot, self.leaves[index].path.clone());
            let (mover, mut values) = (self.seats.seat(slot.position.turn()), [0.0; 6]);
            values[..by_plane.len()].copy_from_slice(by_plane);
            values[..by_plane.len()].rotate_right(mover);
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
    fn cancel(&mut self) {
        self.withdraw(0);
        self.leaves.clear();
    }

    /// The root's values from the mover on, and its choice unless the game is over.
    pub fn decide(&mut self, selection: &Selection) -> (Vec<f64>, Option<Choice<'_>>) {
        let position = self.root.position;
        let by_plane = |seats: Seats, values: [f64; 6]| {
            Vec::from_iter(encoding::plane_colors(&position).map(|color| values[seats.seat(color)]))
        };
        if self.nodes.is_empty() {
            return (by_plane(self.seats, self.final_values(&position)), None);
        }
        self.prepare_root(selection);
        let root = &self.nodes[0];
        let (chosen, policy) = match (selection, &self.root_state) {
            (Selection::Gumbel(gumbel), Some(RootState::Halving(halving))) => {
                gumbel.decide(root, halving)
            }
            (Selection::Puct(puct), _) => puct.decide(root, &mut self.random),
            (Selection::Gumbel(_), _) => unreachable!("the root was prepared for this selection"),
        };
        (
            by_plane(self.seats, root.totals.map(|total| total / f64::from(root.visits))),
            Some((root, chosen, policy)),
        )
    }

    /// Keeps the subtree of `action`, unless it has more than `most_nodes`.
    pub fn advance<S: Simd>(&mut self, simd: S, action: i64, most_nodes: usize) {
        self.cancel();
        let mut old = std::mem::take(&mut self.nodes);
        let mut edges = old.first().into_iter().flat_map(|root| &root.edges);
        let Some(&edge) = edges.find(|edge| i64::from(edge.action) == action && edge.child > 0)
        else {
            return;
        };
        play(simd, &mut self.root.position, edge.action);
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

#[inline(always)]
fn play<S: Simd>(simd: S, position: &mut Position, action: u16) {
    let chosen = encoding::decode(position, action.into()).expect("an edge is a legal move");
    position.advance_normalized(simd, chosen);
}
