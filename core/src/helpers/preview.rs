//! A variable's value as one line of text.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::Json;

/// `[Array(N)]` for a list, and compact JSON for anything else. Nothing is shortened.
#[cfg_attr(feature = "uniffi", uniffi::export)]
pub fn format_variable_preview(value: &Json) -> String {
    if let Json::Array(items) = value {
        return format!("[Array({})]", items.len());
    }
    let mut preview = Vec::new();
    match value.serialize(&mut Serializer::with_formatter(&mut preview, JavaScriptNumbers)) {
        Ok(()) => String::from_utf8_lossy(&preview).into_owned(),
        Err(_) => "[Object]".into(),
    }
}

/// So that a value looks the same in every language: `1`, not `1.0`, and `1e+21`.
struct JavaScriptNumbers;

impl Formatter for JavaScriptNumbers {
    fn write_f64<W: ?Sized + io::Write>(&mut self, output: &mut W, number: f64) -> io::Result<()> {
        match number.abs() {
            0.0 => output.write_all(b"0"),
            ..1e-6 => write!(output, "{number:e}"),
            1e21.. => output.write_all(format!("{number:e}").replace('e', "e+").as_bytes()),
            _ => write!(output, "{number}"),
        }
    }
}
