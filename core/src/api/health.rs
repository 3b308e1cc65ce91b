//! The server's health and version.

use tavern_kit_macros::{record, resource};

/// Whether the server is up, and which one it is. These operations need no credentials.
#[resource("health")]
impl HealthResource {
    /// Tells that the server answers. It does not probe the database.
    #[get("/health", bare)]
    pub fn get() -> HealthStatus;

    /// The versions of the server and of the Node.js under it.
    #[get("/version", bare)]
    pub fn get_version() -> HealthVersion;
}

/// The server's word that it is up.
#[record]
pub struct HealthStatus {
    /// "ready".
    #[empty_is_absent]
    pub database: Nullable<String>,
    /// The server's name, "@tavern/api".
    #[empty_is_absent]
    pub service: Nullable<String>,
    pub ok: Option<bool>,
}

/// Which server this is.
#[record]
pub struct HealthVersion {
    /// Of the server package, such as 0.2.0-beta.3.
    pub version: String,
    pub service: String,
    /// Of the Node.js that runs the server.
    pub node_version: String,
}
