//! Puts values into a path and a query, where they stay values.

use crate::{Error, Result, client::url::push_component, codec::JsonText};

/// Fills each `{name}` of a route.
pub(crate) fn fill_route(route: &str, value_of: &mut dyn FnMut(&str) -> Option<String>) -> Result<String> {
    let (mut path, mut rest) = (String::with_capacity(route.len() + 64), route);
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        let value =
            value_of(name).ok_or_else(|| Error::invalid_input(format!("Missing path parameter: {name}")))?;
        // No escaping keeps these from naming another route.
        if matches!(&*value, "" | "." | "..") {
            return Err(Error::invalid_input(format!("The path parameter {name} cannot be \"{value}\"")));
        }
        path.push_str(before);
        push_component(&mut path, &value);
        rest = after;
    }
    Ok(path + rest)
}

pub(crate) fn push_query(path: &mut String, key: &str, value: JsonText<'_>) {
    match value.0.first() {
        Some(b'[') => value.items().for_each(|item| push_query(path, key, item)),
        Some(b'n') | None => {}
        Some(_) => {
            path.push(if path.contains('?') { '&' } else { '?' });
            push_component(path, key);
            path.push('=');
            push_component(path, &value.to_plain_text());
        }
    }
}
