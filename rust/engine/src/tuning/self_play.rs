//! The games that the networks learn from. Some start from scattered pieces and all hold random
//! moves, so that the networks also know positions that good play avoids.

use sternhalma_core::{Board, Color, Hole, Move, Position, Progress, Rules};

use super::trainer::{Question, Sample};
use super::{Family, Kind};
use crate::search::MOVE;
use crate::search::move_list::MoveList;
use crate::search::network::Head;
use crate::search::root_moves::have_passed;
use crate::search::view::View;
use crate::{Analysis, Engine, Limits, Random};

/// Plays one game at a depth, and adds its positions to the samples.
pub type Game = fn(&mut Engine, Rules, u32, &mut Random, &mut Vec<Sample>);

/// The weight of what happened later against a position's own estimate, as in TD(λ).
const DUEL_LAMBDA: f32 = 0.8;
const CROWD_LAMBDA: f32 = 0.65;
/// A lead that can still be lost.
const CLOSE: f32 = 3.5 * MOVE as f32;
/// Where a game that does not end is cut off.
const MAX_ROUNDS: usize = 70;

/// The rules of the next game, with the camps that people play most often drawn most often.
pub fn draw_rules(family: Family, kind: Kind, random: &mut Random) -> Rules {
    let (boards, camps) = match family {
        Family::Standard if kind == Kind::Solo => return Rules::STANDARD,
        Family::Standard => ([Board::Star121; 2], [10; 9]),
        Family::Corner4 => ([Board::Star121, Board::Diamond81], [15, 15, 15, 15, 6, 6, 3, 3, 1]),
        Family::Corner3 => ([Board::Star73, Board::Diamond49], [6, 6, 6, 6, 10, 10, 3, 3, 1]),
        Family::Corner2 => ([Board::Star37, Board::Diamond25], [3, 3, 3, 3, 3, 3, 3, 6, 1]),
    };
    let board = boards[if kind == Kind::Crowd { 0 } else { random.below(2) }];
    let rules = Rules::on(board, Some(camps[random.below(camps.len())])).expect("the camps fit");
    if random.below(3) == 0 { rules } else { rules | Rules::ANTI_BLOCK }
}

/// A small game from the start soon repeats itself.
fn percent_scattered(rules: Rules) -> usize {
    if rules.camp() <= 3 { 50 } else { 3 }
}

/// Each position on a way home costs the rest of that way. Side branches start at random moves.
pub fn solo(
    engine: &mut Engine,
    rules: Rules,
    depth: u32,
    random: &mut Random,
    samples: &mut Vec<Sample>,
) {
    let mut position = start(&[Color::Red], rules, 30, random);
    while position.winner().is_none() {
        engine.clear();
        let analysis = search(engine, &position, depth, 0, random);
        let mut way = vec![position];
        for (played, &chosen) in analysis.pv.iter().enumerate() {
            let answer = (-analysis.score - MOVE * played as i32) as f32;
            samples.push(Sample { position, question: Question::Cost(Color::Red), answer });
            position.advance(chosen);
            way.push(position);
        }
        position = way[1 + random.below(analysis.pv.len().min(12))];
        for _ in 0..=random.below(2) {
            if position.winner().is_none() {
                position.advance(random_move(&position, random));
            }
        }
        if analysis.win_in.is_none() {
            break;
        }
    }
}

/// Each position's lead is that of the end of the game, blended with the searches on the way.
pub fn duel(
    engine: &mut Engine,
    rules: Rules,
    depth: u32,
    random: &mut Random,
    samples: &mut Vec<Sample>,
) {
    let rival = if random.below(25) == 0 { Color::ALL[1 + random.below(5)] } else { Color::Blue };
    let rival = if Position::start(6, rules).is_ok() { rival } else { Color::Blue };
    let mut position = start(&[Color::Red, rival], rules, percent_scattered(rules), random);
    let sloppiness = [2, 2, 2, 4, 4, 4, 8, 20];
    let percent_random = [sloppiness[random.below(8)], sloppiness[random.below(8)]];
    let opening = 2 + random.below(6);

    let mut game = Vec::new();
    while position.winner().is_none() && game.len() < 2 * MAX_ROUNDS {
        let is_race = have_passed(&position);
        let analysis = search(engine, &position, if is_race { 4 } else { depth }, 12, random);
        if is_race {
            let mut lead = analysis.score;
            for &chosen in &analysis.pv {
                game.push((position, lead, true));
                position.advance(chosen);
                lead = -lead;
            }
            break;
        }
        let is_random = game.len() < opening || random.below(100) < percent_random[game.len() % 2];
        game.push((position, analysis.score, !is_random));
        position.advance(match is_random {
            false => analysis.best,
            // A search meets plausible mistakes far more often than wild ones.
            true if game.len() > opening && random.below(4) > 0 => {
                search(engine, &position, 1, MOVE as u16, random).best
            }
            true => random_move(&position, random),
        });
    }

    let mut later: Option<f32> = None;
    for (position, score, is_on_course) in game.into_iter().rev() {
        let outcome = later.filter(|_| is_on_course).map_or(score as f32, |lead| -lead);
        let answer = DUEL_LAMBDA * outcome + (1.0 - DUEL_LAMBDA) * score as f32;
        // The units are few, and a close game is where they count.
        if answer.abs() < CLOSE || random.below(4) == 0 {
            samples.push(Sample { position, question: Question::Lead, answer });
        }
        later = Some(answer);
    }
}

/// After each move a colour costs one more than after its next, and at the end what it needs alone.
pub fn crowd(
    engine: &mut Engine,
    rules: Rules,
    depth: u32,
    random: &mut Random,
    samples: &mut Vec<Sample>,
) {
    let players =
        if Position::start(6, rules).is_ok() { [3, 3, 4, 4, 6][random.below(5)] } else { 3 };
    let colors = Color::seating(players).expect("a standard seating");
    let mut position = start(colors, rules, 8, random);
    let percent_random = [2, 2, 2, 5, 20][random.below(5)];

    let mut game = Vec::new();
    while position.winner().is_none() && game.len() < colors.len() * MAX_ROUNDS {
        let (mover, is_random) = (position.turn(), random.below(100) < percent_random);
        position.advance(match is_random {
            true => random_move(&position, random),
            false => search(engine, &position, depth, 10, random).best,
        });
        game.push((position, mover, is_random));
    }

    let networks = &engine.networks;
    let mut later = Color::ALL.map(|color| Some(networks.solo_cost(&position, color) as f32));
    for (position, mover, is_random) in game.into_iter().rev() {
        let sums = networks.crowd.accumulate(&position, mover);
        let mut cost = networks.crowd.cost(&sums, Head::Waiting) as f32;
        if let Some(answer) = later[mover as usize] {
            samples.push(Sample { position, question: Question::Cost(mover), answer });
            cost = CROWD_LAMBDA * answer + (1.0 - CROWD_LAMBDA) * cost;
        }
        later[mover as usize] = (!is_random).then_some(cost + MOVE as f32);
    }
}

fn search(
    engine: &mut Engine,
    position: &Position,
    depth: u32,
    noise: u16,
    random: &mut Random,
) -> Analysis {
    let limits = Limits { depth: Some(depth), noise, seed: random.bits(), ..Limits::default() };
    engine.search(position, &limits, &Progress::default(), |_| ()).expect("the game goes on")
}

/// A move that seldom goes backward.
fn random_move(position: &Position, random: &mut Random) -> Move {
    let (least_gain, mut list) = ([-2, 0, 0, 1, 1, 2][random.below(6)], MoveList::new());
    let moves = list.fill(&position.moves(), View::of(position.turn()), least_gain);
    moves[random.below(moves.len())]
}

/// The usual start, or with a chance of `percent_scattered` armies of any size around any row.
fn start(
    colors: &[Color],
    rules: Rules,
    percent_scattered: usize,
    random: &mut Random,
) -> Position {
    let is_scattered = random.below(100) < percent_scattered;
    let mut pieces: Vec<(Color, Hole)> = Vec::new();
    for &color in colors {
        if !is_scattered {
            pieces.extend(rules.home(color).iter().map(|hole| (color, hole)));
            continue;
        }
        let size = if random.below(2) == 0 { rules.camp() } else { 1 + random.below(rules.camp()) };
        let (wanted, reach) = (pieces.len() + size, 2 * rules.board().corner_rows());
        let middle = (8 - reach + random.below(2 * reach + 1)) as i8;
        while pieces.len() < wanted {
            let hole = Hole::ALL[random.below(Hole::ALL.len())];
            let offset = usize::from(View::of(color).row[hole].abs_diff(middle));
            let is_free =
                rules.holes().contains(hole) && pieces.iter().all(|&(_, taken)| taken != hole);
            if is_free && random.below(1 + offset.pow(3) / 4) == 0 {
                pieces.push((color, hole));
            }
        }
    }
    Position::from_pieces(pieces, colors[0], rules).expect("no hole is taken twice")
}
