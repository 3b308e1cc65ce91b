//! What is refused before anything is sent, and what must not be.

use serde_json::{Value, json};
use tavern_kit::{Client, ErrorKind, Result, api, api::*, call::Invocation};

use super::server::{Reply, Server};

/// Calls as JavaScript does, with no compiler to check the arguments.
async fn untyped(client: &Client, name: &str, arguments: &Value) -> Result<Vec<u8>> {
    let operation = api::operations().find(|operation| operation.full_name() == name).unwrap();
    Invocation::from_arguments(client, operation, arguments.to_string().as_bytes())?.value().await
}

/// The reason for a refusal, or the body that was sent.
async fn outcome(name: &str, arguments: Value) -> Result<Value, String> {
    let server = Server::answering([Reply::error(409, "sent")]).await;
    let error = untyped(&server.client(), name, &arguments).await.unwrap_err();
    if let [request] = &server.requests()[..] {
        return Ok(request.json());
    }
    assert_eq!((error.kind, error.may_have_run), (ErrorKind::InvalidInput, false));
    Err(error.message.trim_start_matches(&format!("{name}: ")).into())
}

#[tokio::test]
async fn a_missing_or_mistyped_value_is_named() {
    let turn = |key: &str, value: Value| json!({ "sessionId": "s1", "message": "Hi", key: value });
    for (arguments, reason) in [
        (json!({ "message": "Hi" }), "sessionId is missing"),
        (json!({ "sessionId": "s1" }), "message is missing"),
        (turn("sessionId", json!(7)), "sessionId must be a string"),
        (turn("message", Value::Null), "message must be a string"),
        (turn("config", json!([])), "config must be an object"),
        (turn("config", json!({ "enableTools": "yes" })), "config.enableTools must be true or false"),
        (turn("generationParams", json!({ "topK": 1.5 })), "generationParams.topK must be a whole number"),
        (
            turn("generationParams", json!({ "stopSequences": ["a", 2] })),
            "generationParams.stopSequences[1] must be a string",
        ),
        (
            turn("sessionStateWrites", json!([{ "namespace": "n", "value": 1 }])),
            "sessionStateWrites[0].slot is missing",
        ),
    ] {
        assert_eq!(outcome("sessions.respond", arguments).await, Err(reason.into()));
    }
    let created = outcome("sessions.createTemporaryConversation", json!({ "sessionId": "s1" })).await;
    assert_eq!(created, Err("input.purpose is missing".into()));
}

#[tokio::test]
async fn a_stated_range_holds_up_to_its_ends() {
    for (field, inside, outside, range) in [
        ("temperature", json!([0, 2]), json!([-0.01, 2.01, 3]), "from 0 to 2"),
        ("topP", json!([0, 1]), json!([-1, 1.01]), "from 0 to 1"),
        ("maxOutputTokens", json!([1, 1e6]), json!([0, -1]), "at least 1"),
        ("maxContextTokens", json!([1]), json!([0]), "at least 1"),
    ] {
        for method in ["respond", "respondStream", "retry", "retryStream", "retryStep", "retryStepStream"] {
            let name = format!("temporaryConversations.{method}");
            let with = |value| json!({ "conversationId": "t1", "floorId": "f1", "fromStepIndex": 1, "generationParams": { field: value } });
            for value in inside.as_array().unwrap() {
                outcome(&name, with(value)).await.unwrap();
            }
            for value in outside.as_array().unwrap() {
                assert_eq!(
                    outcome(&name, with(value)).await,
                    Err(format!("generationParams.{field} must be {range}"))
                );
            }
        }
    }
    for name in
        ["temporaryConversations.retryStep", "temporaryConversations.retryStepStream", "floors.retryStep"]
    {
        let refused =
            outcome(name, json!({ "conversationId": "t1", "floorId": "f1", "fromStepIndex": 0 })).await;
        assert_eq!(refused, Err("fromStepIndex must be at least 1".into()));
    }
}

#[tokio::test]
async fn further_keys_new_words_and_other_limits_are_the_servers_to_judge() {
    let arguments = json!({ "sessionId": "s1", "message": "", "promptIntent": "dream", "config": { "maxRetries": 99, "own": 1 }, "own": 1 });
    let sent = json!({ "message": "", "prompt_intent": "dream", "config": { "maxRetries": 99 } });
    assert_eq!(outcome("sessions.respond", arguments).await, Ok(sent));
}

#[tokio::test]
async fn typed_calls_are_checked_too() {
    let server = Server::answering([Reply::status(204)]).await;
    let conversations = server.client().temporary_conversations();
    let unchosen = TemporaryConversationMessageInput { content: "Hi".into(), ..Default::default() };
    let error = conversations.append_message("t1", unchosen).await.unwrap_err();
    assert_eq!(error.message, "temporaryConversations.appendMessage: role is missing");
    for temperature in [3.0, f64::NAN] {
        let params =
            TemporaryConversationGenerationParams { temperature: Some(temperature), ..Default::default() };
        let input =
            TemporaryConversationRespondInput { generation_params: Some(params), ..Default::default() };
        let error = conversations.respond("t1", input).await.unwrap_err();
        assert!(error.message.contains("generationParams.temperature must be"), "{error}");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_path_value_stays_one_segment() {
    let server = Server::answering([Reply::status(204)]).await;
    for id in ["", ".", ".."] {
        let error = server.client().sessions().remove(id).await.unwrap_err();
        assert_eq!(error.message, format!("The path parameter sessionId cannot be \"{id}\""));
    }
    for id in ["../users", "%2e%2e", "a?b#c", "{sessionId} 龙"] {
        server.client().sessions().remove(id).await.unwrap();
    }
    let segments = ["..%2Fusers", "%252e%252e", "a%3Fb%23c", "%7BsessionId%7D%20%E9%BE%99"];
    assert_eq!(server.targets(), segments.map(|segment| format!("/sessions/{segment}")));
}

#[test]
fn a_base_url_must_be_http() {
    for url in ["", "localhost:3000", "ftp://localhost", "http://", "http://localhost?key=1"] {
        assert!(
            Client::new(url).unwrap_err().message.contains("must begin with http:// or https://"),
            "{url}"
        );
    }
}
