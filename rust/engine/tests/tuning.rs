//! The tuner, on a few games.
#![cfg(feature = "tuning")]

use sternhalma_engine::tuning::{Family, Kind, Tuner};

const DUEL: &[u8] = include_bytes!("../weights/standard/duel.bin");

#[test]
fn a_bad_depth_or_rate_is_refused_and_leaves_the_weights_as_they_were_read() {
    let mut tuner = Tuner::new(Family::Standard, Kind::Duel, Some(DUEL), None, 1).unwrap();
    for (depth, rate, cause) in [(0, 0.1, "depth"), (1, f32::NAN, "rate"), (1, -0.1, "rate")] {
        assert!(tuner.round(100, depth, rate).unwrap_err().to_string().contains(cause));
    }
    assert!(tuner.weights() == DUEL);
}

#[test]
fn a_file_of_the_wrong_size_is_refused() {
    let cut_short = Some(&DUEL[..100]);
    for (weights, solo) in [(cut_short, None), (None, cut_short)] {
        let error = Tuner::new(Family::Standard, Kind::Duel, weights, solo, 1).err().unwrap();
        assert!(error.to_string().ends_with("bytes, not 100"));
    }
}
