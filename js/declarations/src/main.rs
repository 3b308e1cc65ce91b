//! Writes the TypeScript declarations of the API, and its index, from the core's descriptions.

mod index;
mod resources;
mod typescript;

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let [_, declarations, index] = &env::args().collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("usage: tavern-declarations API.ts INDEX.md"));
    };
    let header = "// Generated from the declarations in the core.\n\n\
        import type { JsonFile, Paged, ProjectEventCall, ProjectEventCallbacks, RequestOptions, RespondCall, \
        RespondStreamCallbacks } from \"../src/calls.js\";\n\n";
    fs::write(declarations, [header, &typescript::declarations(), &resources::interfaces()].concat())?;
    fs::write(index, index::markdown())
}
