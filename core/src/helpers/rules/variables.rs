use std::cmp::Ordering;

use super::order::{groups, number_order, sorted, text_order};

/// A variable's value in one scope.
pub struct Scoped<'a> {
    pub key: &'a str,
    pub scope: &'a str,
    pub scope_id: &'a str,
    pub updated_at: f64,
}

/// A staged write or a promotion.
pub struct Change<'a> {
    pub key: &'a str,
    pub id: &'a str,
    pub created_at: f64,
}

pub struct Layer {
    pub position: usize,
    pub is_winning: bool,
}

pub fn order_rows(rows: &[Scoped<'_>]) -> Vec<usize> {
    sorted(rows.len(), &|a, b| {
        text_order(rows[a].key, rows[b].key).then_with(|| narrowest(&rows[a], &rows[b]))
    })
}

/// The layers of each row. The first `rows` of `values` are the resolved ones, and the rest are stored in layers.
pub fn layers_of_rows(values: &[Scoped<'_>], rows: usize) -> Vec<Vec<Layer>> {
    let mut layers: Vec<Vec<Layer>> = (0..rows).map(|_| Vec::new()).collect();
    for same_key in groups(&values.iter().map(|value| value.key).collect::<Vec<_>>()) {
        let (resolved, stored) = same_key.split_at(same_key.partition_point(|&position| position < rows));
        for &row in resolved {
            let wins = |position: usize| {
                (values[position].scope, values[position].scope_id)
                    == (values[row].scope, values[row].scope_id)
            };
            let mut own = stored.to_vec();
            own.extend((!stored.iter().copied().any(wins)).then_some(row));
            let order = sorted(own.len(), &|a, b| narrowest(&values[own[a]], &values[own[b]]));
            layers[row] =
                order.iter().map(|&at| Layer { position: own[at], is_winning: wins(own[at]) }).collect();
        }
    }
    layers
}

pub fn order_staged_writes(writes: &[Change<'_>]) -> Vec<usize> {
    sorted(writes.len(), &|a, b| {
        let (a, b) = (&writes[a], &writes[b]);
        number_order(b.created_at, a.created_at)
            .then_with(|| text_order(a.key, b.key))
            .then_with(|| text_order(a.id, b.id))
    })
}

/// The promotions of each key. The groups come newest first, and so do the promotions in a group.
pub fn group_promotions(promotions: &[Change<'_>]) -> Vec<Vec<usize>> {
    let order = order_staged_writes(promotions);
    let mut by_key = groups(&order.iter().map(|&position| promotions[position].key).collect::<Vec<_>>());
    by_key.iter_mut().flatten().for_each(|place| *place = order[*place]);
    let group_order = sorted(by_key.len(), &|a, b| {
        let (a, b) = (&promotions[by_key[a][0]], &promotions[by_key[b][0]]);
        number_order(latest_time(b.created_at), latest_time(a.created_at))
            .then_with(|| text_order(a.key, b.key))
    });
    group_order.into_iter().map(|group| std::mem::take(&mut by_key[group])).collect()
}

/// The time of a group whose newest promotion was made at `created_at`.
pub fn latest_time(created_at: f64) -> f64 {
    created_at.max(0.0)
}

/// The narrowest scope first, and in one scope the newest.
fn narrowest(a: &Scoped<'_>, b: &Scoped<'_>) -> Ordering {
    const SCOPES: [&str; 5] = ["page", "floor", "branch", "chat", "global"];
    let width = |scope| SCOPES.iter().position(|known| *known == scope).unwrap_or(SCOPES.len());
    (width(a.scope).cmp(&width(b.scope)))
        .then(number_order(b.updated_at, a.updated_at))
        .then_with(|| text_order(a.scope_id, b.scope_id))
}
