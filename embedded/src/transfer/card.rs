use serde_json::json;
use tavern_kit::{
    api::*,
    files::{Card, CardSpec},
    transport::Response,
};

use super::unreadable;
use crate::{
    ApiError, characters,
    database::Store,
    error::Result,
    sessions::Session,
    wire::{self, Call, Wire, check},
};

/// All that an import tells of its session.
const SESSION_FIELDS: [&str; 6] = ["id", "title", "status", "character_binding", "created_at", "updated_at"];

pub(crate) fn import(store: &Store, call: &Call) -> Result<Response> {
    let ImportsCharacterInput { payload, create_session, title } = call.body()?;
    check::text("title", title.as_ref(), 200)?;
    let limit = store.options.max_card_bytes;
    if serde_json::to_vec(&payload)?.len() > limit {
        return Err(ApiError::new(
            413,
            "import_payload_too_large",
            format!("The card is larger than {limit} bytes"),
        ));
    }
    let card = Card::from_json(payload.into()).map_err(unreadable)?;
    let (version, fields) = (characters::add(store, &card)?, card.character());
    let create_session = create_session.unwrap_or(true);
    let character = json!({
        "name": fields.name,
        "description": fields.description,
        "personality": fields.personality,
        "scenario": fields.scenario,
        "first_mes": fields.first_mes,
        "mes_example": fields.mes_example,
    });
    let result = Wire::plain(&json!({ "create_session": create_session, "character": character }));
    if !create_session {
        return Ok(result
            .with("character_id", &version.character_id)
            .with("character_version_id", &version.id)
            .created());
    }
    let mut session = Session::new(store);
    session.record.title = title.or_else(|| Some(fields.name.clone()));
    session.bind_version(version)?;
    session.insert(store)?;
    session.greet(store)?;
    let mut session = Wire::of(&session.record)?.to_value()?;
    session.as_object_mut().into_iter().for_each(|all| all.retain(|key, _| SESSION_FIELDS.contains(&&**key)));
    Ok(result.with("session", &session).created())
}

pub(crate) fn export(store: &Store, call: &Call) -> Result<Response> {
    let query: ExportsCharacterQuery = call.query()?;
    let spec =
        if check::word("format", query.format.as_ref())? == Some("v3") { CardSpec::V3 } else { CardSpec::V2 };
    let character =
        characters::find(store, call.id()).map_err(|error| error.or_code("character_not_found"))?;
    let version = characters::version(store, call.id(), query.version_id.as_deref());
    let version = version.map_err(|error| error.or_code("character_version_not_found"))?;
    let file = serde_json::to_vec(&characters::card(store, &version.id)?.to_spec(spec))?;
    Ok(wire::download(&character.name, "json", "application/json; charset=utf-8", file))
}
