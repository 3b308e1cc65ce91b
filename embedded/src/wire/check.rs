//! The limits that the server judges. Each check passes a value that is absent.

use std::ops::RangeInclusive;

use tavern_kit::api::*;

use crate::{ApiError, error::Result};

/// The largest whole number that JavaScript holds exactly.
pub(crate) const ANY: i64 = (1 << 53) - 1;

pub(crate) fn number(path: &str, value: Option<i64>, range: RangeInclusive<i64>) -> Result<()> {
    match (value, range.start(), range.end()) {
        (None, ..) => Ok(()),
        (Some(value), ..) if range.contains(&value) => Ok(()),
        (Some(value), least, &ANY) if value < *least => {
            Err(ApiError::invalid(path, format!("must be at least {least}")))
        }
        (_, least, most) => Err(ApiError::invalid(path, format!("must be from {least} to {most}"))),
    }
}

/// From 1 to `most` characters, counted as JavaScript counts them.
pub(crate) fn text(path: &str, value: Option<&String>, most: usize) -> Result<()> {
    filled(path, value)?;
    match value {
        Some(value) if value.encode_utf16().count() > most => {
            Err(ApiError::invalid(path, format!("must have at most {most} characters")))
        }
        _ => Ok(()),
    }
}

pub(crate) fn filled(path: &str, value: Option<&String>) -> Result<()> {
    if value.is_some_and(String::is_empty) {
        Err(ApiError::invalid(path, "must not be empty"))
    } else {
        Ok(())
    }
}

/// The client carries along values of an enum that it does not know. A server refuses them.
pub(crate) fn word<'a>(path: &str, value: Option<&'a impl Word>) -> Result<Option<&'a str>> {
    let known = value.map(Word::known).transpose();
    known.map_err(|word| ApiError::invalid(path, format!("cannot be {word:?}")))
}

pub(crate) trait Word {
    fn known(&self) -> Result<&str, &str>;
}

macro_rules! words {
    ($($choice:ident,)*) => {$(
        impl Word for $choice {
            fn known(&self) -> Result<&str, &str> {
                if let Self::Unrecognized(word) = self { Err(word) } else { Ok(self.as_str()) }
            }
        }
    )*};
}

words! {
    ExportChatFormat,
    ExportsCharacterFormat,
    FloorState,
    LlmReasoningEffort,
    MessageContentFormat,
    MessageRole,
    PageKind,
    ProjectRole,
    ProjectStatus,
    PromptIntent,
    SessionCharacterSyncPolicy,
    SessionPromptMode,
    SessionStatus,
    TemporaryConversationMessageRole,
    TemporaryConversationRetentionPolicy,
}
