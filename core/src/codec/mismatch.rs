use std::fmt;

/// Where and how JSON departs from its grammar or its description.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch(Box<(Problem, String)>);

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// Not JSON, from this byte on.
    Syntax(usize),
    TooDeep(usize),
    Missing,
    /// Missing, and the rest means nothing without it.
    MissingEssential,
    Expected(&'static str),
    OutOfRange(f64, f64),
    /// Refused by a record's own rule.
    Refused(&'static str),
    /// Fits its description but not its Rust type, as a number that is too large does.
    Unreadable(String),
}

impl Mismatch {
    pub fn problem(&self) -> &Problem {
        &self.0.0
    }

    /// Such as `floors[2].id`; empty for the whole value.
    pub fn path(&self) -> &str {
        self.0.1.trim_start_matches('.')
    }

    /// Whether the record itself, and not one inside it, lacks an essential field.
    pub(super) fn lacks_own_essential(&self) -> bool {
        *self.problem() == Problem::MissingEssential && !self.path().contains(['.', '['])
    }

    #[cold]
    pub(crate) fn under(mut self, key: &str) -> Self {
        self.0.1 = format!(".{key}{}", self.0.1);
        self
    }

    #[cold]
    pub(crate) fn at_index(mut self, index: usize) -> Self {
        self.0.1 = format!("[{index}]{}", self.0.1);
        self
    }
}

impl From<Problem> for Mismatch {
    #[cold]
    fn from(problem: Problem) -> Self {
        Self(Box::new((problem, String::new())))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = if self.path().is_empty() { "the value" } else { self.path() };
        match *self.problem() {
            Problem::Syntax(at) => write!(f, "it is not valid JSON from byte {at}"),
            Problem::TooDeep(limit) => {
                write!(f, "{subject} is nested deeper than the limit of {limit} levels")
            }
            Problem::Missing | Problem::MissingEssential => write!(f, "{subject} is missing"),
            Problem::Expected(kind) => write!(f, "{subject} must be {kind}"),
            // Bounds are whole numbers, which spares the wasm build a float formatter.
            Problem::OutOfRange(min, f64::INFINITY) => write!(f, "{subject} must be at least {}", min as i64),
            Problem::OutOfRange(min, max) => {
                write!(f, "{subject} must be from {} to {}", min as i64, max as i64)
            }
            Problem::Refused(reason) if self.path().is_empty() => f.write_str(reason),
            Problem::Refused(reason) => write!(f, "{subject}: {reason}"),
            Problem::Unreadable(ref reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Mismatch {}
