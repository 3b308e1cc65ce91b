//! The text chunks in which a PNG carries its card. The picture is never decoded, so one that a strict
//! decoder would refuse still gives its card.

use std::borrow::Cow;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use super::{MAX_CARD_CHUNK_BYTES, check_size, too_large};
use crate::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The keywords of card chunks, the preferred one first.
pub(super) const KEYWORDS: [&str; 2] = ["ccv3", "chara"];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) struct Png<'a>(&'a [u8]);

struct Chunk<'a> {
    kind: &'a [u8],
    data: &'a [u8],
    /// With its length and checksum.
    whole: &'a [u8],
}

impl<'a> Png<'a> {
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        bytes.strip_prefix(SIGNATURE).map(Self)
    }

    /// The card's JSON in the first chunk with that keyword.
    pub fn card_json(&self, keyword: &str) -> Option<Result<Vec<u8>>> {
        let text = self.chunks().find_map(|chunk| chunk.text(keyword))?;
        Some(text.and_then(|text| {
            if text.trim_ascii_start().starts_with(b"{") {
                return Ok(text.into_owned());
            }
            let unwrapped: Vec<u8> =
                text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
            BASE64
                .decode(unwrapped)
                .map_err(|cause| Error::invalid_input(format!("The {keyword} chunk is not Base64: {cause}")))
        }))
    }

    pub fn is_cut_short(&self) -> bool {
        !self.chunks().any(|chunk| chunk.kind == b"IEND")
    }

    /// This picture with the given cards, each a keyword and JSON, in place of any that it had.
    pub fn with_cards(&self, cards: &[(&str, String)]) -> Vec<u8> {
        let mut file = SIGNATURE.to_vec();
        for chunk in self.chunks() {
            if chunk.kind == b"IEND" {
                cards.iter().for_each(|(keyword, json)| write_card_chunk(&mut file, keyword, json));
            }
            if KEYWORDS.iter().all(|keyword| chunk.after_keyword(keyword).is_none()) {
                file.extend_from_slice(chunk.whole);
            }
        }
        file
    }

    fn chunks(&self) -> impl Iterator<Item = Chunk<'a>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let length = u32::from_be_bytes(*rest.first_chunk()?) as usize;
            let whole = rest.split_off(..length.checked_add(12)?)?;
            Some(Chunk { kind: &whole[4..8], data: &whole[8..8 + length], whole })
        })
    }
}

impl<'a> Chunk<'a> {
    fn after_keyword(&self, keyword: &str) -> Option<&'a [u8]> {
        let (own, rest) = self.data.split_at_checked(keyword.len())?;
        let is_text = matches!(self.kind, b"tEXt" | b"zTXt" | b"iTXt");
        rest.strip_prefix(b"\0").filter(|_| is_text && own.eq_ignore_ascii_case(keyword.as_bytes()))
    }

    fn text(&self, keyword: &str) -> Option<Result<Cow<'a, [u8]>>> {
        let (is_compressed, text) = match (self.kind, self.after_keyword(keyword)?) {
            (b"zTXt", [_method, text @ ..]) => (true, text),
            // A language and a translated keyword come before the text.
            (b"iTXt", [compressed, _method, rest @ ..]) => {
                (*compressed != 0, rest.splitn(3, |byte| *byte == 0).last()?)
            }
            (_, text) => (false, text),
        };
        let what = format!("The {keyword} chunk");
        if !is_compressed {
            return Some(check_size(&what, text.len(), MAX_CARD_CHUNK_BYTES).map(|()| text.into()));
        }
        let inflated = decompress_to_vec_zlib_with_limit(text, MAX_CARD_CHUNK_BYTES);
        Some(inflated.map(Cow::Owned).map_err(|cause| match cause.status {
            TINFLStatus::HasMoreOutput => too_large(&what, MAX_CARD_CHUNK_BYTES),
            _ => Error::invalid_input(format!("{what} cannot be decompressed: {cause}")),
        }))
    }
}

fn write_card_chunk(file: &mut Vec<u8>, keyword: &str, json: &str) {
    let data = format!("{keyword}\0{}", BASE64.encode(json));
    file.extend_from_slice(&(data.len() as u32).to_be_bytes());
    let start = file.len();
    file.extend_from_slice(b"tEXt");
    file.extend_from_slice(data.as_bytes());
    file.extend_from_slice(&crc32fast::hash(&file[start..]).to_be_bytes());
}
