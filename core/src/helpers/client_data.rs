//! The data that an application or a plugin keeps on the server.

use std::collections::HashMap;

use tavern_kit_macros::record;

use super::rules::{
    client_data::find_collections,
    order::{by_position, groups},
};
use crate::{
    Call, Client, Json,
    api::{
        ClientDataCallerOwner, ClientDataCollectionRecord, ClientDataItemRecord,
        ClientDataItemsGetByKeyQuery, ClientDataOwnerType,
    },
};

#[record]
pub struct ClientDataCollectionItems {
    pub collection_id: String,
    pub items: Vec<ClientDataItemRecord>,
}

/// The owner that a plugin calls as.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn build_plugin_owner(plugin_id: &str) -> ClientDataCallerOwner {
    ClientDataCallerOwner { owner_type: ClientDataOwnerType::Plugin, owner_id: plugin_id.into() }
}

/// The owner that an application calls as.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn build_application_owner(app_id: &str) -> ClientDataCallerOwner {
    ClientDataCallerOwner { owner_type: ClientDataOwnerType::Application, owner_id: app_id.into() }
}

/// The items of each collection by its id, in the order given.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn group_items_by_collection(
    items: Vec<ClientDataItemRecord>,
) -> HashMap<String, Vec<ClientDataItemRecord>> {
    organize_collection_items(items).into_iter().map(|group| (group.collection_id, group.items)).collect()
}

/// The items of each collection, with the collections in order of first appearance.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn organize_collection_items(items: Vec<ClientDataItemRecord>) -> Vec<ClientDataCollectionItems> {
    let groups = groups(&collection_ids(&items));
    let mut take = by_position(items);
    let collection = |group: Vec<usize>| {
        let items: Vec<_> = group.into_iter().filter_map(&mut take).collect();
        Some(ClientDataCollectionItems { collection_id: items.first()?.collection_id.clone(), items })
    };
    groups.into_iter().filter_map(collection).collect()
}

/// The values by collection name and then by key. A collection that is not in `collections` goes by its id,
/// and the last item wins a repeated key.
#[cfg_attr(feature = "uniffi", uniffi::export(default(collections = [])))]
pub fn to_client_data_map(
    items: &[ClientDataItemRecord],
    collections: &[ClientDataCollectionRecord],
) -> HashMap<String, HashMap<String, Json>> {
    let known: Vec<_> = collections.iter().map(|collection| &*collection.id).collect();
    let mut values = HashMap::<_, HashMap<_, _>>::new();
    for (item, found) in items.iter().zip(find_collections(&collection_ids(items), &known)) {
        let name = found.map_or(&item.collection_id, |position| &collections[position].collection_name);
        values.entry(name.clone()).or_default().insert(item.item_key.clone(), item.value_json.clone());
    }
    values
}

/// Asks the server for one item, by its collection's name and its key.
pub fn resolve_item_by_path(
    client: &Client,
    domain_id: &str,
    collection_name: &str,
    item_key: &str,
) -> Call<ClientDataItemRecord> {
    let path =
        ClientDataItemsGetByKeyQuery { collection_name: collection_name.into(), item_key: item_key.into() };
    client.client_data().items().get_by_key(domain_id, path)
}

fn collection_ids(items: &[ClientDataItemRecord]) -> Vec<&str> {
    items.iter().map(|item| &*item.collection_id).collect()
}
