//! Which networks serve which rules.
//!
//! Ten pieces on the full star or its diamond have networks of their own. All other games are
//! grouped by the size of the board's corners, and tell their networks the rest by a few inputs.

use std::sync::{Arc, OnceLock};

use sternhalma_core::{Color, MAX_PIECES, Position, Rules};

use super::network::{BIAS, Head, Network, OTHERS};

/// A group of games that share their networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Ten pieces, on a board with corners of four rows.
    Standard,
    /// Other camps on such a board.
    Corner4,
    /// Boards with corners of three rows.
    Corner3,
    /// Boards with corners of two rows.
    Corner2,
}

impl Family {
    /// The family that `rules` belong to.
    pub fn of(rules: Rules) -> Family {
        match rules.board().corner_rows() {
            2 => Family::Corner2,
            3 => Family::Corner3,
            _ if rules.camp() == MAX_PIECES => Family::Standard,
            _ => Family::Corner4,
        }
    }
}

/// The inputs that stand for `rules`. They are those that no hole uses.
pub fn rule_inputs(rules: Rules) -> Vec<u8> {
    let anti_block = rules.has(Rules::ANTI_BLOCK).then_some(OTHERS + BIAS + 2);
    if Family::of(rules) == Family::Standard {
        return anti_block.into_iter().collect();
    }
    let camp_rows = (2 * rules.camp()).isqrt() as u8;
    let diamond = (!rules.board().seats(Color::Yellow)).then_some(OTHERS + BIAS + 1);
    diamond.into_iter().chain(anti_block).chain([BIAS + camp_rows]).collect()
}

/// A network for each number of armies.
#[derive(Clone)]
pub struct Networks {
    /// One army by itself.
    pub solo: Arc<Network>,
    /// Two armies. Only the difference of their costs has a meaning.
    pub duel: Arc<Network>,
    /// Three armies or more.
    pub crowd: Arc<Network>,
}

macro_rules! embedded {
    ($folder:literal) => {
        Networks {
            solo: embedded!($folder, "solo"),
            duel: embedded!($folder, "duel"),
            crowd: embedded!($folder, "crowd"),
        }
    };
    ($folder:literal, $name:literal) => {
        unpacked(include_bytes!(concat!(env!("OUT_DIR"), "/", $folder, "/", $name, ".bin")))
    };
}

/// A network from what `build.rs` made of its file.
fn unpacked(parts: &[u8]) -> Arc<Network> {
    let weights = parts.split_inclusive(|part| part.cast_signed().abs() < i8::MAX);
    let sum = |parts: &[u8]| parts.iter().map(|part| i16::from(part.cast_signed())).sum::<i16>();
    Network::symmetric(&Vec::from_iter(weights.map(sum)))
}

impl Networks {
    /// The networks of a family, as they ship with the crate.
    pub fn embedded(family: Family) -> &'static Networks {
        static FAMILIES: [OnceLock<Networks>; 4] = [const { OnceLock::new() }; 4];
        FAMILIES[family as usize].get_or_init(|| match family {
            Family::Standard => embedded!("standard"),
            Family::Corner4 => embedded!("corner4"),
            Family::Corner3 => embedded!("corner3"),
            Family::Corner2 => embedded!("corner2"),
        })
    }

    /// The networks to play under `rules` with.
    pub fn fitted(rules: Rules) -> Networks {
        Networks::embedded(Family::of(rules)).under(rules)
    }

    /// These networks of a family, for one of its games.
    pub fn under(&self, rules: Rules) -> Networks {
        let inputs = rule_inputs(rules);
        if inputs.is_empty() {
            return self.clone();
        }
        let [solo, duel, crowd] =
            [&self.solo, &self.duel, &self.crowd].map(|network| network.with_inputs(&inputs));
        Networks { solo, duel, crowd }
    }

    /// What `color` needs to finish if nobody helps or hinders it.
    #[inline(always)]
    pub fn solo_cost(&self, position: &Position, color: Color) -> i32 {
        let estimate = self.solo.cost(&self.solo.accumulate_alone(position, color), Head::Waiting);
        match position.outstanding(color) {
            0 => 0,
            outside => estimate.max(super::MOVE * outside as i32),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_embedded_network_has_the_weights_of_its_file() {
        let file = include_bytes!("../../weights/standard/duel.bin").as_chunks().0;
        let read =
            Network::symmetric(&Vec::from_iter(file.iter().copied().map(i16::from_le_bytes)));
        let all = |network: &Network| {
            (network.rows.map(|row| row.0), network.direct, network.heads.map(|row| row.0))
        };
        assert!(all(&Networks::embedded(Family::Standard).duel) == all(&read));
    }

    #[test]
    fn a_colour_among_many_costs_as_much_in_the_mirror() {
        let mut position = Position::start(6, Rules::STANDARD).unwrap();
        let (crowd, mut random) =
            (Networks::fitted(Rules::STANDARD).crowd, crate::Random::new(1, 0, 0));
        let cost = |position: &Position| {
            crowd.cost(&crowd.accumulate(position, Color::Red), Head::Waiting)
        };
        for _ in 0..300 {
            position.advance(position.moves().sample(|| random.bits()));
            let pieces = position.colors().flat_map(|color| {
                position.pieces(color).iter().map(move |hole| (color, hole.reflected()))
            });
            let image = Position::from_pieces(pieces, Color::Red, Rules::STANDARD).unwrap();
            assert_eq!(cost(&image), cost(&position));
        }
    }

    #[test]
    fn anti_block_does_not_change_what_a_lone_army_needs() {
        let start = Position::start(2, Rules::STANDARD).unwrap();
        let cost = |rules| Networks::fitted(rules).solo_cost(&start, Color::Red);
        assert_eq!(cost(Rules::ANTI_BLOCK), cost(Rules::STANDARD));
    }
}
