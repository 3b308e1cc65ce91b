//! Sorting and grouping, by position.

use std::{cmp::Ordering, collections::HashMap};

/// The positions `0..count` in a stable order. It is not generic, so that wasm holds one copy of the sort.
pub(super) fn sorted(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// For each key, how many distinct keys came before its first appearance. Wasm holds one hash table too.
pub(super) fn numbered(keys: &mut dyn Iterator<Item = (&str, i64)>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

/// The positions of each distinct key, in order of first appearance.
pub fn groups(keys: &[&str]) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (position, number) in numbered(&mut keys.iter().map(|&key| (key, 0))).into_iter().enumerate() {
        match groups.get_mut(number) {
            Some(group) => group.push(position),
            None => groups.push(vec![position]),
        }
    }
    groups
}

/// Hands out each of `items` by its position, once.
pub(crate) fn by_position<T>(items: Vec<T>) -> impl FnMut(usize) -> Option<T> {
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    move |position| items[position].take()
}

/// A total order whatever JavaScript passes, NaN included. Adding zero makes -0 equal 0.
pub(super) fn number_order(a: f64, b: f64) -> Ordering {
    (a + 0.0).total_cmp(&(b + 0.0))
}

/// `localeCompare` for ASCII, and code points beyond it, so that every machine gives the same order.
pub(super) fn text_order(a: &str, b: &str) -> Ordering {
    let rank = |byte: u8| RANKS[usize::from(byte)];
    // Texts of equal rank differ only in case, and lower case has the higher byte.
    a.bytes().map(rank).cmp(b.bytes().map(rank)).then_with(|| b.cmp(a))
}

/// Control characters keep their place before these, and the bytes of other characters theirs after them.
const PRINTABLE: &[u8] = br##" _-,;:!?.'"()[]{}@*/\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"##;

static RANKS: [u8; 256] = {
    let (mut ranks, mut byte) = ([0; 256], 0);
    while byte < ranks.len() {
        ranks[byte] = byte as u8;
        byte += 1;
    }
    let mut place = 0;
    while place < PRINTABLE.len() {
        ranks[PRINTABLE[place] as usize] = b' ' + place as u8;
        ranks[PRINTABLE[place].to_ascii_uppercase() as usize] = b' ' + place as u8;
        place += 1;
    }
    ranks
};
