use std::collections::HashMap;

/// For each of the `wanted` ids, the position of the last collection that has it.
pub fn find_collections(wanted: &[&str], collection_ids: &[&str]) -> Vec<Option<usize>> {
    let positions: HashMap<&str, usize> = collection_ids.iter().copied().zip(0..).collect();
    wanted.iter().map(|id| positions.get(id).copied()).collect()
}
