//! The code of the elimination, which `src/movegen/sliced/jumps.rs` explains.

use std::collections::BTreeMap;

use crate::order::{Order, pairs};

/// By the [`ends`] of an edge, the expression for the lanes in which the edge exists.
pub type Edges = BTreeMap<[usize; 2], String>;

pub fn ends(one: usize, other: usize) -> [usize; 2] {
    [one.min(other), one.max(other)]
}

/// The code that joins the neighbours of each hole through it, and how many edges it stores.
/// Afterwards `edges` says where each edge is found. The class begins with the hole `first`.
pub fn factor(order: &Order, first: usize, edges: &mut Edges) -> (String, usize) {
    let (mut code, mut slots) = (String::new(), 0);
    for (hole, near) in order {
        let at = hole - first;
        let edge = |edges: &Edges, other| edges[&ends(*hole, other)].clone();
        for (one, other) in pairs(near) {
            let (into, out_of) = (edge(edges, one), edge(edges, other));
            let name = format!("edge_{one}_{other}");
            let known = edges.insert(ends(one, other), name.clone());
            let known = known.map_or(String::new(), |known| format!(" | {known}"));
            code += &format!("let {name} = {into}.without(closed[{at}]) & {out_of}{known};\n");
        }
        // These edges are now final. One that is still a plain jump needs no copy.
        for &other in near {
            if edge(edges, other).starts_with("edge") {
                code += &format!("filled[{slots}] = {};\n", edge(edges, other));
                edges.insert(ends(*hole, other), format!("filled[{slots}]"));
                slots += 1;
            }
        }
    }
    (code, slots)
}

/// The passes over one factored class. Within them, holes count from its `first`.
pub struct Passes<'a> {
    pub order: &'a Order,
    pub edges: &'a Edges,
    pub first: usize,
}

impl Passes<'_> {
    /// Sets `at_<hole>`: the lanes that are `known`, and those that arrive from `others` if the
    /// hole is open.
    fn reach(&self, hole: usize, known: Option<String>, others: &[usize]) -> String {
        let via =
            |&from: &usize| format!("at_{} & {}", from - self.first, self.edges[&ends(hole, from)]);
        let arrivals = Vec::from_iter(others.iter().map(via)).join(" | ");
        let arrivals = format!("Bits::without({arrivals}, closed[{}])", hole - self.first);
        let terms = Vec::from_iter(known.into_iter().chain(others.first().map(|_| arrivals)));
        format!("let at_{} = {};\n", hole - self.first, terms.join(" | "))
    }

    /// The earlier neighbours of `hole`.
    fn earlier(&self, hole: usize) -> Vec<usize> {
        self.order.iter().filter(|(_, near)| near.contains(&hole)).map(|(one, _)| *one).collect()
    }

    /// Carries sources on any holes up the order.
    pub fn forward(&self) -> String {
        let step = |&(hole, _): &(usize, _)| {
            let at = hole - self.first;
            let reach = self.reach(hole, Some(format!("sources[{at}]")), &self.earlier(hole));
            format!("{reach}reached[{at}] = at_{at};\n")
        };
        self.order.iter().map(step).collect()
    }

    /// Adds sources on one hole. Going up the order, they can come to only a few others.
    pub fn forward_from(&self, source: usize) -> String {
        let (mut code, mut path) = (String::new(), Vec::new());
        for &(hole, _) in self.order {
            let (at, mut earlier) = (hole - self.first, self.earlier(hole));
            earlier.retain(|other| path.contains(other));
            if hole == source || !earlier.is_empty() {
                code += &self.reach(hole, (hole == source).then(|| "lanes".into()), &earlier);
                code += &format!("reached[{at}] = reached[{at}] | at_{at};\n");
                path.push(hole);
            }
        }
        code
    }

    /// Carries what is reached down the order, and runs `finish` on each hole.
    fn back(&self, mut finish: impl FnMut(usize) -> String) -> String {
        let step = |(hole, later): &(usize, Vec<usize>)| {
            let at = hole - self.first;
            self.reach(*hole, Some(format!("reached[{at}]")), later) + &finish(at) + "\n"
        };
        self.order.iter().rev().map(step).collect()
    }

    /// Goes back, and keeps what is reached. The last hole of the order is final already.
    pub fn keep_back(&self) -> String {
        let last = self.order.last().map(|(hole, _)| hole - self.first);
        let keep = |at| (Some(at) != last).then(|| format!("reached[{at}] = at_{at};"));
        self.back(|at| keep(at).unwrap_or_default())
    }

    /// Goes back, but counts the holes instead of keeping them, and leaves them clear.
    pub fn count_back(&self) -> String {
        let mut adder = Adder::default();
        let mut code: String = (0..6).map(|one| adder.add(0, format!("ones[{one}]"))).collect();
        code +=
            &self.back(|at| format!("reached[{at}] = zero;\n{}", adder.add(0, format!("at_{at}"))));
        for bit in 0..COUNT_BITS {
            code += &adder.add(bit, format!("count[{bit}]"));
            if adder.waiting[bit].len() == 2 {
                code += &adder.add(bit, "zero".into());
            }
            code += &format!("count[{bit}] = {};\n", adder.waiting[bit][0]);
        }
        code
    }
}

const COUNT_BITS: usize = 10;

/// A carry-save adder.
#[derive(Default)]
struct Adder {
    /// By bit, the planes that wait until there are three of them.
    waiting: [Vec<String>; COUNT_BITS + 1],
    sums: usize,
}

impl Adder {
    fn add(&mut self, bit: usize, plane: String) -> String {
        self.waiting[bit].push(plane);
        if self.waiting[bit].len() < 3 {
            return String::new();
        }
        self.sums += 1;
        let (sum, carry) = (format!("sum_{}", self.sums), format!("_carry_{}", self.sums));
        let planes = std::mem::replace(&mut self.waiting[bit], vec![sum.clone()]).join(", ");
        format!("let ({sum}, {carry}) = full_add({planes});\n") + &self.add(bit + 1, carry)
    }
}
