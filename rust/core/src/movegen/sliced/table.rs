//! A position in each lane, and the playing of moves on them.

use super::lanes::{self, MAX_LANES, Transposed, flip, flip_holes, is_set};
use super::number::{Constant, Number};
use super::{Moves, Planes, WALL, at, pass, plane_of};
use crate::kernel::{Bits, Plane};
use crate::{Color, HOLES, HoleSet, MAX_PIECES_ANY_CAMP, Position, Rules, Simd};

struct Army<P> {
    color: Color,
    pieces: Planes<P>,
    /// The planes of its target, padded with the wall.
    target: [u8; MAX_PIECES_ANY_CAMP],
}

/// Positions that come from one start.
pub(super) struct Table<S: Simd> {
    simd: S,
    start: Position,
    armies: Vec<Army<S::Plane>>,
    /// A bit for the plane of each hole of the board.
    board: u128,
    pub taken: Planes<S::Plane>,
    /// By colour, the lanes in which it is to move. An idle lane is in none.
    pub turns: [S::Plane; 6],
    /// By colour, the lanes in which it has [finished](Position::is_finished).
    pub finished: [S::Plane; 6],
    pub places: [[Option<Color>; 6]; MAX_LANES],
    max_plies: u32,
    /// How many more plies may follow the next one.
    plies_left: Number<S::Plane, 32>,
}

impl<S: Simd> Table<S> {
    /// Every lane is idle.
    #[inline(always)]
    pub fn new(simd: S, start: &Position, max_plies: u32) -> Self {
        let zero = simd.splat(0);
        let army = |color| {
            let mut planes = start.rules().target(color).iter().map(|hole| plane_of(hole) as u8);
            Army {
                color,
                pieces: [zero; _],
                target: [(); _].map(|()| planes.next().unwrap_or(WALL)),
            }
        };
        Table {
            simd,
            start: *start,
            armies: start.colors().map(army).collect(),
            board: start.rules().holes().iter().map(|hole| 1 << plane_of(hole)).sum(),
            taken: [simd.splat(!0); _],
            turns: [zero; 6],
            finished: [zero; 6],
            places: [[None; 6]; _],
            max_plies,
            plies_left: Number::zero(simd),
        }
    }

    pub fn rules(&self) -> Rules {
        self.start.rules()
    }

    #[inline(always)]
    pub fn colors(&self) -> impl Iterator<Item = Color> {
        self.armies.iter().map(|army| army.color)
    }

    #[inline(always)]
    pub fn army(&self, color: Color) -> &Planes<S::Plane> {
        &self.armies.iter().find(|army| army.color == color).expect("the colour plays").pieces
    }

    #[inline(always)]
    pub fn army_size(&self, color: Color) -> usize {
        self.start.pieces(color).len()
    }

    /// Sets `pieces` to those of the colour that is to move in each lane.
    #[inline(always)]
    pub fn gather_movers(&self, pieces: &mut Planes<S::Plane>) {
        // Two armies at a time halve the stores. An odd one goes with itself.
        for (index, armies) in self.armies.chunks(2).enumerate() {
            let (one, other) = (&armies[0], &armies[armies.len() - 1]);
            let turns = [self.turns[one.color as usize], self.turns[other.color as usize]];
            for (plane, piece) in pieces[..HOLES].iter_mut().enumerate() {
                let found = (one.pieces[plane] & turns[0]) | (other.pieces[plane] & turns[1]);
                *piece = if index == 0 { found } else { *piece | found };
            }
        }
    }

    #[inline(always)]
    pub fn start(&mut self, lanes: &[usize]) {
        let (start, mut fresh) = (&self.start, self.simd.splat(0));
        for &lane in lanes {
            flip(&mut fresh, lane);
            self.places[lane] = start.place_list();
        }
        for (bit, plane) in self.plies_left.0.iter_mut().enumerate() {
            *plane = if (self.max_plies - 1) >> bit & 1 == 1 {
                *plane | fresh
            } else {
                plane.without(fresh)
            };
        }
        reset(&mut self.taken, start.taken(), fresh);
        for Army { color, pieces, .. } in &mut self.armies {
            reset(pieces, start.piece_set(*color), fresh);
            let lanes = &mut self.finished[*color as usize];
            *lanes = if start.is_finished(*color) { *lanes | fresh } else { lanes.without(fresh) };
        }
        self.turns[start.turn() as usize] = self.turns[start.turn() as usize] | fresh;
    }

    pub fn skip_to(&mut self, lane: usize, position: &Position, plies: u32) {
        for Army { color, pieces, .. } in &mut self.armies {
            for hole in (self.start.piece_set(*color) ^ position.piece_set(*color)).iter() {
                flip(&mut pieces[plane_of(hole)], lane);
                flip(&mut self.taken[plane_of(hole)], lane);
            }
        }
        flip(&mut self.turns[self.start.turn() as usize], lane);
        flip(&mut self.turns[position.turn() as usize], lane);
        let changed = (self.max_plies - 1) ^ (self.max_plies - 1 - plies);
        for bit in (0..32).filter(|bit| changed >> bit & 1 == 1) {
            flip(&mut self.plies_left.0[bit], lane);
        }
        self.note_places(lane, position);
    }

    pub fn stop(&mut self, lane: usize) {
        flip(&mut self.turns[self.turn(lane) as usize], lane);
    }

    pub fn plies(&self, lane: usize) -> u32 {
        let left = self
            .plies_left
            .0
            .iter()
            .rev()
            .fold(0, |left, bit| 2 * left + u32::from(is_set(bit, lane)));
        (self.max_plies - 1).wrapping_sub(left)
    }

    fn turn(&self, lane: usize) -> Color {
        let turn = self.colors().find(|&color| is_set(&self.turns[color as usize], lane));
        turn.expect("the lane is not idle")
    }

    pub fn position(&self, lane: usize) -> Position {
        pass!(self.simd, {
            let mut armies = [HoleSet::EMPTY; 6];
            for army in &self.armies {
                armies[army.color as usize] = lanes::holes_in(&army.pieces, lane);
            }
            self.start.rearranged(&armies, self.turn(lane), self.places[lane])
        })
    }

    /// Gives `visit` each of `lanes`, where `color` is to move, as [`Position::with_mover`] has it.
    pub fn visit_movers(
        &self,
        color: Color,
        lanes: &[usize],
        mut visit: impl FnMut(usize, &Position),
    ) {
        pass!(self.simd, {
            let taken = Transposed::new(self.simd, &self.taken);
            let army = Transposed::new(self.simd, self.army(color));
            for &lane in lanes {
                let (own, all) = (army.holes(lane, self.board), taken.holes(lane, self.board));
                visit(lane, &self.start.with_mover(color, own, all));
            }
        });
    }

    fn note_places(&mut self, lane: usize, position: &Position) {
        for color in position.colors().filter(|&color| position.is_finished(color)) {
            if !is_set(&self.finished[color as usize], lane) {
                flip(&mut self.finished[color as usize], lane);
            }
        }
        self.places[lane] = position.place_list();
    }

    /// Plays `moves`, or else the pass, in the lanes of `playing`. Lists those whose games end.
    #[inline(always)]
    pub fn play(&mut self, moves: &Moves<S::Plane>, playing: S::Plane, ended: &mut Vec<usize>) {
        let (simd, turns) = (self.simd, self.turns);
        let (Moves { origins, destinations, .. }, mut may_place) = (moves, simd.splat(0));
        let (mut movers, mut count) = ([const { None }; 7], 1);
        movers[0] = Some((&mut self.taken, moves.lanes));
        for army in &mut self.armies {
            let (own, next) = (army.color as usize, self.start.after(army.color) as usize);
            let lanes = turns[own] & playing;
            if !lanes.is_zero() {
                self.turns[own] = self.turns[own] ^ lanes;
                self.turns[next] = self.turns[next] ^ lanes;
                movers[count] = Some((&mut army.pieces, lanes & moves.lanes));
                count += 1;
            }
        }
        // A part of the board at a time stays in the registers.
        const PART: usize = 11;
        for first in (0..HOLES).step_by(PART) {
            let mut changes = [simd.splat(0); PART];
            for (plane, change) in (first..).zip(&mut changes) {
                *change = origins[plane] | destinations[plane];
            }
            for (planes, lanes) in movers[..count].iter_mut().flatten() {
                let lanes = *lanes;
                for (plane, &change) in planes[first..][..PART].iter_mut().zip(&changes) {
                    *plane = *plane ^ (change & lanes);
                }
            }
        }
        let (rules, mut qualified) = (self.rules(), [simd.splat(0); 6]);
        for army in &self.armies {
            let own = army.color as usize;
            let lanes = if rules.has(Rules::ANTI_BLOCK) { playing } else { playing & turns[own] };
            if !lanes.is_zero() {
                let (arrived, may_win) = self.qualified(army);
                qualified[own] = lanes & may_win;
                may_place = may_place | qualified[own];
                if rules.has_teams() {
                    self.finished[own] = self.finished[own] | (lanes & arrived);
                }
            }
        }
        if rules.has_teams() && !may_place.is_zero() {
            may_place = may_place & self.whole_teams(&qualified);
        }

        ended.clear();
        lanes::list(may_place, ended);
        let is_simple = !(rules.has(Rules::ANTI_BLOCK) || rules.has(Rules::PLAY_ON));
        ended.retain(|&lane| {
            if is_simple {
                let mover = self.colors().find(|&color| is_set(&turns[color as usize], lane));
                self.places[lane][0] = mover;
                return true;
            }
            // Who takes which place is then for the position to say.
            let position = self.position(lane);
            self.note_places(lane, &position);
            position.winner().is_some()
        });

        let at_limit = self.plies_left.count_down(playing);
        if !at_limit.is_zero() {
            lanes::list(at_limit, ended);
            ended.sort_unstable();
            ended.dedup();
        }
    }

    /// The lanes in which every colour of some team has finished or is `qualified`.
    #[inline(always)]
    fn whole_teams(&self, qualified: &[S::Plane; 6]) -> S::Plane {
        let mut lanes = self.simd.splat(0);
        for color in self.colors() {
            let mut whole = self.simd.splat(!0);
            for member in self.start.team(color) {
                whole = whole & (qualified[member as usize] | self.finished[member as usize]);
            }
            lanes = lanes | whole;
        }
        lanes
    }

    /// The lanes in which an army is wholly in its target, and those in which it has not finished
    /// and may meet the winning condition.
    #[inline(always)]
    fn qualified(&self, army: &Army<S::Plane>) -> (S::Plane, S::Plane) {
        let (simd, size) = (self.simd, self.army_size(army.color));
        let mut is_full = simd.splat(!0);
        for &plane in &army.target {
            is_full = is_full & self.taken[at(plane)];
        }
        if is_full.is_zero() && size == self.rules().camp() {
            return (is_full, is_full);
        }
        let (mut arrivals, mut count) =
            ([simd.splat(0); MAX_PIECES_ANY_CAMP], Number::<_, 4>::zero(simd));
        for (arrival, &plane) in arrivals.iter_mut().zip(&army.target) {
            *arrival = army.pieces[at(plane)];
        }
        count.add_ones(arrivals);
        let arrived = count.equals(simd, &Constant::new(size));
        let mut lanes = arrived;
        if self.rules().has(Rules::ANTI_BLOCK) {
            lanes = lanes | (is_full & count.nonzero());
        }
        (arrived, lanes.without(self.finished[army.color as usize]))
    }
}

/// Makes `holes` the only ones that are set in `lanes`.
#[inline(always)]
fn reset<P: Plane>(planes: &mut Planes<P>, holes: HoleSet, lanes: P) {
    for plane in &mut planes[..HOLES] {
        *plane = plane.without(lanes);
    }
    flip_holes(planes, holes, lanes);
}
