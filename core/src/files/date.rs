//! The ways in which versions of SillyTavern have written a time. One without a zone is read as UTC, so that a
//! file gives the same result on every machine.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat};
use serde_json::Value;

use super::repair;

/// A blank matches any number of blanks, even none, and `%B` matches a short month name too.
const WITHOUT_ZONE: &[&str] = &[
    "%B %d, %Y %I:%M %p",
    "%B %d, %Y %I:%M:%S %p",
    "%B %d, %Y at %I:%M %p",
    "%B %d, %Y %H:%M",
    "%B %d, %Y %H:%M:%S",
    "%Y-%m-%d @%Hh %Mm %Ss",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%Y-%m-%dT%H:%M",
    "%Y-%m-%d %H:%M:%S%.f",
    "%Y-%m-%d %H:%M",
    "%Y/%m/%d %H:%M:%S",
];

/// As milliseconds this is 1973, and as seconds the year 5138.
const SMALLEST_MILLISECONDS: f64 = 1e11;

/// Unix milliseconds.
pub(super) fn read(value: &Value) -> Option<i64> {
    let Some(number) = repair::number(value) else { return read_text(value.as_str()?.trim()) };
    let milliseconds = if number < SMALLEST_MILLISECONDS { number * 1000.0 } else { number };
    DateTime::from_timestamp_millis(milliseconds as i64).map(|time| time.timestamp_millis())
}

pub(super) fn write(milliseconds: i64) -> Value {
    let time = DateTime::from_timestamp_millis(milliseconds);
    time.map_or(milliseconds.into(), |time| time.to_rfc3339_opts(SecondsFormat::Millis, true).into())
}

fn read_text(text: &str) -> Option<i64> {
    if let Ok(time) = DateTime::parse_from_str(text, "%+").or_else(|_| DateTime::parse_from_rfc2822(text)) {
        return Some(time.timestamp_millis());
    }
    let with_time = WITHOUT_ZONE.iter().find_map(|format| {
        let (time, rest) = NaiveDateTime::parse_and_remainder(text, format).ok()?;
        let milliseconds: u16 =
            if rest.is_empty() { 0 } else { rest.trim().strip_suffix("ms")?.parse().ok()? };
        Some(time.and_utc().timestamp_millis() + i64::from(milliseconds))
    });
    let day =
        || ["%Y-%m-%d", "%B %d, %Y"].iter().find_map(|format| NaiveDate::parse_from_str(text, format).ok());
    with_time.or_else(|| Some(day()?.and_time(NaiveTime::MIN).and_utc().timestamp_millis()))
}
