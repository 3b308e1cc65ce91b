//! Whether the server is up. These routes need no credentials and have no data envelope.

use tavern_kit_macros::{record, resource};

#[resource("health")]
impl HealthResource {
    /// The server answers with constants: it does not probe the database.
    ///
    /// @tavern/sdk does not look at the status here, so an error answer gives two nulls. A network failure
    /// rejects.
    #[get("/health", bare)]
    pub fn get() -> HealthStatus;

    #[get("/version", bare)]
    pub fn get_version() -> HealthVersion;
}

#[record]
pub struct HealthStatus {
    /// "ready"; null when the answer has no such string, or an empty one.
    #[empty_is_absent]
    pub database: Nullable<String>,
    /// "@tavern/api"; null likewise.
    #[empty_is_absent]
    pub service: Nullable<String>,
    pub ok: Option<bool>,
}

#[record]
pub struct HealthVersion {
    /// Of the server package, such as 0.2.0-beta.3.
    pub version: String,
    pub service: String,
    /// Of the Node.js that runs the server.
    pub node_version: String,
}
