//! Between planes and ordinary arrays with an item for each lane.
//!
//! Lanes are numbered so that this is cheap: with `n` bytes in a plane, lane `n * i + j` is bit `i`
//! of byte `j`.

use super::{CLASSES, PLANE_HOLES, PLANES, Planes, generated, pass, plane_of};
use crate::kernel::{Bits, Plane};
use crate::{HOLES, Hole, HoleSet, Simd};

/// No kernel has more lanes.
pub const MAX_LANES: usize = 512;

/// The word and the bit of a lane.
#[inline(always)]
fn locate<P: Plane>(lane: usize) -> (usize, usize) {
    let (bit, byte) = (lane / P::BYTES % 8, lane % P::BYTES);
    (byte / 8, byte % 8 * 8 + bit)
}

#[inline(always)]
pub(super) fn flip<P: Plane>(plane: &mut P, lane: usize) {
    let (word, bit) = locate::<P>(lane);
    plane.words_mut()[word] ^= 1 << bit;
}

#[inline(always)]
pub(super) fn is_set<P: Plane>(plane: &P, lane: usize) -> bool {
    let (word, bit) = locate::<P>(lane);
    plane.words()[word] >> bit & 1 == 1
}

/// Appends the lanes that are set in `plane`.
#[inline(always)]
pub(super) fn list<P: Plane>(plane: P, lanes: &mut Vec<usize>) {
    for (index, mut word) in plane.words().iter().copied().enumerate() {
        while word != 0 {
            let bit = word.trailing_zeros() as usize;
            lanes.push(P::BYTES * (bit % 8) + 8 * index + bit / 8);
            word &= word - 1;
        }
    }
}

/// The holes that are set in one lane.
#[inline(always)]
pub(super) fn holes_in<P: Plane>(planes: &Planes<P>, lane: usize) -> HoleSet {
    let (word, bit) = locate::<P>(lane);
    let mut holes = HoleSet::EMPTY;
    for (found, class) in holes.0.iter_mut().zip(CLASSES) {
        let bits = planes[class.clone()].iter().rev().map(|plane| plane.words()[word] >> bit & 1);
        let mut indices = bits.fold(0, |indices, bit| 2 * indices + bit);
        while indices != 0 {
            *found |= PLANE_HOLES[class.start + indices.trailing_zeros() as usize].bit();
            indices &= indices - 1;
        }
    }
    holes
}

/// Planes with a byte for each lane and each eight holes. For several lanes that is quicker
/// than [`holes_in`], which reads a cache line for each hole.
pub(super) struct Transposed([[u8; MAX_LANES]; 16]);

impl Transposed {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, planes: &Planes<S::Plane>) -> Self {
        let mut rows = [[0; MAX_LANES]; 16];
        for (planes, row) in planes[..HOLES].chunks(8).zip(&mut rows) {
            to_bytes(simd, planes, row);
        }
        Transposed(rows)
    }

    /// The holes that are set in one lane, among those whose planes have a bit in `among`.
    #[inline(always)]
    pub fn holes(&self, lane: usize, among: u128) -> HoleSet {
        let planes = u128::from_le_bytes(self.0.each_ref().map(|row| row[lane])) & among;
        let (mut holes, mut left) = (HoleSet::EMPTY, planes);
        while left != 0 {
            holes = holes | HoleSet::only(PLANE_HOLES[left.trailing_zeros() as usize]);
            left &= left - 1;
        }
        holes
    }
}

/// Flips `lanes` in the plane of each of `holes`.
#[inline(always)]
pub(super) fn flip_holes<P: Plane>(planes: &mut Planes<P>, holes: HoleSet, lanes: P) {
    for hole in holes.iter() {
        planes[plane_of(hole)] = planes[plane_of(hole)] ^ lanes;
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> S::Plane {
    let mut plane = simd.splat(0);
    let chunks = bytes[..S::Plane::BYTES].as_chunks().0;
    for (word, &chunk) in plane.words_mut().iter_mut().zip(chunks) {
        *word = u64::from_le_bytes(chunk);
    }
    plane
}

#[inline(always)]
fn repeat<S: Simd>(simd: S, byte: u8) -> S::Plane {
    simd.splat(u64::from_le_bytes([byte; 8]))
}

/// The lanes from `first` on.
#[inline(always)]
pub(super) fn starting_at<S: Simd>(simd: S, first: usize) -> S::Plane {
    static RAMP: [[u8; MAX_LANES / 8]; 2] = [[0; _], [u8::MAX; _]];
    let (bit, byte) = (first / S::Plane::BYTES, first % S::Plane::BYTES);
    let later_bytes = load(simd, &RAMP.as_flattened()[MAX_LANES / 8 - byte..]);
    repeat(simd, (0xfe_u32 << bit) as u8) | (repeat(simd, (1_u32 << bit) as u8) & later_bytes)
}

/// Swaps bit `i` of each byte of plane `j` with bit `j` of the same byte of plane `i`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, planes: &mut [S::Plane; 8]) {
    macro_rules! swap_blocks {
        ($size:literal, $low_bits:literal, $firsts:expr) => {
            for first in $firsts {
                let (low, high) = (planes[first], planes[first + $size]);
                let change = (low.shift_down::<$size>() ^ high) & repeat(simd, $low_bits);
                (planes[first], planes[first + $size]) =
                    (low ^ change.shift_up::<$size>(), high ^ change);
            }
        };
    }
    swap_blocks!(1, 0x55, [0, 2, 4, 6]);
    swap_blocks!(2, 0x33, [0, 1, 4, 5]);
    swap_blocks!(4, 0x0f, [0, 1, 2, 3]);
}

/// A plane for each bit of the lanes' bytes.
#[inline(always)]
pub(super) fn from_bytes<S: Simd>(simd: S, bytes: &[u8]) -> [S::Plane; 8] {
    let (mut planes, bytes) = ([simd.splat(0); 8], &bytes[..S::Plane::LANES]);
    for (index, plane) in planes.iter_mut().enumerate() {
        *plane = load(simd, &bytes[index * S::Plane::BYTES..]);
    }
    transpose(simd, &mut planes);
    planes
}

/// Each lane's byte, from a plane for each of its low bits.
#[inline(always)]
pub(super) fn to_bytes<S: Simd>(simd: S, bits: &[S::Plane], bytes: &mut [u8; MAX_LANES]) {
    let mut planes = [simd.splat(0); 8];
    planes[..bits.len()].copy_from_slice(bits);
    transpose(simd, &mut planes);
    for (plane, bytes) in planes.iter().zip(bytes.chunks_exact_mut(S::Plane::BYTES)) {
        for (word, chunk) in plane.words().iter().zip(bytes.as_chunks_mut().0) {
            *chunk = word.to_le_bytes();
        }
    }
}

/// The code of a hole in each lane, by the values of its two halves.
pub(super) struct Codes<P>([[P; 16]; 2]);

impl<P: Plane> Codes<P> {
    #[inline(always)]
    pub fn new<S: Simd<Plane = P>>(simd: S, codes: &[u8]) -> Self {
        let bits = from_bytes(simd, codes);
        Codes([decode(simd, &bits[..4]), decode(simd, &bits[4..])])
    }

    /// Makes each plane its word of `background`, flipped in the lanes that have its hole.
    #[inline(always)]
    pub fn flip_into<S: Simd<Plane = P>>(
        &self,
        simd: S,
        background: &[u64; PLANES],
        planes: &mut Planes<P>,
    ) {
        pass!(
            simd,
            generated::decode_holes(
                &self.0,
                #[inline(always)]
                |plane| simd.splat(background[plane]),
                planes
            )
        );
    }

    #[inline(always)]
    pub fn lanes_with(&self, hole: Hole) -> P {
        self.0[0][hole.code() % 16] & self.0[1][hole.code() / 16]
    }
}

/// For each value of four bits, the lanes that have it.
#[inline(always)]
fn decode<S: Simd>(simd: S, bits: &[S::Plane]) -> [S::Plane; 16] {
    let mut values = [simd.splat(!0); 16];
    for (bit, &set) in bits[..4].iter().enumerate() {
        for value in 0..1 << bit {
            (values[value], values[value + (1 << bit)]) =
                (values[value].without(set), values[value] & set);
        }
    }
    values
}

/// For each lane, the bits of the index of the one plane that is set.
#[inline(always)]
pub(super) fn encode<S: Simd>(simd: S, planes: &Planes<S::Plane>) -> [S::Plane; 7] {
    let mut bits = [simd.splat(0); 7];
    for (row, planes) in planes.as_chunks::<8>().0.iter().enumerate() {
        let [a, b, c, d, e, f, g, h] = *planes;
        let any = (a | b | c | d) | (e | f | g | h);
        bits[0] = bits[0] | (b | d | f | h);
        bits[1] = bits[1] | (c | d | g | h);
        bits[2] = bits[2] | (e | f | g | h);
        for bit in 0..4 {
            bits[3 + bit] =
                bits[3 + bit] | (any & simd.splat((row as u64 >> bit & 1).wrapping_neg()));
        }
    }
    bits
}
