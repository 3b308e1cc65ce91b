//! The native library for Kotlin and Swift: the core with its `uniffi` feature, and optionally the embedded server
//! and the engine.

#[cfg(feature = "embedded")]
mod embedded;
#[cfg(feature = "engine")]
mod engine;

// uniffi's macros look for it at the root of the crate.
pub use kit::UniFfiTag;

kit::uniffi_reexport_scaffolding!();
