use serde_json::json;
use tavern_engine::model::*;

use crate::provider::*;

#[tokio::test]
async fn a_finish_reason_or_done_is_enough() {
    let heard = streamed(&[&content("Hi"), &finish("length")]).await.unwrap();
    assert_eq!((&*heard.text, heard.reason), ("Hi", Some(FinishReason::Length)));
    for done in [DONE, "data:[DONE]"] {
        assert_eq!(
            streamed(&[&content("Hi"), done]).await.unwrap(),
            Heard { text: "Hi".into(), ..Heard::default() }
        );
    }
}

#[tokio::test]
async fn done_ends_the_reply_though_the_socket_stays_open() {
    let provider = Provider::stalling([STREAM_HEAD, &content("Hi"), DONE].concat()).await;
    assert_eq!(hear(&provider.model(), hello()).await.unwrap().text, "Hi");
}

#[tokio::test]
async fn reasoning_is_heard_once_under_either_name() {
    for fields in [
        json!({ "reasoning_content": "hm" }),
        json!({ "reasoning": "hm", "reasoning_content": "" }),
        json!({ "reasoning": "hm", "reasoning_content": "hm" }),
    ] {
        let heard = streamed(&[&delta(fields), &content("Hi"), DONE]).await.unwrap();
        assert_eq!((&*heard.reasoning, &*heard.text), ("hm", "Hi"));
    }
}

#[tokio::test]
async fn a_delta_is_read_the_same_whatever_came_before_it() {
    // Each begins or ends as another does.
    let deltas = [
        (r#""content":"a""#, "", "a"),
        (r#""content":"\"龙\n""#, "", "\"龙\n"),
        (r#""content":"""#, "", ""),
        (r#""content":null"#, "", ""),
        (r#""content":[{"text":"b"}]"#, "", "b"),
        (r#""content":"\ud83d""#, "", "\u{FFFD}"),
        (r#""content":"c","refusal":"d""#, "", "cd"),
        (r#""content":"e","reasoning":"f""#, "f", "e"),
        (r#""content":"","reasoning":"g""#, "g", ""),
        (r#""reasoning_content":"h","reasoning":"g""#, "h", ""),
        (r#""reasoning_content":"","reasoning":"g""#, "g", ""),
        (r#""reasoning_content":7,"reasoning":"g""#, "g", ""),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    let (mut events, mut expected) = (String::new(), Heard::default());
    for _ in 0..2000 {
        let (fields, reasoning, text) = random.choice(deltas).unwrap();
        events += &format!("data: {{\"choices\":[{{\"delta\":{{{fields}}}}}]}}\n\n");
        expected.reasoning += reasoning;
        expected.text += text;
    }
    assert_eq!(streamed(&[&events, DONE]).await.unwrap(), expected);
}

#[tokio::test]
async fn inline_thinking_is_the_same_however_it_is_cut() {
    use InlineThinking::*;
    let mut random = fastrand::Rng::with_seed(5);
    for (inline_thinking, said, reasoning, text) in [
        (Tagged, "<think>plan</think>Hello", "plan", "Hello"),
        (Tagged, "\n<think>龙 </thin <</think>\n\n Hello </think>", "龙 </thin <", "Hello </think>"),
        (Tagged, "Say <think>this</think> <thi", "", "Say <think>this</think> <thi"),
        (Tagged, " <thin", "", " <thin"),
        (Tagged, "plan</think>Hello", "", "plan</think>Hello"),
        (AlreadyOpen, "plan</think>Hello", "plan", "Hello"),
        (AlreadyOpen, "<think>plan</think>Hello", "plan", "Hello"),
        (Off, "<think>plan</think>Hello", "", "<think>plan</think>Hello"),
    ] {
        let mut cut = |_| {
            let letters: Vec<char> = said.chars().collect();
            let pieces =
                letters.chunk_by(|_, _| random.u8(..3) > 0).map(|piece| content(&String::from_iter(piece)));
            [STREAM_HEAD, &pieces.collect::<String>(), DONE].concat()
        };
        let responses: Vec<_> = (0..20).map(&mut cut).collect();
        let model = Provider::answering(&responses).await.model();
        let model = model.with_dialect(OpenAiDialect { inline_thinking, ..Default::default() });
        for response in &responses {
            let heard = hear(&model, hello()).await.unwrap();
            assert_eq!((&*heard.reasoning, &*heard.text), (reasoning, text), "{response}");
        }
    }
}

#[tokio::test]
async fn the_last_usage_wins_and_does_not_end_the_reply() {
    let running = event(json!({ "choices": [], "usage": { "prompt_tokens": 9, "completion_tokens": 1 } }));
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": { "cached_tokens": 4 } });
    for last in [
        json!({ "choices": [], "usage": usage }),
        json!({ "choices": null, "usage": usage }),
        json!({ "usage": usage }),
    ] {
        let blank = event(json!({ "usage": {} }));
        let events = [&content("H"), &running, &content("i"), &finish("stop"), &event(last), &blank, DONE];
        let heard = streamed(&events).await.unwrap();
        let expected =
            ModelUsage { input_tokens: 9, output_tokens: 2, cached_input_tokens: 4, ..Default::default() };
        assert_eq!((&*heard.text, heard.usage), ("Hi", Some(expected)));
    }
}

#[tokio::test]
async fn loose_fields_do_not_stop_the_decoding() {
    let loose = event(json!({
        "choices": [{ "delta": { "content": "a", "tool_calls": null }, "finish_reason": "" }],
        "usage": {}, "error": null, "novel": [1],
    }));
    let parts = delta(json!({ "content": [{ "type": "text", "text": "b" }] }));
    let surrogate = "data: {\"choices\":[{\"delta\":{\"content\":\"\\ud83d\"}}]}\n\n";
    let events = [
        ": busy\n\n",
        &loose,
        "data: ping\n\n",
        &delta(json!({ "content": null })),
        &parts,
        surrogate,
        &finish("eos"),
    ];
    let heard = streamed(&events).await.unwrap();
    assert_eq!(
        (&*heard.text, heard.reason, heard.usage),
        ("ab\u{FFFD}", Some(FinishReason::Other("eos".into())), None)
    );
    assert_eq!(
        streamed(&[&loose]).await.unwrap_err().code,
        FailureCode::Transport,
        "an empty reason is no ending"
    );
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_still_heard() {
    let completion = json!({ "choices": [{ "message": { "content": "Hi" }, "finish_reason": "stop" }] });
    let provider =
        Provider::answering(&[response(200, "application/json", &format!("{completion:#}"))]).await;
    assert_eq!(hear(&provider.model(), hello()).await.unwrap().text, "Hi");
}

#[tokio::test]
async fn only_what_was_set_is_sent() {
    let mut provider = Provider::answering(&[[STREAM_HEAD, &content("Hi"), DONE].concat()]).await;
    let content =
        vec![ContentBlock::Thinking { text: "hm".into(), signature: None }, ContentBlock::text("Hi")];
    let mut request = ModelRequest::new([ModelMessage::of(Role::Assistant, content)]);
    request.params.max_output_tokens = Some(5);

    for ending in ["", "/", "/chat/completions"] {
        let model = OpenAiCompatible::new(&format!("{}{ending}", provider.url), "tiny", None).unwrap();
        hear(&model, request.clone()).await.unwrap();
        let Received { head, body, .. } = provider.received().await;
        assert!(head.starts_with("POST /v1/chat/completions ") && !head.contains("authorization"), "{head}");
        let (messages, options) =
            (json!([{ "role": "assistant", "content": "Hi" }]), json!({ "include_usage": true }));
        assert_eq!(
            body,
            json!({ "model": "tiny", "messages": messages, "stream": true, "stream_options": options, "max_tokens": 5 })
        );
    }

    let model = provider.model().with_dialect(OpenAiDialect {
        max_tokens_field: Some("max_completion_tokens".into()),
        reasoning_echo_field: Some("reasoning_content".into()),
        extra_body: json!({ "stream_options": null, "seed": 1 }).as_object().unwrap().clone(),
        extra_headers: [("x-title", "Inn")].into(),
        ..Default::default()
    });
    hear(&model, request).await.unwrap();
    let Received { head, body, .. } = provider.received().await;
    assert!(
        head.contains("x-title: Inn") && head.contains(&format!("authorization: Bearer {KEY}")),
        "{head}"
    );
    let messages = json!([{ "role": "assistant", "content": "Hi", "reasoning_content": "hm" }]);
    assert_eq!(
        body,
        json!({ "model": "tiny", "messages": messages, "stream": true, "max_completion_tokens": 5, "seed": 1 })
    );
}
