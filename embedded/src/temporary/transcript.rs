//! All of a conversation: its floors in every state, with every version of their pages.

use serde_json::json;
use tavern_kit::{api::*, transport::Response};

use crate::{
    branches::MAIN,
    database::{Store, row},
    error::Result,
    wire::{Call, Wire},
};

pub(crate) fn get(store: &Store, call: &Call) -> Result<Response> {
    super::find(store, call.id())?;
    Ok(Wire::of(&read(store, call.id())?)?.ok())
}

/// No conversation here is an agent's, so nothing is withheld.
pub(crate) fn inspect(store: &Store, call: &Call) -> Result<Response> {
    let conversation = super::find(store, call.id())?;
    let mut transcript = serde_json::to_value(read(store, call.id())?)?;
    let pages = transcript["floors"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter_map(|floor| floor["pages"].as_array_mut());
    for message in pages.flatten().filter_map(|page| page["messages"].as_array_mut()).flatten() {
        message["contentLength"] = json!(message["content"].as_str().map(|text| text.encode_utf16().count()));
        message["restricted"] = false.into();
    }
    let inspection = TemporaryConversationInspect {
        source_snapshot: TemporaryConversationSourceSnapshot {
            digest: store.value("SELECT source_digest FROM conversations WHERE id = ?", [call.id()])?,
            source_session_id: conversation.source_session_id.clone(),
        },
        cleanup: TemporaryConversationCleanup {
            cleaned: conversation.cleaned_at.is_some(),
            cleaned_at: conversation.cleaned_at,
            retention_policy: conversation.retention_policy.clone(),
        },
        conversation,
        transcript: serde_json::from_value(transcript)?,
        exports: super::export::list(store, call.id())?,
        ..Default::default()
    };
    Ok(Wire::of(&inspection)?.ok())
}

fn read(store: &Store, id: &str) -> Result<TemporaryConversationTranscript> {
    let sql = "SELECT f.*, iif(state = 'committed', reasoning, NULL) AS reasoning_text
               FROM floors f LEFT JOIN results ON floor_id = f.id
               WHERE session_id = ? AND branch_id = ? AND superseded_at IS NULL ORDER BY floor_no";
    let mut floors: Vec<TemporaryConversationTranscriptFloor> = store.all(sql, (id, MAIN), row::record)?;
    for floor in &mut floors {
        floor.pages = store.all(
            "SELECT * FROM pages WHERE floor_id = ? ORDER BY page_no, version",
            [&floor.id],
            row::record,
        )?;
        for page in &mut floor.pages {
            page.messages = store.all(
                "SELECT * FROM messages WHERE page_id = ? ORDER BY seq",
                [&page.id],
                row::record,
            )?;
        }
    }
    Ok(TemporaryConversationTranscript { conversation_id: id.into(), branch_id: MAIN.into(), floors })
}
