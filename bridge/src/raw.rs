//! The raw client, and bodies that JavaScript gets as a `Response`.

use tavern_kit::{
    Answer, Result,
    codec::{self, JsonText},
};

use crate::{
    Link,
    command::{Command, setting},
    host::header_pairs,
};

/// With the flag `json`, a JSON body is the call's value instead of a stream; a malformed one is null.
pub(crate) async fn run(command: Command<'_>) -> Result<Vec<u8>> {
    let request = setting(JsonText(command.arguments.as_bytes()), "request")?;
    let mut answer = command.client.fetch(request, &command.options).await?;
    if command.has_flag("orError") {
        answer = answer.or_error().await?;
    }
    if !command.has_flag("json") || !answer.headers.media_type().contains("application/json") {
        return relay(answer, command.link).await;
    }
    let body = answer.bytes().await?;
    let mut json =
        codec::check(&body, command.client.limits().depth()).map_or(&b"null"[..], |json| json.0).to_vec();
    codec::replace_lone_surrogates(&mut json);
    post_head(&answer, false, command.link);
    Ok(json)
}

/// Posts `head`, and then the body as it comes.
pub(crate) async fn relay(mut answer: Answer, link: &Link) -> Result<Vec<u8>> {
    post_head(&answer, true, link);
    let mut ahead = 0;
    while let Some(bytes) = answer.chunk().await? {
        let posted = bytes.len();
        link.post_bytes(bytes);
        link.pace(&mut ahead, posted).await;
    }
    Ok(b"null".into())
}

fn post_head(answer: &Answer, streams: bool, link: &Link) {
    link.post(
        "head",
        &serde_json::to_vec(&(answer.status, header_pairs(&answer.headers), streams)).unwrap_or_default(),
    );
}
