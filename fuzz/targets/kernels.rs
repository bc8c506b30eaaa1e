//! Both kernels give the same moves and counts, and the referee accepts each move's path.
#![no_main]

use sternhalma_core::{Color, HOLES, Hole, Kernel, MAX_PIECES, Perft, Position, Rules, dispatch};

fn position(bytes: &[u8]) -> Option<Position> {
    let (&[rule_bits, turn], holes) = bytes.split_first_chunk()?;
    let chosen = (0..).zip(Rules::NAMED).filter(|(bit, _)| rule_bits >> bit & 1 == 1);
    let rules = chosen.fold(Rules::STANDARD, |all, (_, (_, rule))| all | rule);
    let mut pieces: Vec<(Color, Hole)> = Vec::new();
    for &[color, hole] in holes.as_chunks().0 {
        let (color, hole) = (Color::ALL[color as usize % 6], Hole::ALL[hole as usize % HOLES]);
        let has_room = pieces.iter().filter(|piece| piece.0 == color).count() < MAX_PIECES;
        if has_room && pieces.iter().all(|piece| piece.1 != hole) {
            pieces.push((color, hole));
        }
    }
    Position::from_pieces(pieces, Color::ALL[turn as usize % 6], rules).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(position) = position(bytes) else { return };
    let kernels = [Kernel::best(), Kernel::PORTABLE];
    let [moves, portable] =
        kernels.map(|kernel| dispatch!(kernel, |simd| position.moves_with(simd)).sorted());
    assert_eq!(moves, portable);
    for &chosen in &moves {
        assert_eq!(position.check(&position.path(chosen).unwrap()), Ok(()));
    }
    if [Rules::STANDARD, Rules::ANTI_BLOCK].contains(&position.rules()) && moves.len() < 40 {
        let one_by_one = |&first| Perft::new(2).count(&position.play_unchecked(first)).unwrap();
        let expected = moves.iter().map(one_by_one).sum();
        for kernel in kernels {
            assert_eq!(Perft { kernel, ..Perft::new(3) }.count(&position), Ok(expected));
        }
    }
});
