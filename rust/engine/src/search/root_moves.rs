//! Choices at the root: which search a position calls for, and which moves it may consider.
//!
//! Under the standard rules a piece that stays in a rival's target denies the win forever, and a
//! game tree would recommend just that to the loser. So a colour that is beaten searches only its
//! own way home, one that holds a rival up steps out, and one that is held up leaves a way out.
//! Partners get in each other's way too, and make way alike.

use sternhalma_core::kernel::Portable;
use sternhalma_core::{Color, Hole, HoleSet, Move, Position, Rules, Simd};

use super::MOVE;
use super::network::{Change, Head, Network};
use super::networks::Networks;
use super::view::{View, scramble};

/// The kinds of search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Duel,
    Crowd,
    Race,
}

/// A move at the root.
#[derive(Clone, Copy)]
pub struct RootMove {
    pub chosen: Move,
    /// The noise that is added to its score when moves are compared.
    pub bonus: i32,
}

/// The cost below which the end of the game is in sight.
const HOME_STRETCH: i32 = 6 * MOVE;
/// A lead that nothing but spoiling undoes in the home stretch.
const DECISIVE: i32 = 5 * MOVE / 2;

pub fn phase(position: &Position, networks: &Networks) -> Phase {
    let (mover, rival) = (position.turn(), position.after(position.turn()));
    let own = networks.solo_cost(position, mover);
    match position.colors().count() {
        1 => Phase::Race,
        _ if has_finished(position, mover) => Phase::Race,
        2 => {
            let theirs = networks.solo_cost(position, rival);
            let is_decided = own.min(theirs) <= HOME_STRETCH && (own - theirs).abs() >= DECISIVE;
            if is_decided || have_passed(position) { Phase::Race } else { Phase::Duel }
        }
        _ if own <= HOME_STRETCH => Phase::Race,
        _ => Phase::Crowd,
    }
}

/// The colours other than the mover, partners included, that have no place yet.
fn others(position: &Position) -> impl Iterator<Item = Color> {
    position.colors().filter(|&color| color != position.turn() && !position.is_placed(color))
}

/// Those of the [`others`] that play against the mover.
pub fn rivals(position: &Position) -> impl Iterator<Item = Color> {
    others(position).filter(|&color| !position.rules().same_team(color, position.turn()))
}

/// Whether `color` has won, or under `play_on` has earned a place and not just been left the last.
/// In a team, it is enough to have done its own part while no rival has won.
#[inline(always)]
pub fn has_finished(position: &Position, color: Color) -> bool {
    let rules = position.rules();
    if rules.has_teams() {
        let is_lost = position.winner().is_some_and(|winner| !rules.same_team(winner, color));
        return !is_lost && position.qualifies(color);
    }
    let is_left_over = || {
        position.winner().is_some_and(|first| first != color)
            && position.places().last() == Some(color)
    };
    position.is_placed(color) && !is_left_over()
}

/// Whether two opposite armies have each other wholly behind them.
pub fn have_passed(position: &Position) -> bool {
    position.after(position.turn()) == position.turn().opposite() && !has_rival_ahead(position)
}

/// Whether another colour stands where it could get in the mover's way.
pub fn has_rival_ahead(position: &Position) -> bool {
    let (mover, view) = (position.turn(), View::of(position.turn()));
    let rear = position.pieces(mover).iter().map(|&hole| view.row[hole]).min();
    let rivals = position.occupied() - position.piece_set(mover);
    rivals.iter().any(|hole| Some(view.row[hole]) >= rear)
}

/// Whether another colour stands in the mover's target.
pub fn has_rival_in_target(position: &Position) -> bool {
    let rivals = position.occupied() - position.piece_set(position.turn());
    !(rivals & position.rules().target(position.turn())).is_empty()
}

/// The other colours' pieces in the target of `color`, if they leave it too little room.
pub fn blockers(position: &Position, color: Color) -> HoleSet {
    let foreign =
        (position.occupied() & position.rules().target(color)) - position.piece_set(color);
    let is_blocked = foreign.len() + position.pieces(color).len() > position.rules().camp();
    if is_blocked { foreign } else { HoleSet::EMPTY }
}

/// The pieces of other colours that would count towards the mover's target.
pub fn fillers(position: &Position) -> HoleSet {
    if !position.rules().has(Rules::ANTI_BLOCK) {
        return HoleSet::EMPTY;
    }
    let team = position.team(position.turn());
    team.fold(position.occupied(), |rest, member| rest - position.piece_set(member))
}

/// The blockers of a colour that has little left to do but wait for them.
fn awaited(position: &Position, color: Color) -> HoleSet {
    let blockers = blockers(position, color);
    let (outside, size) = (position.outstanding(color), position.pieces(color).len());
    let is_waiting = outside <= blockers.len() + 2 && 2 * outside < size;
    if is_waiting { blockers } else { HoleSet::EMPTY }
}

/// Narrows `moves` to those that keep the game going to its end, as far as there are any.
pub fn drop_spoiling_moves(position: &Position, moves: &mut Vec<Move>) {
    let mover = position.turn();
    for other in others(position) {
        let awaited = awaited(position, other);
        prefer(moves, |chosen| {
            let is_blocker = matches!(chosen, Move::Piece(origin, _) if awaited.contains(origin));
            is_blocker && View::of(other).gain(chosen) < 0
        });
    }
    let awaited = awaited(position, mover) - fillers(position);
    if !awaited.is_empty() {
        prefer(moves, |chosen| {
            let occupied = position.play_unchecked(chosen).occupied();
            awaited.iter().any(|blocker| has_way_out(blocker, occupied, View::of(mover)))
        });
    }
}

/// Narrows `moves` to those that [advance](advances), as far as there are any.
pub fn drop_retreats(position: &Position, moves: &mut Vec<Move>, networks: &Networks) {
    prefer(moves, advances(Portable, position, &networks.solo));
}

/// The test of whether a move gains a row, or stays in its own and shortens the way home. An army
/// that moves so never stands the same twice, however well blocking pays.
#[inline(always)]
pub fn advances<S: Simd>(simd: S, position: &Position, solo: &Network) -> impl Fn(Move) -> bool {
    let (view, sums) =
        (View::of(position.turn()), solo.accumulate_alone(position, position.turn()));
    let cost = solo.cost_after_with(simd, &sums, Change::own(view, Move::Pass), Head::Waiting);
    #[inline(always)]
    move |chosen| match view.gain(chosen) {
        0 => solo.cost_after_with(simd, &sums, Change::own(view, chosen), Head::Waiting) < cost,
        gain => gain > 0,
    }
}

/// On the mover's last turn before scoring, how far `chosen` leaves it from its target, with a win
/// below and a loss above any distance. On an earlier turn, all moves are alike.
///
/// The search counts moves and not steps, so it would still prepare for a turn that never comes.
pub fn final_distance(position: &Position, chosen: Move, plies_left: Option<usize>) -> i32 {
    if plies_left.is_none_or(|plies| plies > position.colors().count()) {
        return 0;
    }
    let (mover, after) = (position.turn(), position.play_unchecked(chosen));
    match after.winner() {
        Some(winner) if position.rules().same_team(winner, mover) => -1,
        Some(_) => i32::MAX,
        None => after.distance(mover) as i32,
    }
}

/// Narrows `moves` to the wanted ones, unless there is none.
pub fn prefer(moves: &mut Vec<Move>, is_wanted: impl Fn(Move) -> bool) {
    if moves.iter().any(|&chosen| is_wanted(chosen)) {
        moves.retain(|&chosen| is_wanted(chosen));
    }
}

/// Whether a piece in the target of `view` can step or jump towards its mouth.
fn has_way_out(blocker: Hole, occupied: HoleSet, view: &View) -> bool {
    (0..6).any(|direction| {
        blocker.neighbor(direction).is_some_and(|next| {
            let is_free = |hole| !occupied.contains(hole);
            view.row[next] < view.row[blocker]
                && (is_free(next) || next.neighbor(direction).is_some_and(is_free))
        })
    })
}

/// Gives each move its bonus. Noise fades as the target fills, so that weak levels finish too.
pub fn candidates(position: &Position, moves: &[Move], noise: u16, seed: u64) -> Vec<RootMove> {
    let (mover, view) = (position.turn(), View::of(position.turn()));
    let most = u64::from(noise) * position.outstanding(mover).min(6) as u64 / 6;
    let salt = scramble(seed) ^ view.army_key(position.pieces(mover));
    let bonus = |chosen| match view.gain(chosen) {
        // A mistake may be slow, but it should not look absurd.
        ..0 => 0,
        _ => (scramble(salt ^ view.move_key(chosen).rotate_left(1)) % (most + 1)) as i32,
    };
    moves.iter().map(|&chosen| RootMove { chosen, bonus: bonus(chosen) }).collect()
}
