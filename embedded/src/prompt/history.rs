//! Reads a chat backwards, only as far as the prompt has room, so a turn costs the same in any session.

use tavern_kit::api::FloorRecord;

use crate::{database::Store, error::Result};

pub(crate) struct Line {
    pub role: String,
    pub text: String,
    pub tokens: i64,
}

/// The newest messages that fit, newest first: from the branch's earlier floors, then those it forked from.
pub(super) fn before(store: &Store, floor: &FloorRecord, mut room: i64, most: usize) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let mut take = |row: &rusqlite::Row| {
        let line = read_line(row)?;
        room -= line.tokens;
        let fits = room >= 0 && lines.len() < most;
        lines.extend(fits.then_some(line));
        Ok(fits)
    };
    let in_branch = format!(
        "SELECT m.role, m.content FROM floors f INDEXED BY timeline CROSS JOIN {SHOWN}
         WHERE f.session_id = ?1 AND f.branch_id = ?2 AND f.floor_no < ?3
           AND f.superseded_at IS NULL AND f.state = 'committed' AND p.floor_id = f.id
         ORDER BY f.floor_no DESC, p.page_no DESC, m.seq DESC"
    );
    let in_floor = format!(
        "SELECT m.role, m.content FROM {SHOWN} WHERE p.floor_id = ?1 ORDER BY p.page_no DESC, m.seq DESC"
    );
    let session_id = &floor.session_id;
    let (mut branch_id, mut floor_no) = (floor.branch_id.clone(), floor.floor_no);
    let mut parent_id = floor.parent_floor_id.clone();
    let mut live_below = floor_no;
    while store.scan(&in_branch, (session_id, &branch_id, live_below), &mut take)? {
        let first = "SELECT floor_no, parent_floor_id FROM floors
                     WHERE session_id = ?1 AND branch_id = ?2 AND floor_no < ?3 AND superseded_at IS NULL
                     ORDER BY floor_no LIMIT 1";
        let first = store.first(first, (session_id, &branch_id, live_below), |row| row.try_into())?;
        let (first_no, fork_id): (i64, Option<String>) = first.unwrap_or((floor_no, parent_id));
        // A superseded fork leads to its parent, as its branch may tell another story by now. Numbers only
        // fall, so this ends.
        let fork = "SELECT branch_id, floor_no, parent_floor_id, iif(superseded_at IS NULL, floor_no, 0)
                    FROM floors WHERE id = ?1 AND floor_no < ?2";
        let Some(fork) = store.first(fork, (&fork_id, first_no), |row| row.try_into())? else { break };
        if !store.scan(&in_floor, [&fork_id], &mut take)? {
            break;
        }
        (branch_id, floor_no, parent_id, live_below) = fork;
    }
    Ok(lines)
}

/// The messages of a floor that come before the slot, oldest first.
pub(crate) fn within(store: &Store, floor_id: &str, before_page_no: i64) -> Result<Vec<Line>> {
    let sql = format!(
        "SELECT m.role, m.content FROM {SHOWN} WHERE p.floor_id = ?1 AND p.page_no < ?2 ORDER BY p.page_no, m.seq"
    );
    store.all(&sql, (floor_id, before_page_no), read_line)
}

const SHOWN: &str = "pages p CROSS JOIN messages m ON m.page_id = p.id AND p.is_active AND NOT m.is_hidden";

fn read_line(row: &rusqlite::Row) -> rusqlite::Result<Line> {
    Ok(Line::new(row.get(0)?, row.get(1)?))
}

impl Line {
    pub fn new(role: String, text: String) -> Self {
        Self { role, tokens: super::message_tokens(&text), text }
    }
}
