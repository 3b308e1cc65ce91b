//! Cutting text by characters.

pub(crate) fn head(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

pub(crate) fn tail(text: &str, characters: usize) -> &str {
    if text.len() <= characters {
        return text;
    }
    text.char_indices().nth_back(characters).map_or(text, |(at, last)| &text[at + last.len_utf8()..])
}

/// The head, and an ellipsis if there was more.
pub(crate) fn shortened(text: &str, characters: usize) -> String {
    let kept = head(text, characters);
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}
