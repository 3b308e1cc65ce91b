//! A branch's committed floors. The server sends each message up to four times, for clients of every age.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tavern_kit::transport::Response;

use crate::{
    branches::MAIN,
    database::Store,
    error::Result,
    sessions::Session,
    wire::{Call, Listing, Wire},
};

const SHOWN: &str = "floors f INDEXED BY timeline
    WHERE session_id = ?1 AND branch_id = ?2 AND superseded_at IS NULL AND state = 'committed'";

#[derive(Serialize)]
struct Timeline<'a> {
    session_id: &'a str,
    branch_id: &'a str,
    floors: Vec<Floor>,
}

#[derive(Default, Serialize)]
struct Floor {
    id: String,
    floor_no: i64,
    state: &'static str,
    token_in: i64,
    token_out: i64,
    created_at: i64,
    page_count: i64,
    pages: Vec<Page>,
    active_pages: Vec<Page>,
    active_page: Option<Page>,
    messages: Vec<Box<RawValue>>,
}

#[derive(Clone, Serialize)]
struct Page {
    id: String,
    page_no: i64,
    page_kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    is_active: Option<bool>,
    version: i64,
    messages: Vec<Box<RawValue>>,
}

#[derive(Serialize)]
struct Message {
    id: String,
    seq: i64,
    role: String,
    content: String,
    content_format: String,
}

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    let listing = Listing::ascending(call, "floor_no", 200)?;
    Session::project_of(store, call.id())?;
    let (session_id, branch_id) = (call.id(), &call.parameter("branch_id").unwrap_or(MAIN.into()));
    let total = store.value(&format!("SELECT count(*) FROM {SHOWN}"), (session_id, branch_id))?;
    let sql = format!(
        "SELECT id, floor_no, token_in, token_out, created_at, (SELECT count(*) FROM pages WHERE floor_id = f.id)
         FROM {SHOWN} ORDER BY floor_no LIMIT ?3 OFFSET ?4"
    );
    let mut floors = store.all(&sql, (session_id, branch_id, listing.limit, listing.offset), |row| {
        let (id, floor_no, token_in, token_out, created_at, page_count) = row.try_into()?;
        let state = "committed";
        Ok(Floor { id, floor_no, state, token_in, token_out, created_at, page_count, ..Floor::default() })
    })?;
    for floor in &mut floors {
        floor.active_pages = active_pages(store, &floor.id)?;
        floor.pages =
            floor.active_pages.iter().map(|page| Page { is_active: Some(true), ..page.clone() }).collect();
        floor.active_page = if let [only] = &floor.active_pages[..] { Some(only.clone()) } else { None };
        floor.messages = floor.active_pages.iter().flat_map(|page| page.messages.clone()).collect();
    }
    Ok(listing.with_meta(Wire::plain(&Timeline { session_id, branch_id, floors }), total))
}

fn active_pages(store: &Store, floor_id: &str) -> Result<Vec<Page>> {
    let sql =
        "SELECT id, page_no, page_kind, version FROM pages WHERE floor_id = ? AND is_active ORDER BY page_no";
    let mut pages = store.all(sql, [floor_id], |row| {
        let (id, page_no, page_kind, version) = row.try_into()?;
        Ok(Page { id, page_no, page_kind, is_active: None, version, messages: Vec::new() })
    })?;
    let sql = "SELECT id, seq, role, content, content_format FROM messages
               WHERE page_id = ? AND NOT is_hidden ORDER BY seq";
    for page in &mut pages {
        let messages = store.all(sql, [&page.id], |row| {
            let (id, seq, role, content, content_format) = row.try_into()?;
            Ok(Message { id, seq, role, content, content_format })
        })?;
        page.messages = messages.iter().map(to_raw_value).collect::<Result<_, _>>()?;
    }
    Ok(pages)
}
