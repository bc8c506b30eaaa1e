//! All kernels give the same moves and counts, and the referee accepts each move's path.
#![no_main]

use sternhalma_core::kernel::Portable;
use sternhalma_core::{Board, Color, HOLES, Hole, Kernel, Perft, Position, Rules, dispatch};
use sternhalma_core::{Generator, Move, MoveSet, Sampler};

fn position(bytes: &[u8]) -> Option<Position> {
    let (&[rule_bits, layout, turn], holes) = bytes.split_first_chunk()?;
    let (board, camp) = (Board::ALL[layout as usize % 6], [10, 15, 6, 3, 1][layout as usize % 5]);
    let house_rules = Rules::NAMED.into_iter().map(|(_, rule)| rule).chain([Rules::PLAY_ON]);
    let chosen = (0..).zip(house_rules).filter(|(bit, _)| rule_bits >> bit & 1 == 1);
    let rules = chosen.fold(Rules::on(board, Some(camp)).ok()?, |all, (_, rule)| all | rule);
    let mut pieces: Vec<(Color, Hole)> = Vec::new();
    for &[color, hole] in holes.as_chunks().0 {
        let (color, hole) = (Color::ALL[color as usize % 6], Hole::ALL[hole as usize % HOLES]);
        let has_room = pieces.iter().filter(|piece| piece.0 == color).count() < camp;
        if has_room && rules.holes().contains(hole) && pieces.iter().all(|piece| piece.1 != hole) {
            pieces.push((color, hole));
        }
    }
    Position::from_pieces(pieces, Color::ALL[turn as usize % 6], rules).ok()
}

fn mixed(bits: u64) -> u64 {
    bits.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1).rotate_left(32)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(position) = position(bytes) else { return };
    let moves = position.moves_with(Portable).sorted();
    for kernel in Kernel::available() {
        assert_eq!(dispatch!(kernel, |simd| position.moves_with(simd)).sorted(), moves);
        let (mut pooled, mut drawn) = (MoveSet::NONE, [Move::Pass]);
        let mut bits = bytes.iter().fold(1, |bits, &byte| mixed(bits ^ u64::from(byte)));
        dispatch!(kernel, |simd| {
            Generator::default().renew(simd, [(&position, &mut pooled)].into_iter());
            let random = |_| {
                bits = mixed(bits);
                bits
            };
            Sampler::default().draw(simd, &[position], random, &mut drawn);
        });
        assert_eq!(pooled.sorted(), moves);
        assert!(moves.is_empty() || moves.contains(&drawn[0]));
    }
    for &chosen in &moves {
        assert_eq!(position.check(&position.path(chosen).unwrap()), Ok(()));
    }
    if !position.rules().may_be_slow() && moves.len() < 40 {
        let one_by_one = |&first| Perft::new(2).count(&position.play_unchecked(first)).unwrap();
        let expected = moves.iter().map(one_by_one).sum();
        for kernel in Kernel::available() {
            assert_eq!(Perft { kernel, ..Perft::new(3) }.count(&position), Ok(expected));
        }
    }
});
