use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tavern_engine::{
    model::*,
    provider::{GatewayConfig, ModelConfig},
    session::SessionOptions,
};

use crate::provider::*;

fn with_variables(options: ModelOptions, variables: &[(&str, &str)]) -> tavern_kit::Result<ModelOptions> {
    options.or_variables(|name| {
        variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string())
    })
}

#[tokio::test]
async fn the_variables_choose_the_model() {
    let mut provider = Provider::answering(&[[STREAM_HEAD, &content("Hi"), DONE].concat()]).await;
    let url = provider.url.clone();
    let variables = [
        ("TAVERN_MODEL_URL", &*url),
        ("TAVERN_MODEL", "tiny\n"),
        ("TAVERN_MODEL_KEY", KEY),
        ("TAVERN_MODEL_CONTEXT", "4096"),
    ];
    let options = with_variables(ModelOptions::default(), &variables).unwrap();
    assert!(!format!("{options:?}").contains(KEY));
    let model = options.build().unwrap();
    assert_eq!((model.name(), model.context_window()), ("tiny", Some(4096)));
    hear(&*model, hello()).await.unwrap();
    assert!(provider.received().await.head.contains(KEY));

    let own_url = ModelOptions { url: Some(url.clone()), model: Some("other".into()), ..Default::default() };
    hear(&*with_variables(own_url, &variables).unwrap().build().unwrap(), hello()).await.unwrap();
    assert!(!provider.received().await.head.contains(KEY), "the key belongs to the variables' own address");
}

#[test]
fn half_a_setting_is_refused() {
    for (variables, cause) in [
        (&[("TAVERN_MODEL", "tiny")][..], "set TAVERN_MODEL_URL"),
        (&[("TAVERN_MODEL_URL", "http://127.0.0.1/v1")], "set TAVERN_MODEL"),
        (&[("TAVERN_MODEL_URL", "localhost:11434"), ("TAVERN_MODEL", "tiny")], "must begin with http"),
        (&[("TAVERN_MODEL_CONTEXT", "8k")], "TAVERN_MODEL_CONTEXT is \"8k\""),
    ] {
        let error =
            with_variables(ModelOptions::default(), variables).and_then(ModelOptions::build).err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn with_no_setting_the_offline_model_answers_and_says_so() {
    let options = ModelOptions { offline_pace: Some(Duration::ZERO), ..Default::default() };
    let model = with_variables(options, &[("TAVERN_MODEL_URL", "")]).unwrap().build().unwrap();
    let heard = hear(&*model, hello()).now_or_never().expect("no waiting").unwrap();
    assert_eq!((&heard.text, heard.reason), (&OfflineModel::reply_to("Hello"), Some(FinishReason::Stop)));
    assert!(heard.text.contains("\"Hello\"") && heard.text.contains("TAVERN_MODEL_URL"));

    let mut short = hello();
    short.params.max_output_tokens = Some(2);
    let heard = hear(&*model, short).await.unwrap();
    assert_eq!((&*heard.text, heard.reason), ("You said: ", Some(FinishReason::Length)));
    assert_eq!(heard.usage.map(|usage| (usage.input_tokens, usage.output_tokens)), Some((1, 2)));
}

#[tokio::test]
async fn the_offline_model_keeps_its_pace() {
    assert!(OfflineModel::new(Duration::from_secs(60)).stream(hello()).next().now_or_never().is_none());
    assert!(hear(&OfflineModel::new(Duration::from_millis(1)), hello()).await.is_ok());
}

#[test]
fn a_misspelt_setting_is_refused_by_name() {
    let server = |more: Value| {
        let mut server = json!({"transport": "stdio", "command": "node", "load": "eager"});
        server.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"mcp": {"servers": {"shop": server}}})
    };
    let read = |settings| serde_json::from_value::<SessionOptions>(settings).map(drop);
    read(server(json!({"toolAllowlist": ["search"]}))).unwrap();
    read(json!({"cwd": ".", "models": {"main": {"model": "m", "baseUrl": "u", "textOnly": true}}})).unwrap();
    for (settings, name) in [
        (json!({"permissions": {"rules": {"deny": ["Read"]}}}), "permissions"),
        (json!({"tools": {"builtins": []}}), "builtins"),
        (json!({"capabilities": {"custom_tools": false}}), "custom_tools"),
        (json!({"budget": {"maxTokens": 1}}), "maxTokens"),
        (json!({"models": {"main": {"model": "m", "baseURL": "http://localhost/v1"}}}), "baseURL"),
        (json!({"generation": {"max_output_tokens": 1}}), "max_output_tokens"),
        (server(json!({"toolAllowList": ["search"]})), "toolAllowList"),
    ] {
        let refusal = read(settings).unwrap_err().to_string();
        assert!(refusal.contains(&format!("unknown field `{name}`")), "{refusal}");
    }
}

#[test]
fn a_newer_gateway_may_grant_more_than_is_known() {
    let answer = json!({"models": {}, "capabilities": {"read": false, "camera": true}});
    let GatewayConfig { capabilities, .. } = serde_json::from_value(answer).unwrap();
    assert_eq!((capabilities.read, capabilities.grep), (false, true));
}

#[test]
fn any_header_that_is_named_as_a_credential_is_one() {
    let headers =
        json!({"cookie": "id=1", "x-password": "two", "authorization": "Bearer three", "x-title": "Inn"});
    let config: ModelConfig = serde_json::from_value(json!({"model": "m", "headers": headers})).unwrap();
    assert_eq!(config.resolve(|_| None).unwrap().secrets(), ["three", "id=1", "two"]);
}
