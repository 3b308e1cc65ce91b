//! A file's bytes as text. A library that sniffs encodings would add 130 KB of legacy tables to the wasm.

use std::borrow::Cow;

/// UTF-8, or UTF-16 after its byte order mark. The flag says that something malformed became U+FFFD.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => (text.into(), false),
            Err(_) => (String::from_utf8_lossy(rest), true),
        },
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (Cow<'static, str>, bool) {
    const HALF_A_PAIR: u16 = 0xD800;
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(unit).chain(odd_byte.iter().map(|_| HALF_A_PAIR)).collect();
    match String::from_utf16(&units) {
        Ok(text) => (text.into(), false),
        Err(_) => (String::from_utf16_lossy(&units).into(), true),
    }
}
