//! Writes the networks' weights in the form that the crate embeds, and `networks.rs` reads.
//!
//! Most weights fit one byte, and a larger one becomes several bytes that add up to it. That loses
//! nothing, and gzip makes it about a third smaller than it makes 16-bit numbers.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=weights");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    for family in fs::read_dir("weights")? {
        let family = family?;
        if !family.file_type()?.is_dir() {
            continue;
        }
        let folder = out.join(family.file_name());
        fs::create_dir_all(&folder)?;
        for file in fs::read_dir(family.path())? {
            let file = file?;
            fs::write(folder.join(file.file_name()), packed(&fs::read(file.path())?))?;
        }
    }
    Ok(())
}

fn packed(file: &[u8]) -> Vec<u8> {
    let mut parts = Vec::new();
    for &pair in file.as_chunks().0 {
        let weight = i16::from_le_bytes(pair);
        let whole = i16::from(i8::MAX) * weight.signum();
        parts.extend((0..(weight / i16::from(i8::MAX)).abs()).map(|_| whole as u8));
        parts.push((weight % i16::from(i8::MAX)) as u8);
    }
    parts
}
