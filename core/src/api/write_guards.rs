//! Optimistic locks, which refuse a write when the record has changed since the caller read it.

use tavern_kit_macros::record;

/// Guards an update or a rollback against a concurrent write. The server wants one of the two (else 400
/// `validation_error`), and looks only at `expectedVersion` when both are given.
#[record(base)]
pub struct PromptAssetWriteGuard {
    /// The asset's current `version`.
    pub expected_version: Option<i64>,
    /// The older way: the asset's current `updatedAt`.
    pub expected_updated_at: Option<i64>,
}

/// Guards a write to a character or a user against a concurrent one.
#[record]
pub struct RevisionGuard {
    /// The write is refused when the current `revision` differs.
    pub expected_revision: Option<i64>,
}

/// Guards a deletion against a concurrent write.
#[record]
pub struct VersionGuard {
    /// The current `version` of the preset, worldbook or regex profile.
    pub expected_version: Option<i64>,
}
