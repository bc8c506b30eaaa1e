//! The holes of the star as planes, and the code that needs nothing but their places.

use crate::grid::{DIRECTIONS, code_at};
use crate::order::Graph;
use crate::passes::{Edges, ends};

/// The code and the coordinates of the hole of each plane.
pub struct Star(Vec<(u8, (i8, i8))>);

/// The lanes in which `hole` is taken, as a part of a `View`.
fn taken(hole: usize) -> String {
    match hole {
        ..36 => format!("taken.large[{}][{}]", hole / 12, hole % 12),
        36 => "taken.center[0]".into(),
        _ => format!("taken.small[{}][{}]", (hole - 37) / 28, (hole - 37) % 28),
    }
}

impl Star {
    /// A third of a turn takes class 1 to 2, 2 to 3, and class 0 to itself. So the planes are three
    /// thirds of class 0, the centre, and the three small classes, each the last one turned.
    pub fn new() -> Star {
        let turned = |(q, r): (i8, i8)| (r, -q - r);
        let square = || (-8..=8).flat_map(|r| (-8..=8).map(move |q| (q, r)));
        let of_class = |class| {
            square().filter(move |&(q, r)| code_at(q, r).is_some_and(|code| code / 64 == class))
        };
        let thrice = |holes: Vec<(i8, i8)>| {
            (0..3).flat_map(move |turns| {
                Vec::from_iter(
                    holes.iter().map(|&hole| (0..turns).fold(hole, |hole, _| turned(hole))),
                )
            })
        };
        let third = of_class(0).filter(|&hole| hole > turned(hole).max(turned(turned(hole))));
        let holes = thrice(third.collect()).chain([(0, 0)]).chain(thrice(of_class(1).collect()));
        let star = Star(holes.filter_map(|(q, r)| Some((code_at(q, r)?, (q, r)))).collect());
        assert!(star.0.len() == 121 && star.0.is_sorted_by_key(|(code, _)| code / 64));
        star
    }

    pub fn codes(&self) -> Vec<u8> {
        self.0.iter().map(|&(code, _)| code).collect()
    }

    fn class(&self, class: u8) -> impl Iterator<Item = usize> {
        (0..self.0.len()).filter(move |&hole| self.0[hole].0 / 64 == class)
    }

    fn next(&self, hole: usize, direction: usize) -> Option<usize> {
        let ((q, r), (dq, dr)) = (self.0[hole].1, DIRECTIONS[direction]);
        self.0.iter().position(|&(_, place)| place == (q + dq, r + dr))
    }

    /// The support and the landing of each jump from `hole`.
    fn hops(&self, hole: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..6).filter_map(move |direction| {
            let support = self.next(hole, direction)?;
            Some((support, self.next(support, direction)?))
        })
    }

    /// The jumps of a class. Each exists where its support is taken.
    pub fn jumps(&self, class: u8) -> (Graph, Edges) {
        let (mut graph, mut edges) = (Graph::new(), Edges::new());
        for from in self.class(class) {
            for (support, to) in self.hops(from) {
                graph.entry(from).or_default().insert(to);
                edges.insert(ends(from, to), taken(support));
            }
        }
        (graph, edges)
    }

    pub fn jumpers(&self, class: u8) -> String {
        let is_open = |(support, to)| format!("{}.without({})", taken(support), taken(to));
        let line = |(at, from)| {
            let hops = Vec::from_iter(self.hops(from).map(is_open)).join(" | ");
            format!("jumpers[{at}] = pieces[{at}] & ({hops});\n")
        };
        self.class(class).enumerate().map(line).collect()
    }

    pub fn steps(&self, from: usize) -> String {
        let line = |way| {
            let to = self.next(from, way)?;
            Some(format!("steps[{way}] = steps[{way}] | lanes.without({});\n", taken(to)))
        };
        (0..6).filter_map(line).collect()
    }

    /// A step moves each of the two coordinates by at most one. So the origin is turned into a
    /// plane for each value of each, those are shifted, and the destination is where they cross.
    pub fn destinations(&self) -> String {
        let mut code = String::new();
        let coordinate = |axis: usize, (q, r): (i8, i8)| [q, r][axis];
        for axis in 0..2 {
            for by in -1..=1 {
                let ways = (0..6).filter(|&way| coordinate(axis, DIRECTIONS[way]) == by);
                let lanes =
                    Vec::from_iter(ways.map(|way| format!("directions[{way}]"))).join(" | ");
                code += &format!("let by_{} = {lanes};\n", by + 1);
            }
            code += &format!("let mut lines_{axis} = [zero; 19];\n");
            for value in -8..=8 {
                let line = (0..self.0.len()).filter(|&at| coordinate(axis, self.0[at].1) == value);
                let origins = Vec::from_iter(line.map(|at| format!("origins[{at}]"))).join(" | ");
                code += &format!("let line = {origins};\n");
                for by in 0..3 {
                    let to = format!("lines_{axis}[{}]", value + 8 + by);
                    code += &format!("{to} = {to} | line & by_{by};\n");
                }
            }
            // Otherwise the compiler keeps the planes that it has loaded, and has to spill them.
            code +=
                &format!("let (_origins, lines_{axis}) = black_box((origins, &lines_{axis}));\n");
            code += if axis == 0 { "let origins = _origins;\n" } else { "" };
        }
        for (hole, (_, (q, r))) in self.0.iter().enumerate() {
            let crossing = format!("lines_0[{}] & lines_1[{}]", q + 9, r + 9);
            code += &format!("destinations[{hole}] = destinations[{hole}] | {crossing};\n");
        }
        code
    }

    pub fn decoded(&self) -> String {
        let line = |(hole, (code, _)): (usize, &(u8, _))| {
            format!("planes[{hole}] = fill({hole}) ^ (low[{}] & high[{}]);\n", code % 16, code / 16)
        };
        self.0.iter().enumerate().map(line).collect()
    }
}
