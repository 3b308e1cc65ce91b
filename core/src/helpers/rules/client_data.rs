use super::order::numbered;

/// For each of the `wanted` ids, the position of the last collection that has it.
pub fn find_collections(wanted: &[&str], collection_ids: &[&str]) -> Vec<Option<usize>> {
    let numbers = numbered(&mut collection_ids.iter().chain(wanted).map(|&id| (id, 0)));
    let (known, wanted) = numbers.split_at(collection_ids.len());
    let mut last = vec![None; known.len()];
    known.iter().enumerate().for_each(|(position, &number)| last[number] = Some(position));
    wanted.iter().map(|&number| *last.get(number)?).collect()
}
