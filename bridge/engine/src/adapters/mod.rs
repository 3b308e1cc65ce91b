//! The engine's ports, served by JavaScript's functions.

pub(crate) mod model;
pub(crate) mod store;
pub(crate) mod tool;
