//! Puts tool calls together from their fragments. Servers leave out, repeat and reuse both index and id.

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::model::{
    ContentBlock, ToolCall,
    reply::{Reply, text},
};

#[derive(Default)]
pub(super) struct Calls(Vec<Call>);

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extra_content: Option<Value>,
}

impl Calls {
    pub fn read(&mut self, fragment: &Value) {
        let function = fragment.get("function").unwrap_or(fragment);
        let piece = Call {
            index: fragment["index"].as_u64(),
            id: text(&fragment["id"]).unwrap_or_default().into(),
            name: text(&function["name"]).unwrap_or_default().into(),
            arguments: match &function["arguments"] {
                Value::String(text) => text.clone(),
                Value::Null => String::new(),
                whole => whole.to_string(),
            },
            extra_content: fragment.get("extra_content").filter(|extra| !extra.is_null()).cloned(),
        };
        let by_index =
            |call: &Call| piece.index.is_none() || call.index.is_none() || call.index == piece.index;
        let by_id = |call: &Call| by_index(call) && !piece.id.is_empty() && call.id == piece.id;
        let position = self.0.iter().rposition(by_id).or_else(|| self.0.iter().rposition(by_index));
        match position.map(|position| &mut self.0[position]) {
            Some(call) if call.is_continued_by(&piece) => call.extend(piece),
            _ if piece.id.is_empty() && piece.name.is_empty() && piece.arguments.is_empty() => {}
            _ => self.0.push(piece),
        }
    }

    pub fn finish(&mut self, reply: &Reply) -> Vec<ContentBlock> {
        let block = |call: Call| {
            let provider_options =
                call.extra_content.map(|extra| [("extra_content".into(), extra)].into_iter().collect());
            ContentBlock::ToolCall(ToolCall {
                provider_options,
                ..reply.tool_call(&call.id, &call.name, &call.arguments)
            })
        };
        self.0.drain(..).map(block).collect()
    }
}

impl Call {
    fn is_continued_by(&self, piece: &Call) -> bool {
        let has_other_id = !piece.id.is_empty() && !self.id.is_empty() && piece.id != self.id;
        match (piece.name.is_empty() || self.name.is_empty(), has_other_id) {
            (true, false) => true,
            // Some servers make up a new id for every fragment.
            (true, true) => !piece.arguments.is_empty() && !self.is_whole(),
            (false, true) => false,
            // Others repeat the name with every fragment, which only an index or id tells from a second call.
            (false, false) => {
                (piece.index.is_some() || !piece.id.is_empty())
                    && piece.name == self.name
                    && (piece.arguments.is_empty() || !self.is_whole())
            }
        }
    }

    fn is_whole(&self) -> bool {
        self.arguments.trim_end().ends_with('}')
            && serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    fn extend(&mut self, piece: Call) {
        for (own, given) in [(&mut self.id, piece.id), (&mut self.name, piece.name)] {
            if own.is_empty() {
                *own = given;
            }
        }
        // An opening `{}` can be only a placeholder for the arguments that follow.
        if self.arguments == "{}" && piece.arguments.starts_with('{') {
            self.arguments.clear();
        }
        self.arguments.push_str(&piece.arguments);
        self.extra_content = piece.extra_content.or(self.extra_content.take());
    }
}
