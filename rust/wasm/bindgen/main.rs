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
    bindgen.typescript(true);
    let mut output =
        bindgen.remove_name_section(true).remove_producers_section(true).generate_output()?;
    // Comments and indentation would add a kilobyte to the download. The types keep the comments.
    let is_code = |line: &&str| !line.starts_with("/**") && !line.starts_with('*');
    let code = Vec::from_iter(output.js().lines().map(str::trim).filter(is_code));
    fs::write(folder.join("lib/bindings.js"), code.join("\n"))?;
    fs::write(folder.join("lib/bindings.d.ts"), output.ts().unwrap_or_default())?;
    fs::write(folder.join("sternhalma_bg.wasm"), output.wasm_mut().emit_wasm())?;
    Ok(())
}
