//! The baseline: perft with the textbook generator, which keeps an array of holes and runs a
//! depth-first search for each piece. Standard rules, ten pieces a colour.
//!
//! `mailbox DEPTH FEN` prints the count and the seconds that it took.

use std::time::Instant;

const ROWS: [i32; 17] = [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1];
const DIRECTIONS: [(i32, i32); 6] = [(2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1), (1, -1)];
const OFF_BOARD: u8 = 255;

struct Board {
    /// A row for every byte, which spares the bounds checks.
    neighbors: [[u8; 6]; 256],
    /// By colour, the holes of its target.
    targets: [u128; 6],
}

impl Board {
    fn new() -> Board {
        let row = |(y, &length): (i32, &i32)| (0..length).map(move |i| (2 * i + 1 - length, y));
        let holes: Vec<(i32, i32)> = (-8..).zip(&ROWS).flat_map(row).collect();
        let find = |place| holes.iter().position(|&hole| hole == place);
        let mut board = Board { neighbors: [[OFF_BOARD; 6]; 256], targets: [0; 6] };
        for (hole, &(x, y)) in holes.iter().enumerate() {
            board.neighbors[hole] =
                DIRECTIONS.map(|(dx, dy)| find((x + dx, y + dy)).map_or(OFF_BOARD, |at| at as u8));
            let depths = [2 * y, y - x, -y - x, -2 * y, x - y, x + y];
            for (target, depth) in board.targets.iter_mut().zip(depths) {
                *target |= u128::from(depth > 8) << hole;
            }
        }
        board
    }
}

#[derive(Clone, Copy)]
struct State {
    taken: [bool; 121],
    /// By seat.
    pieces: [[u8; 10]; 6],
    colors: [u8; 6],
    players: u8,
    turn: u8,
    last: u8,
}

/// A piece's index and its destination.
type Move = (u8, u8);

impl State {
    fn from_fen(fen: &str) -> State {
        let (rows, mover) = fen.split_once(' ').expect("a FEN has rows and a colour");
        let expand = |gap: usize, rows: String| rows.replace(&gap.to_string(), &".".repeat(gap));
        let holes = (1..=13).rev().fold(rows.to_string(), |rows, gap| expand(gap, rows));
        let holes = holes.replace('/', "").into_bytes();
        let taken = std::array::from_fn(|hole| holes[hole] != b'.');
        let mut state =
            State { taken, pieces: [[0; 10]; 6], colors: [0; 6], players: 0, turn: 0, last: 0 };
        for (color, letter) in (0..).zip(*b"RYGBPO").filter(|(_, letter)| holes.contains(letter)) {
            let own: Vec<u8> = (0..121).filter(|&hole| holes[hole as usize] == letter).collect();
            state.pieces[state.players as usize] = own.try_into().expect("ten pieces a colour");
            state.colors[state.players as usize] = color;
            if mover.as_bytes() == [letter] {
                state.turn = state.players;
            }
            state.players += 1;
        }
        state.last = (state.turn + state.players - 1) % state.players;
        state
    }

    fn is_won(&self, board: &Board) -> bool {
        let target = board.targets[self.colors[self.last as usize] as usize];
        self.pieces[self.last as usize].iter().all(|&hole| target >> hole & 1 == 1)
    }

    /// Hands each move to `store` with its index, and returns their number.
    #[inline(always)]
    fn generate(&self, board: &Board, mut store: impl FnMut(usize, Move)) -> usize {
        let is_empty = |hole: u8| self.taken.get(hole as usize) == Some(&false);
        let (mut count, mut stack) = (0, [0; 40]);
        for (piece, &origin) in self.pieces[self.turn as usize].iter().enumerate() {
            for neighbor in board.neighbors[origin as usize] {
                if is_empty(neighbor) {
                    store(count, (piece as u8, neighbor));
                    count += 1;
                }
            }
            let (mut touched, mut height) = (1u128 << origin, 1);
            stack[0] = origin;
            while height > 0 {
                height -= 1;
                let from = stack[height] as usize;
                for (direction, &support) in board.neighbors[from].iter().enumerate() {
                    if self.taken.get(support as usize) != Some(&true) {
                        continue;
                    }
                    let landing = board.neighbors[support as usize][direction];
                    if is_empty(landing) && touched >> landing & 1 == 0 {
                        touched |= 1 << landing;
                        store(count, (piece as u8, landing));
                        stack[height] = landing;
                        (count, height) = (count + 1, height + 1);
                    }
                }
            }
        }
        count
    }

    fn play(mut self, chosen: Option<Move>) -> State {
        if let Some((piece, destination)) = chosen {
            let piece = &mut self.pieces[self.turn as usize][piece as usize];
            (self.taken[*piece as usize], self.taken[destination as usize]) = (false, true);
            *piece = destination;
        }
        self.last = self.turn;
        self.turn = if self.turn + 1 == self.players { 0 } else { self.turn + 1 };
        self
    }

    /// `lists` has room for the moves of each remaining ply.
    fn perft(&self, board: &Board, lists: &mut [[Move; 512]]) -> u64 {
        let Some((moves, deeper)) = lists.split_first_mut() else { return 1 };
        if self.is_won(board) {
            return 0;
        }
        if deeper.is_empty() {
            return self.generate(board, |_, _| ()).max(1) as u64;
        }
        match self.generate(board, |index, chosen| moves[index] = chosen) {
            0 => self.play(None).perft(board, deeper),
            count => moves[..count].iter().map(|&m| self.play(Some(m)).perft(board, deeper)).sum(),
        }
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, depth, fen] = &arguments[..] else { panic!("usage: mailbox DEPTH FEN") };
    let mut lists = vec![[(0, 0); 512]; depth.parse().expect("the depth is a number")];
    let (board, state) = (Board::new(), State::from_fen(fen));
    let started = Instant::now();
    let count = state.perft(&board, &mut lists);
    println!("{count} {}", started.elapsed().as_secs_f64());
}
