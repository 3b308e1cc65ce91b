//! Against a real model. `cargo xtask test live` sets one up.

use std::env;

use tavern_engine::{journal::TurnOutcome, provider::*, session::*};

use crate::script::*;

#[tokio::test]
#[ignore = "needs a model"]
async fn both_adapters_stream_and_can_take_over_from_each_other() {
    let config = |provider| ModelConfig {
        model: env::var("TAVERN_MODEL").unwrap(),
        connection: ProviderConnectionConfig {
            provider: Some(provider),
            base_url: env::var("TAVERN_MODEL_URL").ok(),
            ..Default::default()
        },
        limits: ModelLimits { max_output_tokens: Some(32), ..Default::default() },
        ..Default::default()
    };
    let models = [
        ("main".into(), config(ProviderKind::OpenAiCompatible)),
        ("other".into(), config(ProviderKind::Anthropic)),
    ]
    .into();
    let session =
        open(SessionOptions { source: ModelSource { models, ..Default::default() }, ..Default::default() })
            .await;
    let (mut events, mut last_input) = (session.events(), 0);
    for alias in ["main", "other", "main"] {
        session.set_model(alias).unwrap();
        let report = turn(&session, "Tell me about the sea.").await;
        println!("{alias}: {}", report.text);
        assert_eq!((report.outcome, report.failure), (TurnOutcome::Done, None));
        let heard = until(&mut events, "turn.completed").await;
        let pieces: Vec<_> = heard
            .iter()
            .filter(|event| event["type"] == "msg.text.delta")
            .flat_map(|event| event["text"].as_str())
            .collect();
        assert!(pieces.len() > 2 && pieces.concat() == report.text, "{pieces:?}");
        let input = report.usage.total_tokens - report.usage.output_tokens;
        assert!(input > std::mem::replace(&mut last_input, input), "the history is sent, and counted");
    }
}
