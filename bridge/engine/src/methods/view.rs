//! The view and the narrator. JavaScript feeds them, so they work on events from anywhere.

use std::sync::{Arc, Mutex};

use tavern_engine::{
    message::ConversationMessage,
    view::{Narrator, ViewReducer, view_state_from_history},
};

use super::unknown;
use crate::{
    batch,
    objects::lock,
    reply::{Answer, now},
    request::Request,
};

type Shared<T> = Arc<Mutex<T>>;

pub(super) fn dispatch(method: &str, mut request: Request) -> Answer {
    match method {
        "create" => {
            let reducer = ViewReducer::new(request.or_default()?, request.or_default()?);
            now((reducer.state().clone(), request.keep(Shared::new(reducer.into()))))
        }
        "reduce" => {
            now(lock(&*request.object::<Shared<ViewReducer>>()?).reduce(&batch::joined(request.value()?)))
        }
        "appendUserMessage" => {
            now(lock(&*request.object::<Shared<ViewReducer>>()?)
                .append_user_message(request.value::<String>()?))
        }
        "setDelivery" => now(lock(&*request.object::<Shared<ViewReducer>>()?).set_delivery(request.value()?)),
        "fromHistory" => {
            now(view_state_from_history(&request.value::<Vec<ConversationMessage>>()?, request.or_default()?))
        }
        "step" => {
            let mut reducer: ViewReducer = request.or_default()?;
            now((reducer.reduce(&batch::joined(request.value()?)), reducer))
        }
        "createNarrator" => {
            let narrator = Narrator::new(request.or_default()?);
            now(request.keep(Shared::new(narrator.into())))
        }
        "narrate" => {
            let (narrator, events) = (request.object::<Shared<Narrator>>()?, batch::joined(request.value()?));
            now(Vec::from_iter(events.iter().filter_map(|heard| lock(&narrator).line(&heard.event))))
        }
        _ => unknown(method),
    }
}
