//! A chat store as one long call: orders come to its mailbox, and patches go out.

use std::{pin::pin, task::Poll};

use futures_util::{FutureExt, StreamExt};
use tavern_kit::{
    Result,
    chat::{Chat, ChatPatch, Receipt},
    codec::{JsonText, quoted},
};

use crate::command::Command;

/// Posts `patches`, which are a bare string when all that they do is add to the reply, and `done` or `failed`
/// with the ticket of an order that has one.
pub(crate) async fn run(mut command: Command<'_>) -> Result<Vec<u8>> {
    let (chat, mut patches) = Chat::open_untyped(&command.client, JsonText(command.arguments.as_bytes()))?;
    let (link, mailbox) = (command.link, &mut command.mailbox);
    let mut receipts: Vec<(Vec<u8>, Receipt)> = Vec::new();
    let mut ahead = 0;
    loop {
        let batch: Option<Vec<ChatPatch>> = std::future::poll_fn(|context| {
            while let Poll::Ready(order) = pin!(mailbox.next_json()).poll(context) {
                let order = JsonText(&order);
                receipts.extend(order.get("ticket").map(|ticket| ticket.0.to_vec()).zip(obey(&chat, order)));
            }
            let batch = patches.poll_next_unpin(context);
            receipts.retain_mut(|(ticket, receipt)| {
                let Poll::Ready(result) = receipt.poll_unpin(context) else { return true };
                link.post(if result.is_ok() { "done" } else { "failed" }, ticket);
                false
            });
            batch
        })
        .await;
        let Some(batch) = batch else { return Ok(b"null".into()) };
        let json = match &batch[..] {
            [ChatPatch::Append { text, reasoning }] if reasoning.is_empty() => quoted(text),
            _ => serde_json::to_vec(&batch).unwrap_or_default(),
        };
        link.post("patches", &json);
        link.pace(&mut ahead, json.len()).await;
    }
}

fn obey(chat: &Chat, order: JsonText<'_>) -> Option<Receipt> {
    let text = |key| order.get(key).and_then(JsonText::text).unwrap_or_default();
    let options = || order.get("options").map_or(&b"{}"[..], |options| options.0).to_vec();
    match &*text("order") {
        "send" => return Some(chat.begin_untyped(Some(text("text")), options())),
        "regenerate" => return Some(chat.begin_untyped(None, options())),
        "selectPage" => {
            let version = order.get("version").and_then(JsonText::parse).unwrap_or(0);
            return Some(chat.select_page(text("floorId"), version));
        }
        "loadEarlier" => return Some(chat.load_earlier()),
        "refresh" => return Some(chat.refresh()),
        "stop" => chat.stop(),
        "disposeWhenDone" => chat.dispose_when_done(),
        _ => chat.dispose(),
    }
    None
}
