//! Lists in the forms that cross cheaply. `js/src/helpers/packed.ts` is the other side.

/// Cuts up texts that were joined by one character each. Their lengths are JavaScript's, in UTF-16 units.
pub fn texts<'a>(joined: &'a str, lengths: &[u32]) -> Vec<&'a str> {
    let is_ascii = joined.is_ascii();
    let mut rest = joined;
    let next = |&length: &u32| {
        let end = if is_ascii { length as usize } else { byte_length(rest, length as usize) };
        let text = rest.get(..end).unwrap_or_default();
        rest = rest.get(end + 1..).unwrap_or_default();
        text
    };
    lengths.iter().map(next).collect()
}

fn byte_length(text: &str, units: usize) -> usize {
    let mut passed = 0;
    let within = text.chars().take_while(|letter| {
        passed += letter.len_utf16();
        passed <= units
    });
    within.map(char::len_utf8).sum()
}

/// Each group's length, and then its members.
pub fn groups(groups: Vec<Vec<usize>>) -> Vec<usize> {
    let mut flat = Vec::new();
    for group in groups {
        flat.push(group.len());
        flat.extend_from_slice(&group);
    }
    flat
}
