//! Runs the cases in `conformance/` through the typed methods. It is a test target of its own because it
//! instantiates serde for every type, which is slow to compile.

mod case;
mod helpers;
mod matching;
mod methods;
mod server;

use std::collections::HashSet;

use serde_json::{Value, json};
use tavern_kit::{Client, ErrorKind, RetryPolicy, api};

use crate::{
    case::Case,
    matching::{Keys, differences},
    server::OneAnswer,
};

#[test]
fn every_operation_has_a_case_that_succeeds() {
    let cases = Case::all();
    let covered: HashSet<_> = cases.iter().filter(|case| case.error.is_none()).map(|case| &case.op).collect();
    let missing: Vec<_> = api::operations()
        .map(|operation| operation.full_name())
        .filter(|name| !covered.contains(name))
        .collect();
    assert!(missing.is_empty(), "add a case to conformance/ for {missing:?}");
}

#[tokio::test]
async fn the_typed_methods_pass_every_case() {
    let mut failures = Vec::new();
    for case in Case::all() {
        let problems = run(&case).await;
        if !problems.is_empty() {
            failures.push(format!("{} ({}):\n  {}", case.op, case.why, problems.join("\n  ")));
        }
    }
    assert!(failures.is_empty(), "{} cases failed\n{}", failures.len(), failures.join("\n"));
}

async fn run(case: &Case) -> Vec<String> {
    let server = OneAnswer::new(&case.response);
    let no_retries = RetryPolicy { max_retries: Some(0), ..Default::default() };
    let client = Client::builder(OneAnswer::URL).transport(server.clone()).retry(no_retries).build().unwrap();
    let mut seen = methods::Seen::default();
    let ending = methods::call(&client, &case.arguments(), &mut seen).await;

    let mut problems = match (&case.request, &server.requests()[..]) {
        (None, []) => Vec::new(),
        (Some(expected), [sent]) => request_differences(expected, sent),
        (_, sent) => vec![format!("{} requests were sent", sent.len())],
    };
    match (ending, &case.error) {
        (Ok(()), Some(_)) => problems.push("expected an error".into()),
        (Err(error), None) => problems.push(format!("failed: {error}")),
        (Err(error), Some(expected)) => {
            if (error.kind == ErrorKind::InvalidInput) != case.request.is_none() {
                problems.push(format!("the error's kind is {:?}", error.kind));
            }
            let mut actual = json!(*error);
            actual["details"] = json!(error.details());
            actual["name"] = expected["name"].clone();
            problems.extend(differences("error", expected, &actual, Keys::AtLeast));
        }
        (Ok(()), None) => {
            if let Some(expected) = &case.result {
                problems.extend(differences("result", expected, &seen.result, Keys::AtLeast));
            }
        }
    }
    if let Some(expected) = &case.events {
        problems.extend(differences("events", expected, &json!(seen.events), Keys::AtLeast));
    }
    if seen.file.is_some_and(|file| Some(file) != case.response.text) {
        problems.push("the download is not the response's text".into());
    }
    // An unrecognized value serializes as it came, so a missing case would show nowhere else.
    if seen.unrecognized != case.unrecognized {
        problems.push(format!("unrecognized: expected {}", case.unrecognized));
    }
    problems
}

fn request_differences(expected: &Value, sent: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    for part in ["method", "path", "query", "body"] {
        problems.extend(differences(part, &expected[part], &sent[part], Keys::Exactly));
    }
    if let Some(headers) = expected.get("headers") {
        problems.extend(differences("headers", headers, &sent["headers"], Keys::AtLeast));
    }
    problems
}
