use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};
use tavern_kit::{Pager, api::*};

use super::server::{Reply, Server};

/// Has `total` tags, and gives at most three at a time, whatever is asked for.
async fn tags(total: usize) -> Server {
    Server::new(move |request| {
        let offset: usize = request.query("offset").unwrap().parse().unwrap();
        let tag = |n: usize| json!({ "id": n.to_string(), "account_id": "a", "name": "", "target_type": "floor", "target_id": "f", "created_at": 1 });
        let meta = json!({ "total": total, "limit": 3, "offset": offset, "has_more": offset + 3 < total, "sort_by": "created_at", "sort_order": "desc" });
        Reply::json(json!({ "data": (offset..total).take(3).map(tag).collect::<Vec<_>>(), "meta": meta }))
    })
    .await
}

fn session_page(id: &str, next_cursor: Value) -> Reply {
    let session = json!({ "id": id, "status": "active", "created_at": 1, "updated_at": 1 });
    Reply::json(json!({ "items": [session], "next_cursor": next_cursor }))
}

async fn session_ids(server: &Server) -> Vec<String> {
    let sessions = server.client().projects().list_sessions("p1", Default::default()).items();
    sessions.map_ok(|session| session.id).try_collect().await.unwrap()
}

#[tokio::test]
async fn offsets_give_each_item_once_with_no_request_to_spare() {
    for (total, start) in [(0, 0), (1, 0), (3, 0), (6, 0), (7, 0), (7, 2)] {
        let server = tags(total).await;
        let query = VcTagsListQuery {
            offset: Some(start as i64),
            session_id: Some("s1".into()),
            ..Default::default()
        };
        let ids: Vec<_> =
            server.client().vc_tags().list(query).items().map_ok(|tag| tag.id).try_collect().await.unwrap();
        assert_eq!(ids, (start..total).map(|n| n.to_string()).collect::<Vec<_>>());
        assert_eq!(server.requests().len(), (total - start).div_ceil(3).max(1));
        assert!(server.requests().iter().all(|request| request.query("session_id").unwrap() == "s1"));
    }
}

#[tokio::test]
async fn a_page_is_fetched_only_when_it_is_needed() {
    let server = tags(100).await;
    assert_eq!(server.client().vc_tags().list(Default::default()).items().take(4).count().await, 4);
    assert_eq!(server.requests().len(), 2);
}

#[tokio::test]
async fn without_meta_an_empty_page_is_the_end() {
    let branch = json!({ "branch_id": "main", "floor_count": 0, "updated_at": 1 });
    let server =
        Server::answering([json!([branch, branch]), json!([branch]), json!([])].map(Reply::data)).await;
    let branches = server.client().sessions().list_branches("s1", Default::default()).items();
    assert_eq!(branches.try_collect::<Vec<_>>().await.unwrap().len(), 3);
    let offsets: Vec<_> = server.requests().iter().map(|request| request.query("offset").unwrap()).collect();
    assert_eq!(offsets, ["0", "2", "3"]);
}

#[tokio::test]
async fn cursors_are_passed_on_as_they_came() {
    let server =
        Server::answering([session_page("a", json!("c+1/=&")), session_page("b", Value::Null)]).await;
    assert_eq!(session_ids(&server).await, ["a", "b"]);
    assert_eq!(server.targets(), ["/projects/p1/sessions", "/projects/p1/sessions?cursor=c%2B1%2F%3D%26"]);
}

#[tokio::test]
async fn a_cursor_that_repeats_ends_the_list() {
    let server =
        Server::answering([session_page("a", json!("same")), session_page("b", json!("same"))]).await;
    assert_eq!(session_ids(&server).await, ["a", "b"]);
}

#[tokio::test]
async fn events_go_on_after_the_last_sequence() {
    let page = |next_after: u32, has_more: bool| {
        Reply::json(json!({ "items": [], "next_after": next_after, "has_more": has_more }))
    };
    let server = Server::answering([page(40, true), page(52, false)]).await;
    let query = ProjectsListEventsQuery { after: Some(7.into()), ..Default::default() };
    let pages: Vec<_> =
        server.client().projects().list_events("p1", query).pages().try_collect().await.unwrap();
    assert_eq!(pages[1].next_after, Some(52));
    assert_eq!(server.targets(), ["/projects/p1/events?after=7", "/projects/p1/events?after=40"]);
}

#[tokio::test]
async fn a_pager_stays_in_place_when_a_page_fails() {
    let replies = [session_page("a", json!("c1")), Reply::error(409, "busy"), session_page("b", Value::Null)];
    let (server, pager) = (Server::answering(replies).await, Pager::default());
    let next = || server.client().projects().list_sessions("p1", Default::default()).pager(pager.clone());
    next().await.unwrap();
    next().await.unwrap_err();
    assert!(!pager.is_finished());
    assert_eq!(next().await.unwrap().items[0].id, "b");
    assert!(pager.is_finished());
    assert_eq!(server.requests()[2].query("cursor").unwrap(), "c1");
}
