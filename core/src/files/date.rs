//! The ways in which SillyTavern and its converters write a time. One without a zone is read as UTC, so that a
//! file gives the same result on every machine.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, TimeDelta};
use serde_json::Value;

use super::repair;

/// A blank matches any number of blanks, even none, and `%B` matches a short month name too.
const DAYS: &[&str] = &["%Y-%m-%d", "%Y/%m/%d", "%B %d, %Y", "%d %B %Y", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y"];
const TIMES: &[&str] = &["%I:%M %p", "%I:%M:%S %p", "%H:%M", "%H:%M:%S%.f", "%Hh %Mm %Ss"];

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
    let mut readings = DAYS.iter().filter_map(|format| {
        let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        // `%Y` takes the 03 of 03/04/24 for a year.
        (day.year() >= 1000).then_some(day.and_time(read_time(rest)?).and_utc().timestamp_millis())
    });
    // 25/03/2024 has one reading, and 03/04/2024 has two.
    readings.next().filter(|first| readings.all(|other| other == *first))
}

fn read_time(text: &str) -> Option<NaiveTime> {
    if text.is_empty() {
        return Some(NaiveTime::MIN);
    }
    let text = text.trim_start().trim_start_matches([',', '@', 'T']).trim_start_matches("at");
    TIMES.iter().find_map(|format| {
        let (time, rest) = NaiveTime::parse_and_remainder(text, format).ok()?;
        let milliseconds: u16 =
            if rest.is_empty() { 0 } else { rest.trim().strip_suffix("ms")?.parse().ok()? };
        Some(time + TimeDelta::milliseconds(milliseconds.into()))
    })
}
