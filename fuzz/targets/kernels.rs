//! All kernels give the same moves and counts, flooded or sliced, and the referee accepts each
//! move's path.
#![no_main]

#[path = "../../rust/core/tests/support/agreement.rs"]
#[allow(dead_code, reason = "the tally is for others")]
mod agreement;

use sternhalma_core::kernel::Portable;
use sternhalma_core::{Board, Color, HOLES, Hole, Kernel, Position, Rules, dispatch};
use sternhalma_core::{Generator, MoveSet};

fn position(bytes: &[u8]) -> Option<Position> {
    let (&[rule_bits, layout, turn], holes) = bytes.split_first_chunk()?;
    let (board, camp) = (Board::ALL[layout as usize % 6], [10, 15, 6, 3, 1][layout as usize % 5]);
    let house_rules = Rules::NAMED.into_iter().chain(Rules::TEAMS).map(|(_, rule)| rule);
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

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(position) = position(bytes) else { return };
    let moves = position.moves_with(Portable).sorted();
    for kernel in Kernel::available() {
        assert_eq!(dispatch!(kernel, |simd| position.moves_with(simd)).sorted(), moves);
        let (mut pooled, mut generator) = (MoveSet::NONE, Generator::default());
        dispatch!(kernel, |simd| generator.renew(simd, [(&position, &mut pooled)].into_iter()));
        assert_eq!(pooled.sorted(), moves);
        agreement::compare_games(kernel, &position, 8, 6, bytes.len() as u64);
    }
    for &chosen in &moves {
        assert_eq!(position.check(&position.path(chosen).unwrap()), Ok(()));
    }
    if !position.rules().may_be_slow() && moves.len() < 40 {
        agreement::compare_perft(&position, if moves.len() < 12 { 4 } else { 3 });
    }
});
