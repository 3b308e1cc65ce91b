//! What Tavern Kit generates replies with. [`model`] is the port to a language model, with its adapters.

pub mod model;
