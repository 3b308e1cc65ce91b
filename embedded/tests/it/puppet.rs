//! A model that does what a test tells it.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, stream};
use tavern_engine::model::*;
use tokio::sync::Semaphore;

#[derive(Clone)]
pub enum Step {
    Say(String),
    Think(&'static str),
    /// Until [`Puppet::release`].
    Wait,
    Fail,
    Panic,
}

pub fn say(text: &str) -> Step {
    Step::Say(text.into())
}

/// Without a script, it answers "Hi" with "Re: Hi".
pub struct Puppet {
    scripts: Mutex<VecDeque<Vec<Step>>>,
    gate: Arc<Semaphore>,
    pub last_request: Mutex<ModelRequest>,
}

impl Puppet {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            scripts: Mutex::default(),
            gate: Arc::new(Semaphore::new(0)),
            last_request: Mutex::default(),
        })
    }

    pub fn will(&self, steps: impl Into<Vec<Step>>) {
        self.scripts.lock().unwrap().push_back(steps.into());
    }

    pub fn release(&self) {
        self.gate.add_permits(1);
    }

    pub fn is_streaming(&self) -> bool {
        Arc::strong_count(&self.gate) > 1
    }

    pub fn last_prompt(&self) -> Vec<String> {
        self.last_request.lock().unwrap().messages.iter().map(ModelMessage::text).collect()
    }
}

impl Model for Puppet {
    fn name(&self) -> &str {
        "puppet"
    }

    fn provider(&self) -> &str {
        "puppet"
    }

    fn stream(&self, request: ModelRequest) -> ModelStream {
        let said = request.messages.iter().rfind(|message| message.role == Role::User).unwrap().text();
        *self.last_request.lock().unwrap() = request;
        let script = self.scripts.lock().unwrap().pop_front().unwrap_or(vec![say("Re: "), say(&said)]);
        let gate = self.gate.clone();
        let events = stream::iter(script).filter_map(move |step| {
            let gate = gate.clone();
            async move {
                match step {
                    Step::Say(text) => Some(Ok(ModelEvent::Text(text))),
                    Step::Think(text) => Some(Ok(ModelEvent::Reasoning(text.into()))),
                    Step::Fail => Some(Err(ModelError::new(FailureCode::Transport, "The puppet is dead"))),
                    Step::Panic => panic!("as the test asked"),
                    Step::Wait => {
                        gate.acquire().await.unwrap().forget();
                        None
                    }
                }
            }
        });
        let usage = Some(ModelUsage { input_tokens: 9, output_tokens: 2, ..Default::default() });
        events
            .chain(stream::iter([Ok(ModelEvent::Finished { reason: None, usage, content: Vec::new() })]))
            .boxed()
    }
}
