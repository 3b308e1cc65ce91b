//! Cards and chats, in and out.

pub(crate) mod card;
pub(crate) mod export;
pub(crate) mod import;
mod sillytavern;
mod thchat;

use crate::ApiError;

fn unreadable(cause: impl std::fmt::Display) -> ApiError {
    ApiError::new(400, "import_parse_error", format!("The file cannot be read: {cause}"))
}
