//! Reads the first page of each list as strictly as the typed clients do.

use tavern_kit::{
    Client, ErrorKind, Json, JsonObject, Result,
    api::operations,
    call::{Invocation, Operation, Returns},
    json_text,
    shape::Shape,
};

use super::{
    is_embedded,
    report::{Finding, Verdict},
    routes::Routes,
};

pub async fn check(client: &Client, routes: Option<&Routes>) -> Finding {
    let is_served = |operation: &&Operation| routes.is_none_or(|routes| routes.has("GET", operation.route));
    let mut lists: Vec<_> = operations().filter(is_list).filter(is_served).collect();
    // A list that belongs to a record comes after the list in which such a record is found.
    lists.sort_by_key(|operation| operation.path_names().count());

    let mut samples = Samples::default();
    let (mut decoded, mut empty, mut untried) = (0, 0, 0);
    let (mut broken, mut refused) = (Vec::new(), Vec::new());
    for list in lists {
        match first_item(client, list, samples.arguments(list)).await {
            Ok(item) => {
                decoded += 1;
                empty += usize::from(item.is_none());
                samples.remember(list, item);
            }
            Err(error) if error.kind == ErrorKind::InvalidInput || is_embedded(&error) => untried += 1,
            // A key may rightly be kept from a list, and a feature may be turned off.
            Err(error) if matches!(error.status, Some(400..500 | 503)) && error.kind == ErrorKind::Api => {
                refused.push(format!("{} was refused: {error}", list.full_name()));
            }
            Err(error) => broken.push(format!("{}: {error}", list.full_name())),
        }
    }

    let verdict = match (broken.len(), refused.len()) {
        (0, 0) => Verdict::Good,
        (0, _) => Verdict::Warning,
        _ => Verdict::Failure,
    };
    let tried = decoded + broken.len() + refused.len();
    let summary =
        format!("{decoded} of {tried} decode, {empty} of them empty; {untried} more had no record to try");
    Finding::new(verdict, summary).with(broken).with(refused)
}

fn is_list(operation: &&Operation) -> bool {
    let gives_list =
        matches!(operation.returns, Returns::Value(Shape::List(_))) || operation.items_key().is_some();
    let gives_value = matches!(operation.returns, Returns::Value(_));
    operation.method == "GET" && (gives_list || (gives_value && operation.name.starts_with("list")))
}

async fn first_item(client: &Client, list: &'static Operation, arguments: Json) -> Result<Option<Json>> {
    let page = Invocation::from_arguments(client, list, arguments.to_string().as_bytes())?.value().await?;
    let page: Json = json_text::parse(&page).unwrap_or_default();
    let items = list.items_key().map_or(&page, |key| &page[key]);
    Ok(items.get(0).or_else(|| page.as_object()?.values().find_map(|field| field.get(0))).cloned())
}

/// The id of one record from each list so far, by the list's route: that of `/sessions` fills the
/// placeholder in `/sessions/{sessionId}/branches`.
#[derive(Default)]
struct Samples(Vec<(&'static str, Json)>);

impl Samples {
    fn remember(&mut self, list: &Operation, item: Option<Json>) {
        self.0.extend(item.and_then(|item| Some((list.route, item.get("id")?.clone()))));
    }

    fn id_from(&self, route: &str) -> Option<Json> {
        self.0.iter().find(|(own, _)| *own == route).map(|(_, id)| id.clone())
    }

    fn arguments(&self, list: &Operation) -> Json {
        let mut arguments = JsonObject::new();
        for name in list.path_names() {
            let parent = list.route.split(&format!("/{{{name}}}")).next().unwrap_or_default();
            arguments.extend(self.id_from(parent).map(|id| (name.into(), id)));
        }
        arguments.into()
    }
}
