//! The order in which the holes of a class are eliminated.
//!
//! Taking a hole away joins all its remaining neighbours to each other. The order decides how many
//! edges that adds, and so how long the code is, but never what the code computes.

use std::collections::{BTreeMap, BTreeSet};

/// The holes that each hole has a jump to.
pub type Graph = BTreeMap<usize, BTreeSet<usize>>;
/// Holes in the order of elimination, each with the neighbours that it has when its turn comes.
pub type Order = Vec<(usize, Vec<usize>)>;

/// The cheapest of a few good orders.
pub fn best(graph: &Graph) -> Order {
    let orders = (0..40).map(|seed| least_fill(graph.clone(), seed));
    depth_first(&orders.min_by_key(cost).expect("some order was tried"))
}

pub fn pairs(holes: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    (0..holes.len()).flat_map(move |i| holes[i + 1..].iter().map(move |&other| (holes[i], other)))
}

/// Always eliminates a hole that adds about the fewest edges. `seed` varies which.
fn least_fill(mut graph: Graph, mut seed: usize) -> Order {
    let mut order = Order::new();
    loop {
        let choices = graph.iter().map(|(&hole, near)| (hole, Vec::from_iter(near.clone())));
        let Some((hole, near)) = choices.min_by_key(|(_, near)| {
            seed = (seed * 75 + 74) % 65537;
            let added = pairs(near).filter(|(one, other)| !graph[one].contains(other)).count();
            10 * added + 3 * near.len() + seed % 15
        }) else {
            return order;
        };
        graph.remove(&hole);
        for one in &near {
            let theirs = graph.entry(*one).or_default();
            theirs.extend(&near);
            theirs.retain(|other| ![hole, *one].contains(other));
        }
        order.push((hole, near));
    }
}

/// The operations of one factoring and a few solves.
fn cost(order: &Order) -> usize {
    order.iter().map(|(_, near)| pairs(near).count() + 8 * near.len()).sum()
}

/// An order with the same edges, in which each part of the graph is finished before the next is
/// begun. Fewer values are then alive at once, and they fit the registers.
fn depth_first(order: &Order) -> Order {
    let turn = |hole: &usize| order.iter().position(|(other, _)| other == hole);
    let (mut waiting, mut reversed) = (vec![order.len() - 1], Order::new());
    while let Some(parent) = waiting.pop() {
        reversed.push(order[parent].clone());
        let is_child = |&at: &usize| order[at].1.iter().filter_map(turn).min() == Some(parent);
        waiting.extend((0..parent).filter(is_child));
    }
    reversed.into_iter().rev().collect()
}
