//! `sternhalma-bindgen MODULE FOLDER` writes the package's module, and the JavaScript that calls it.
//!
//! wasm-bindgen's command must be of the same version as its crate. As a library it is in
//! `Cargo.lock` with that crate, and nobody has to install it.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = Vec::from_iter(env::args_os().skip(1).map(PathBuf::from));
    let [module, folder] = &paths[..] else {
        return Err("usage: sternhalma-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("sternhalma").web(true)?.omit_default_module_path(true);
    let mut output =
        bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    fs::write(folder.join("lib/bindings.js"), output.js())?;
    fs::write(folder.join("sternhalma_bg.wasm"), output.wasm_mut().emit_wasm())?;
    Ok(())
}
