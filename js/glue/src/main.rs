//! wasm-bindgen as a library: Cargo.lock keeps it at the modules' version, and it builds without its test runner.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let [module, name, folder] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        bail!("Usage: tavern-glue MODULE.wasm NAME FOLDER");
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name(name).web(true)?.typescript(true).omit_default_module_path(true);
    bindgen.generate(folder)
}
