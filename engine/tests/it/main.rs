mod choosing;
mod dialects;
mod failures;
mod provider;
