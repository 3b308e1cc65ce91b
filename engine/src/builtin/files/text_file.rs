//! Text files as people save them: UTF-8 or UTF-16, with or without a mark, with either line ending.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::tool::BoxError;

/// A larger file can be read and searched, but not changed.
pub(super) const LARGEST: u64 = 16 << 20;

/// The encoding that a file's byte order mark names. A file without one is UTF-8.
pub(super) type Mark = Option<&'static Encoding>;

/// Opening a pipe or a device could wait for ever.
pub(super) fn open(path: &Path) -> Result<(File, u64), BoxError> {
    match fs::metadata(path) {
        Ok(about) if about.is_file() => Ok((File::open(path)?, about.len())),
        Ok(about) if about.is_dir() => Err("it is a folder, not a file".into()),
        Ok(_) => Err("it is not a regular file".into()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err("there is no such file".into()),
        Err(cause) => Err(cause.into()),
    }
}

pub(super) fn load(path: &Path, largest: u64) -> Result<Vec<u8>, BoxError> {
    let (file, length) = open(path)?;
    if length > largest {
        return Err(format!("it has {length} bytes, and the limit is {largest}").into());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(largest).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The whole text, with LF line endings.
pub(crate) fn read(path: &Path, largest: u64) -> Result<String, BoxError> {
    Ok(decode(&load(path, largest)?)?.0.replace("\r\n", "\n"))
}

/// Never guesses, so that encoding the text again gives the same bytes.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, Mark), BoxError> {
    let (mark, length) = Encoding::for_bom(bytes).unzip();
    let text = mark
        .unwrap_or(UTF_8)
        .decode_without_bom_handling_and_without_replacement(&bytes[length.unwrap_or(0)..]);
    let text = text.filter(|text| !text.contains('\0'));
    Ok((text.ok_or("it is not text in UTF-8, or in UTF-16 with a byte order mark")?.into(), mark))
}

/// encoding_rs writes no UTF-16.
pub(super) fn encode(text: &str, mark: Mark) -> Vec<u8> {
    let units = || [0xFEFF].into_iter().chain(text.encode_utf16());
    match mark {
        None => text.into(),
        Some(encoding) if encoding == UTF_16LE => units().flat_map(u16::to_le_bytes).collect(),
        Some(encoding) if encoding == UTF_16BE => units().flat_map(u16::to_be_bytes).collect(),
        Some(_) => format!("\u{FEFF}{text}").into(),
    }
}

pub(super) fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

/// Readers see the old content or the new, never a part. An existing file keeps its permissions.
pub(super) fn save(path: &Path, bytes: &[u8], is_new: bool) -> Result<(), BoxError> {
    if bytes.len() as u64 > LARGEST {
        return Err(format!("it would have {} bytes, and the limit is {LARGEST}", bytes.len()).into());
    }
    let folder = path.parent().ok_or("it is not a file")?;
    fs::create_dir_all(folder)?;
    let permissions = if is_new { None } else { Some(fs::metadata(path)?.permissions()) };
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err("it is read-only".into());
    }
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    if is_new { draft.persist_noclobber(path) } else { draft.persist(path) }
        .map_err(|failed| failed.error)?;
    Ok(())
}
