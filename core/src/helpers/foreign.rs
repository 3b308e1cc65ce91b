//! The helpers that Kotlin and Swift cannot take as they are.

use crate::{
    CallOptions,
    api::{ApiUsage, ClientDataItemRecord, TimelineFloor, TimelinePage},
    foreign::{Result, TavernClient},
};

/// One active page of the floor, or else its first page.
#[uniffi::export]
fn get_active_page(floor: &TimelineFloor) -> Option<TimelinePage> {
    super::get_active_page(floor).cloned()
}

/// Asks the server for one item, by its collection's name and its key.
#[uniffi::export(default(call = None))]
async fn resolve_item_by_path(
    client: std::sync::Arc<TavernClient>,
    domain_id: String,
    collection_name: String,
    item_key: String,
    call: Option<CallOptions>,
) -> Result<ClientDataItemRecord> {
    let request = super::resolve_item_by_path(&client.0, &domain_id, &collection_name, &item_key);
    Ok(request.with_foreign(call, None).await?)
}

/// The tokens sent to the model, by either name.
#[uniffi::export]
fn resolve_input_tokens(usage: &ApiUsage) -> i64 {
    usage.input()
}

/// The tokens that the model wrote, by either name.
#[uniffi::export]
fn resolve_output_tokens(usage: &ApiUsage) -> i64 {
    usage.output()
}

/// The total as it was given, or else the sum.
#[uniffi::export]
fn resolve_total_tokens(usage: &ApiUsage) -> i64 {
    usage.total()
}
