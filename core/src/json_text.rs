//! Reading JSON that JavaScript wrote.

use serde::de::DeserializeOwned;

/// As `serde_json::from_slice`, but half a surrogate pair, which JavaScript leaves when it cuts text inside
/// an emoji, becomes U+FFFD and does not fail the document.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|_| {
        let mut repaired = json.to_vec();
        crate::codec::replace_lone_surrogates(&mut repaired);
        serde_json::from_slice(&repaired)
    })
}
