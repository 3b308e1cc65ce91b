//! The native library for Kotlin and Swift: the core with its `uniffi` feature, and optionally the embedded server
//! and the engine.

#[cfg(feature = "embedded")]
mod embedded;
#[cfg(feature = "engine")]
mod engine;

// uniffi's macros look for it at the root of the crate.
pub use kit::UniFfiTag;

/// A result is thousands of short strings that live for one call, which the system's allocator is slow at.
#[cfg(not(any(target_os = "android", target_vendor = "apple")))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

kit::uniffi_reexport_scaffolding!();
