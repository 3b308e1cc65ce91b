use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use tavern_engine::model::*;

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
