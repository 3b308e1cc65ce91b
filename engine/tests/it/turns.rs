use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;
use tavern_engine::{
    ErrorCode, agent::*, event::*, id::*, journal::*, model::*, provider::ModelSource, session::*, tool::*,
};
use tokio::sync::{Barrier, Notify};

use crate::script::*;

fn with_priority(priority: Priority) -> SendOptions {
    SendOptions { priority, ..Default::default() }
}

fn endless(definition: ToolDefinition) -> Tool {
    tool(definition, |_| std::future::pending())
}

#[tokio::test]
async fn a_turn_tells_its_story_in_order() {
    let thinking = [vec![Ok(ModelEvent::Reasoning("hm".into()))], say("Seven")].concat();
    let model = Script::new([call(&[("a", "roll", json!({}))]), thinking]);
    let session = open(model.options_with([tool(effectful("roll"), async |_| "7".into())])).await;
    assert_eq!(session.send("Roll").unwrap().await.unwrap().status, SendStatus::Started);
    session.idle().await;
    session.close();
    let events = until(&mut session.events(), "session.ended").await;
    let story = "session.created turn.started cost.usage.updated tool.proposed tool.permission.requested \
        tool.permission.decided tool.started tool.completed msg.block.start msg.thinking.delta msg.block.end \
        msg.block.start msg.text.delta msg.block.end cost.usage.updated turn.completed session.ended";
    assert_eq!(kinds(&events).join(" "), story);
    for (event, seq) in events.iter().zip(1..) {
        assert_eq!(
            (&event["seq"], event["turnId"].is_string()),
            (&json!(seq), !(seq == 1 || seq == events.len()))
        );
        assert_eq!(json!(serde_json::from_value::<SessionStreamEvent>(event.clone()).unwrap()), *event);
    }
    assert_eq!(session.send("More").err().unwrap().code, ErrorCode::SessionClosed);
    let page = session.history(2, 1);
    assert_eq!((page.offset, page.messages.len(), page.total, page.next_offset), (1, 2, 4, Some(3)));
}

#[tokio::test]
async fn input_joins_the_next_step_or_waits_for_its_own_turn() {
    let (model, wake) = (Script::new([call(&[("a", "wait", json!({}))])]), Arc::new(Notify::new()));
    let woken = wake.clone();
    let wait = tool(pure("wait"), move |_| {
        futures_util::FutureExt::map(woken.clone().notified_owned(), |()| "done".into())
    });
    let session = open(model.options_with([wait])).await;
    session.send("one").unwrap();
    until(&mut session.events(), "tool.started").await;
    assert_eq!(
        session.send_with("later", with_priority(Priority::Later)).unwrap().await.unwrap().status,
        SendStatus::Queued
    );
    assert_eq!(session.send("next").unwrap().await.unwrap().status, SendStatus::Steered);
    let wrong = SendOptions { expected_request_id: RequestId::new("other").ok(), ..Default::default() };
    assert_eq!(
        session.send_with("stray", wrong).unwrap().await.unwrap_err().code,
        ErrorCode::RequestMismatch
    );
    wake.notify_one();
    soon(session.idle()).await;
    let expected = [
        "user: one",
        "assistant: wait()",
        "tool: done",
        "user: next",
        "assistant: ok",
        "user: later",
        "assistant: ok",
    ];
    assert_eq!(history(&session), expected);
}

#[tokio::test]
async fn urgent_input_cuts_the_model_and_a_willing_tool_short() {
    let model = Script::new([hang_after("The long"), call(&[("a", "search", json!({}))])]);
    let session = open(model.options_with([endless(pure("search"))])).await;
    let mut events = session.events();
    session.send("one").unwrap();
    for (moment, text) in [("msg.text.delta", "two"), ("tool.started", "three")] {
        until(&mut events, moment).await;
        session.send_with(text, with_priority(Priority::Now)).unwrap();
    }
    assert_eq!(until(&mut events, "turn.completed").await.pop().unwrap()["steps"], 3);
    let sent = model.last_request();
    assert_eq!([&sent[1], &sent[2], &sent[5]], ["assistant: The long", "user: two", "user: three"]);
}

#[tokio::test]
async fn aborting_between_two_calls_leaves_each_with_one_result() {
    let model = Script::new([call(&[("a", "slow", json!({})), ("b", "never", json!({}))])]);
    let session = open(
        model.options_with([endless(effectful("slow")), tool(effectful("never"), async |_| unreachable!())]),
    )
    .await;
    let mut events = session.events();
    session.send("one").unwrap();
    until(&mut events, "tool.started").await;
    session.send_with("queued", with_priority(Priority::Later)).unwrap().await.unwrap();
    session.interrupt();
    assert_eq!(
        kinds(&until(&mut events, "turn.aborted").await),
        ["tool.failed", "tool.failed", "turn.aborted"]
    );
    session.idle().await;
    assert_eq!(model.requests().len(), 1, "after an abort, no call starts and no turn follows");
    turn(&session, "go on").await;
    let sent = model.last_request();
    assert!(
        sent[2].contains("interrupted, outcome unknown") && sent[3..] == ["user: queued", "user: go on"],
        "{sent:?}"
    );
}

#[tokio::test]
async fn calls_that_follow_at_once_see_a_busy_session() {
    let session = open(
        Script::by(
            |request| if request.messages.last().unwrap().text() == "one" { vec![] } else { say("ok") },
        )
        .options(),
    )
    .await;
    session.send("one").unwrap();
    assert_eq!(
        session.compact(Default::default()).await.unwrap(),
        CompactResult::Rejected { reason: CompactRefusal::TurnRunning }
    );
    session.interrupt();
    session.send("two").unwrap();
    soon(session.idle()).await;
    assert_eq!(history(&session), ["user: one", "user: two", "assistant: ok"]);
    assert_eq!(session.send(" ").err().unwrap().code, ErrorCode::InvalidOptions);
}

#[tokio::test]
async fn parallel_calls_overlap_and_answer_in_call_order() {
    let model = Script::new([call(&[0, 1, 2, 3].map(|number| ("same", "meet", json!({ "n": number }))))]);
    let barrier = Arc::new(Barrier::new(4));
    let meet = tool(pure("meet"), move |args| {
        let barrier = barrier.clone();
        async move {
            barrier.wait().await;
            args["n"].to_string()
        }
    });
    turn(&open(model.options_with([meet])).await, "Meet").await;
    assert_eq!(model.last_request()[2], "tool: 0 | 1 | 2 | 3");
}

#[tokio::test]
async fn limits_end_a_turn() {
    let model = Script::by(|_| {
        let mut lines = call(&[("a", "unknown", json!({}))]);
        let Ok(ModelEvent::Finished { usage, .. }) = &mut lines[0] else { unreachable!() };
        *usage = Some(ModelUsage {
            input_tokens: 30,
            cached_input_tokens: 20,
            output_tokens: 10,
            reasoning_tokens: 5,
            ..Default::default()
        });
        lines
    });
    for (on_exceeded, outcome, steps) in
        [(BudgetAction::Stop, TurnOutcome::BudgetExceeded, 3), (BudgetAction::Warn, TurnOutcome::MaxSteps, 5)]
    {
        let budget = Budget { max_total_tokens: Some(100), on_exceeded };
        let report =
            turn(&open(SessionOptions { budget, max_steps: Some(5), ..model.options() }).await, "Go").await;
        assert_eq!(
            (report.outcome, report.steps, report.usage.total_tokens),
            (outcome, steps, 40 * u64::from(steps))
        );
    }
    model.requests();
}

#[tokio::test]
async fn a_failed_reply_keeps_its_text_and_the_session_goes_on() {
    let model = Script::new([[hang_after("The door"), fail(FailureCode::Transport)].concat(), say(" ")]);
    let session = open(model.options()).await;
    let report = turn(&session, "one").await;
    assert_eq!((&*report.text, &*report.failure.unwrap().code), ("The door", "transport"));
    assert_eq!(turn(&session, "two").await.failure.unwrap().code, "empty_response");
    session.continue_turn().await.unwrap();
    assert_eq!(model.last_request(), ["user: one", "assistant: The door", "user: two"]);
    session.set_client(Arc::new(Script::by(|_| panic!("a faulty client")).named("other"))).unwrap();
    assert_eq!(turn(&session, "three").await.failure.unwrap().code, "unknown");
}

#[tokio::test]
async fn a_burst_reaches_readers_whole_and_waits_for_no_one() {
    let burst = [vec![Ok(ModelEvent::Text("龙".into())); 20_000], vec![Ok(ModelEvent::finished())]].concat();
    let model = Script::by(move |_| burst.clone());
    let session = open(model.options()).await;
    let (mut reading, mut asleep) = (session.events(), session.events());
    session.send("Go").unwrap();
    for (events, most) in [(&mut reading, usize::MAX), (&mut asleep, 1000)] {
        let heard = until(events, "turn.completed").await;
        let deltas = heard.iter().filter(|event| event["type"] == "msg.text.delta");
        assert_eq!(
            deltas.map(|event| event["text"].as_str().unwrap()).collect::<String>(),
            "龙".repeat(20_000)
        );
        assert!(heard.len() <= most);
    }

    let unheard = open(model.options()).await;
    turn(&unheard, "Go").await;
    let backlog = until(&mut unheard.events(), "turn.completed").await;
    assert_eq!(
        (backlog.len(), &backlog[0]["type"], &backlog[0]["count"]),
        (1001, &json!("session.events_dropped"), &json!(19_006))
    );
}

#[tokio::test]
async fn hooks_can_change_or_refuse_a_prompt() {
    let model = Script::new([]);
    let mut options = SessionOptions { system: Some("Be brief".into()), ..model.options() };
    let hook = async |input| {
        Ok(match input {
            HookInput::UserPromptSubmit { prompt, .. } if prompt == "secret" => {
                HookOutput { block: Some("no".into()), ..Default::default() }
            }
            _ => HookOutput {
                context: Some("It rains".into()),
                prompt: Some("Hello".into()),
                ..Default::default()
            },
        })
    };
    options.toolbox.hooks =
        Hooks::default().on(HookEvent::SessionStart, hook).on(HookEvent::UserPromptSubmit, hook);
    let session = open(options).await;
    assert_eq!(session.send("secret").unwrap().await.unwrap_err().code, ErrorCode::HookBlocked);
    turn(&session, "Hi").await;
    assert_eq!(model.last_request(), ["system: Be brief\n\nIt rains", "user: Hello | \n\nIt rains"]);
}

#[tokio::test]
async fn a_signal_or_a_drop_closes_the_session() {
    let (model, signal) = (Script::by(|_| hang_after("Well")), CancellationToken::new());
    for is_dropped in [true, false] {
        let session = open(SessionOptions { signal: Some(signal.clone()), ..model.options() }).await;
        let mut events = session.events();
        session.send("one").unwrap();
        until(&mut events, "msg.text.delta").await;
        let _kept = (!is_dropped).then_some(session).inspect(|_| signal.cancel());
        assert_eq!(kinds(&until(&mut events, "session.ended").await)[2..], ["turn.aborted", "session.ended"]);
        assert!(events.next().await.is_none());
    }
}

#[tokio::test]
async fn an_agent_answers_one_message_at_a_time() {
    let model =
        Script::new([say("Hello"), hang_after("Well"), call(&[("a", "look", json!({}))]), say("Seen")]);
    let tools = vec![tool(pure("look"), async |_| "a door".into())];
    let options = AgentOptions { source: ModelSource::injected(model), tools, ..Default::default() };
    let agent = Agent::create(options.clone()).await.unwrap();
    let response = agent.send("Hi").unwrap();
    for _twice in 0..2 {
        assert_eq!(response.text_stream().try_collect::<String>().await.unwrap(), "Hello");
        assert_eq!(response.text().await.unwrap(), "Hello");
        assert!(response.stream().collect::<Vec<_>>().await.pop().unwrap().event.ends_turn());
    }
    let second = agent.send("More").unwrap();
    second.text_stream().next().await.unwrap().unwrap();
    assert_eq!(agent.send("Too soon").err().unwrap().code, ErrorCode::TurnRunning);
    second.abort();
    assert_eq!(second.text().await.unwrap_err().code, ErrorCode::TurnFailed);

    let result = prompt("Look", options).await.unwrap();
    assert_eq!((&*result.text, result.steps, &*result.tool_calls[0].result.model), ("Seen", 2, "a door"));
}
