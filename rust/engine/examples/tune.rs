//! Tunes one of the engine's networks on self-play, and saves it after each round.
//!
//! ```text
//! cargo run --release -p sternhalma-engine --features tuning --example tune -- \
//!     FOLDER FAMILY solo|duel|crowd POSITIONS DEPTH RATE SEED
//! ```
//!
//! FAMILY is `standard`, `corner4`, `corner3` or `corner2`. It goes on from the weights in
//! FOLDER/FAMILY, or starts afresh if they are missing. The learning rate
//! falls from RATE to nothing. The crate embeds the files of `rust/engine/weights`.

use std::error::Error;
use std::path::Path;
use std::{fs, io};

use sternhalma_engine::tuning::{Family, Kind, Tuner};

const ROUND: usize = 20_000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, family, name, positions, depth, rate, seed] = &arguments[..] else {
        return Err("usage: tune FOLDER FAMILY solo|duel|crowd POSITIONS DEPTH RATE SEED".into());
    };
    let folder = &Path::new(folder).join(family);
    let family = match family.as_str() {
        "standard" => Family::Standard,
        "corner4" => Family::Corner4,
        "corner3" => Family::Corner3,
        "corner2" => Family::Corner2,
        _ => return Err(format!("{family} is not standard, corner4, corner3 or corner2").into()),
    };
    let kind = match name.as_str() {
        "solo" => Kind::Solo,
        "duel" => Kind::Duel,
        "crowd" => Kind::Crowd,
        _ => return Err(format!("{name} is not a network: choose solo, duel or crowd").into()),
    };
    let rounds = positions.parse::<usize>()?.div_ceil(ROUND);
    let (depth, first_rate): (u32, f32) = (depth.parse()?, rate.parse()?);

    let path = |name: &str| folder.join(format!("{name}.bin"));
    let (weights, solo) = (read_if_present(&path(name))?, read_if_present(&path("solo"))?);
    let mut tuner = Tuner::new(family, kind, weights.as_deref(), solo.as_deref(), seed.parse()?)?;
    fs::create_dir_all(folder)?;
    for round in 0..rounds {
        let rate = first_rate * (1.0 - round as f32 / rounds as f32);
        let error = tuner.round(ROUND, depth, rate)?;
        fs::write(path(name), tuner.weights())?;
        println!("round {} of {rounds}: error {error:.3} moves", round + 1);
    }
    Ok(())
}

/// A file that cannot be read must not pass for a missing one, which would be overwritten.
fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.try_exists()?.then(|| fs::read(path)).transpose()
}
