//! Restoring a backup from its file, which need not be parsed to cross the boundary.

use super::{Blob, Result};
use crate::{CallOptions, api::*};

#[uniffi::export]
impl BackupResource {
    /// As `previewRestore`, from the bytes of the file.
    #[uniffi::method(name = "preview_restore_from_bytes", default(mode = None, call = None))]
    async fn foreign_preview_restore_from_bytes(
        &self,
        file: Blob,
        mode: Option<BackupRestoreMode>,
        call: Option<CallOptions>,
    ) -> Result<BackupRestorePreview> {
        Ok(self.preview_restore_from_bytes(file.0.into(), mode).with_foreign(call, None).await?)
    }

    /// As `createRestoreJob`, from the bytes of the file.
    #[uniffi::method(name = "create_restore_job_from_bytes", default(mode = None, call = None))]
    async fn foreign_create_restore_job_from_bytes(
        &self,
        file: Blob,
        mode: Option<BackupRestoreMode>,
        call: Option<CallOptions>,
    ) -> Result<BackupJobHandle> {
        Ok(self.create_restore_job_from_bytes(file.0.into(), mode).with_foreign(call, None).await?)
    }
}
