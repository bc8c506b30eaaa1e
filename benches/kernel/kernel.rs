//! The time that each kernel takes for one position.
#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sternhalma_core::{Generator, Kernel, MoveSet, Perft, Position, dispatch};

fn benchmark_positions() -> Vec<Position> {
    let rows = include_str!("../../tests/data/bench.jsonl").lines();
    rows.filter_map(|row| row.split("\"fen\": \"").nth(1)?.split('"').next()?.parse().ok())
        .collect()
}

fn children(parents: &[Position]) -> Vec<Position> {
    let mut children = Vec::new();
    for parent in parents {
        parent.moves().for_each(|chosen| children.push(parent.play_unchecked(chosen)));
    }
    children
}

fn kernels(criterion: &mut Criterion) {
    let roots = benchmark_positions();
    let leaf_parents = children(&children(&roots));
    // A prime stride keeps siblings apart, so the branch predictor cannot learn one from the last.
    let count = leaf_parents.len();
    let unrelated: Vec<Position> =
        (0..count).map(|index| leaf_parents[index * 7919 % count]).collect();

    let mut group = criterion.benchmark_group("positions");
    group.throughput(Throughput::Elements(count as u64));
    for kernel in Kernel::available() {
        group.bench_function(format!("one at a time/{}", kernel.name()), |timer| {
            timer.iter(|| {
                dispatch!(kernel, |simd| for position in &unrelated {
                    black_box(&position.moves_with(simd));
                })
            })
        });
        let (mut generator, mut sets) = (Generator::default(), [MoveSet::NONE; 256]);
        group.bench_function(format!("pooled/{}", kernel.name()), |timer| {
            timer.iter(|| {
                dispatch!(kernel, |simd| for positions in unrelated.chunks(sets.len()) {
                    generator.renew(simd, positions.iter().zip(black_box(&mut sets)));
                })
            })
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("sliced");
    group.throughput(Throughput::Elements(
        roots.iter().flat_map(|root| Perft::new(3).count(root)).sum(),
    ));
    for kernel in Kernel::available() {
        let perft = Perft { kernel, ..Perft::new(4) };
        group.bench_function(format!("within perft/{}", kernel.name()), |timer| {
            timer.iter(|| roots.iter().flat_map(|root| perft.count(root)).sum::<u64>())
        });
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);
