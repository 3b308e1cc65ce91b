/// One call to a model, in no provider's terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelRequest {
    pub messages: Vec<ModelMessage>,
    pub params: GenerationParams,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelMessage {
    pub role: Role,
    pub content: Vec<ContentBlock>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ContentBlock {
    Text(String),
    /// What the model thought before an earlier reply. It is sent only to providers that want it back.
    Reasoning(String),
}

/// Only what is set is sent, since each provider refuses some of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GenerationParams {
    pub max_output_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub top_k: Option<u32>,
    pub frequency_penalty: Option<f64>,
    pub presence_penalty: Option<f64>,
    pub stop_sequences: Vec<String>,
    /// Such as `low`, `medium` or `high`.
    pub reasoning_effort: Option<String>,
}

impl ModelRequest {
    pub fn new(messages: impl IntoIterator<Item = ModelMessage>) -> Self {
        Self { messages: messages.into_iter().collect(), params: GenerationParams::default() }
    }
}

impl ModelMessage {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, content: vec![ContentBlock::Text(text.into())] }
    }

    pub fn system(text: impl Into<String>) -> Self {
        Self::new(Role::System, text)
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// The text blocks, joined.
    pub fn text(&self) -> String {
        self.joined(|block| if let ContentBlock::Text(text) = block { text } else { "" })
    }

    /// The reasoning blocks, joined.
    pub fn reasoning(&self) -> String {
        self.joined(|block| if let ContentBlock::Reasoning(text) = block { text } else { "" })
    }

    fn joined(&self, part: fn(&ContentBlock) -> &str) -> String {
        self.content.iter().map(part).collect()
    }
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}
