//! What is known of a session without reading it, and the order in which sessions are listed.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::{
    EngineError, Result,
    id::{EventSequence, SessionId},
};

const LONGEST_PAGE: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub id: SessionId,
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default)]
    pub model: Option<String>,
    #[serde(default)]
    pub pinned: bool,
    #[serde(default)]
    pub archived: bool,
    /// Milliseconds since the Unix epoch.
    #[serde(default)]
    pub created_at: u64,
    #[serde(default)]
    pub updated_at: u64,
    /// Rises with each [`SessionPatch`], and not with turns.
    #[serde(default)]
    pub revision: u64,
    #[serde(default)]
    pub head: EventSequence,
    /// In the context.
    #[serde(default)]
    pub message_count: usize,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionPatch {
    pub name: Option<String>,
    pub pinned: Option<bool>,
    pub archived: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CatalogQuery {
    pub cursor: Option<CatalogCursor>,
    /// 1 to 200, and 50 by default.
    pub limit: usize,
    /// Lists the archived sessions in place of the others.
    pub archived: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogPage {
    pub items: Vec<SessionSummary>,
    pub next_cursor: Option<CatalogCursor>,
}

/// A place in the catalog, which sorts as the catalog does: pinned first, then the newest, then by id.
/// In JSON it is a string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CatalogCursor {
    pub pinned: Reverse<bool>,
    pub updated_at: Reverse<u64>,
    pub id: SessionId,
}

impl SessionSummary {
    pub fn new(id: SessionId, now_ms: u64) -> Self {
        Self {
            id,
            name: None,
            model: None,
            pinned: false,
            archived: false,
            created_at: now_ms,
            updated_at: now_ms,
            revision: 0,
            head: EventSequence::default(),
            message_count: 0,
        }
    }

    pub fn cursor(&self) -> CatalogCursor {
        CatalogCursor {
            pinned: Reverse(self.pinned),
            updated_at: Reverse(self.updated_at),
            id: self.id.clone(),
        }
    }
}

impl Default for CatalogQuery {
    fn default() -> Self {
        Self { cursor: None, limit: 50, archived: false }
    }
}

impl CatalogQuery {
    /// What follows the cursor, as ranges of an index: whether pinned, and the time and id to go on from.
    pub fn ranges(&self) -> Vec<(bool, i64, &str)> {
        let range = |pinned| match &self.cursor {
            Some(cursor) if cursor.pinned.0 == pinned => {
                Some((pinned, cursor.updated_at.0 as i64, cursor.id.as_str()))
            }
            Some(_) if pinned => None,
            _ => Some((pinned, i64::MAX, "")),
        };
        [true, false].into_iter().filter_map(range).collect()
    }

    /// The page, from the sessions that follow the cursor. One more than `limit` of them is enough.
    pub fn page(&self, following: impl IntoIterator<Item = SessionSummary>) -> Result<CatalogPage> {
        if !(1..=LONGEST_PAGE).contains(&self.limit) {
            return Err(EngineError::invalid_options(format!("`limit` must be from 1 to {LONGEST_PAGE}")));
        }
        let mut following = following.into_iter();
        let items: Vec<_> = following.by_ref().take(self.limit).collect();
        let next_cursor = following.next().and(items.last()).map(SessionSummary::cursor);
        Ok(CatalogPage { items, next_cursor })
    }
}

impl From<CatalogCursor> for String {
    fn from(cursor: CatalogCursor) -> Self {
        format!("{}:{}:{}", cursor.pinned.0, cursor.updated_at.0, cursor.id)
    }
}

impl TryFrom<String> for CatalogCursor {
    type Error = EngineError;

    fn try_from(text: String) -> Result<Self> {
        let mut parts = text.splitn(3, ':');
        let mut parse = || {
            let (pinned, updated_at) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
            Some(Self {
                pinned: Reverse(pinned),
                updated_at: Reverse(updated_at),
                id: SessionId::new(parts.next()?).ok()?,
            })
        };
        parse().ok_or_else(|| EngineError::invalid_options("`cursor` is not one that the catalog gave"))
    }
}
