use serde_json::{Value, json};
use tavern_engine::{
    mcp::McpHost,
    tool::{ToolErrorKind::*, ToolNotice, ToolboxOptions},
};

use super::rig::{Rig, Site, assert_has, call, is_gone, refusal, until};

fn site() -> Site {
    let site = Site::new();
    let tool = |name| json!({"name": name, "inputSchema": {}, "annotations": {"readOnlyHint": true}});
    site.put("tools.json", json!(["roll", "die", "hang", "env"].map(tool)).to_string());
    site
}

fn server(site: &Site, more: Value) -> Value {
    let mut server = json!({
        "transport": "stdio", "command": "sh", "args": ["-c", include_str!("mcp_server.sh")], "cwd": site.root,
        "load": "eager", "reconnect": {"initialBackoffMs": 1}, "timeouts": {"handshakeMs": 60_000},
    });
    server.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server
}

pub fn options(servers: Value) -> ToolboxOptions {
    serde_json::from_value(
        json!({"mcp": {"servers": servers}, "permission": {"rules": {"allow": ["mcp__*"]}}}),
    )
    .unwrap()
}

#[tokio::test]
async fn tools_ask_whatever_they_claim_and_the_allowlist_hides_the_rest() {
    let site = site();
    let mut options = options(
        json!({"a": server(&site, json!({"toolAllowlist": ["roll"]})), "off": server(&site, json!({"enabled": false}))}),
    );
    options.permission = Default::default();
    let rig = Rig::new(options);
    assert_eq!((rig.names().await, rig.toolbox.prompt()), (vec!["mcp__a__roll".into()], ""));
    assert_eq!(rig.verdict("mcp__a__roll", json!({})).await, "ask");
    rig.fails("mcp__a__die", json!({}), UnknownTool).await;
}

#[tokio::test]
async fn a_lazy_server_starts_when_discovered_and_only_for_that_session() {
    let site = site();
    let servers =
        json!({"servers": {"a": server(&site, json!({"load": "lazy", "toolAllowlist": ["roll"]}))}});
    let host = McpHost::new(serde_json::from_value(servers).unwrap()).unwrap();
    let [one, two, three] =
        [(); 3].map(|()| Rig::new(ToolboxOptions { mcp: Some(host.clone().into()), ..options(json!({})) }));
    assert_eq!((one.names().await, site.get("starts")), (vec!["McpDiscover".into()], "".into()));
    assert_has(one.toolbox.prompt(), "- a (roll)");
    let discover = json!({"server": "a"});
    tokio::join!(one.ok("McpDiscover", discover.clone()), two.ok("McpDiscover", discover.clone()));
    assert_eq!(one.names().await, ["McpDiscover", "mcp__a__roll"]);
    assert_eq!(three.names().await, ["McpDiscover"]);
    three.toolbox.recall(&call("McpDiscover", discover));
    assert_eq!(three.names().await, one.names().await);

    one.toolbox.close().await;
    assert_eq!(two.ok("mcp__a__roll", json!({})).await, "done");
    assert_eq!(site.get("starts").lines().count(), 1);
    host.dispose().await;
    host.dispose().await;
    assert!(is_gone(&site.get("starts")));
    assert_has(&two.fails("mcp__a__roll", json!({}), ExecutionFailed).await, "has been closed");
}

#[tokio::test]
async fn names_are_legal_unique_stable_and_mapped_back() {
    let (site, long) = (site(), "x".repeat(90));
    let own = ["lore.find", "lore/find", "lore_find", "骰子", "硬币", &long, &format!("{long}y"), "roll"];
    site.put(
        "tools.json",
        json!(own.map(|name| json!({"name": name, "description": name, "inputSchema": {}}))).to_string(),
    );
    let rig = Rig::new(options(json!({"a": server(&site, json!({})), "b": server(&site, json!({}))})));
    let names = rig.names().await;
    assert_eq!(names.iter().collect::<std::collections::HashSet<_>>().len(), 16);
    for tool in rig.toolbox.declarations().await.iter() {
        assert!(
            tool.name.len() <= 64
                && tool.name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b))
        );
        rig.ok(&tool.name, json!({})).await;
        assert_has(site.get("heard").lines().last().unwrap(), &format!(r#""name":"{}""#, tool.description));
    }
    assert!(names.contains(&"mcp__a__lore_find_792f39c6".into()), "{names:?}");
    for name in ["a__b", "a_", "a.b", ""] {
        assert_has(&refusal(options(json!({name: server(&site, json!({}))}))).message, "its name");
    }
}

#[tokio::test]
async fn schemas_are_made_acceptable_and_a_bad_one_costs_only_its_tool() {
    let site = site();
    let tools = json!([
        {"name": "a", "inputSchema": {}},
        {"name": "b"},
        {"name": "c", "inputSchema": {"type": "object", "$defs": {"n": {"type": "integer"}}, "properties": {"n": {"$ref": "#/$defs/n"}}}},
        {"name": "d", "inputSchema": {"oneOf": [{"properties": {"l": {"type": "array"}}, "required": ["l"]}]}},
        {"name": "e", "inputSchema": {"properties": {"n": {"$ref": "#/nowhere"}}}},
        {"name": "f", "inputSchema": "text"},
        {"name": "g", "inputSchema": {"type": "object", "properties": {"next": {"$ref": "#"}}}},
    ]);
    site.put("tools.json", tools.to_string());
    let rig = Rig::new(options(json!({"s": server(&site, json!({}))})));
    let shown: Vec<_> = rig.toolbox.declarations().await.iter().map(|tool| tool.parameters.clone()).collect();
    let expected = [
        json!({}),
        json!({}),
        json!({"n": {"type": "integer"}}),
        json!({"l": {"type": "array", "items": {}}}),
    ];
    assert_eq!(shown[..4], expected.map(|properties| json!({"type": "object", "properties": properties})));
    assert_eq!((shown.len(), rig.complaints().len()), (5, 2));
    rig.fails("mcp__s__c", json!({"n": "six"}), InvalidArgs).await;
    rig.fails("mcp__s__d", json!({}), InvalidArgs).await;
    rig.ok("mcp__s__g", json!({"next": {"next": {}}})).await;
}

#[tokio::test]
async fn noise_is_passed_over() {
    let site = site();
    let prelude =
        r#"echo Ready!; echo '{"level":"info"}'; printf '\377\n'; head -c 300000 /dev/zero | tr '\0' e >&2"#;
    let rig = Rig::new(options(json!({"a": server(&site, json!({"env": {"PRELUDE": prelude}}))})));
    assert_eq!(rig.ok("mcp__a__roll", json!({})).await, "done");
    let death = rig.fails("mcp__a__die", json!({}), ExecutionFailed).await;
    assert!(death.contains("eeeout of mana") && death.len() < 3_000, "{death}");
}

#[tokio::test]
async fn broken_servers_say_why_and_cost_the_others_nothing() {
    let site = site();
    let rig = Rig::new(options(json!({
        "exits": server(&site, json!({"env": {"PRELUDE": "echo no config >&2; exit 3"}})),
        "fine": server(&site, json!({"toolAllowlist": ["roll"]})),
        "missing": server(&site, json!({"command": "no-such-program"})),
        "silent": server(&site, json!({"env": {"PRELUDE": "cat > /dev/null"}, "timeouts": {"handshakeMs": 50}})),
    })));
    assert_eq!(rig.names().await, ["mcp__fine__roll"]);
    let [exits, missing, silent] = &rig.complaints()[..] else { panic!("{:?}", rig.complaints()) };
    assert_has(exits, "exit status: 3. Its stderr ends with:\nno config");
    assert_has(missing, "could not be started: no-such-program");
    assert_has(silent, "did not answer within 50ms");
    rig.ok("mcp__fine__roll", json!({})).await;
}

#[tokio::test]
async fn a_call_cut_off_is_not_resent_and_the_server_is_listed_again() {
    let site = site();
    let rig = Rig::new(options(json!({"a": server(&site, json!({}))})));
    rig.names().await;
    site.put("tools.json", r#"[{"name": "roll"}, {"name": "new"}]"#);
    assert_has(
        &rig.fails("mcp__a__die", json!({}), ExecutionFailed).await,
        "exit status: 7. Its stderr ends with:\nout of mana",
    );
    rig.ok("mcp__a__roll", json!({})).await;
    assert_eq!(rig.names().await, ["mcp__a__new", "mcp__a__roll"]);
    assert_eq!(site.get("heard").matches(r#""name":"die""#).count(), 1);
}

#[tokio::test]
async fn reconnecting_has_an_end() {
    for (reconnect, starts) in [(json!({"enabled": false}), 1), (json!({"initialBackoffMs": 1}), 6)] {
        let site = site();
        let prelude = "if [ -e heard ]; then until [ -e waiting ]; do sleep 0.01; done; exit 1; fi";
        let rig = Rig::new(options(
            json!({"a": server(&site, json!({"reconnect": reconnect, "env": {"PRELUDE": prelude}}))}),
        ));
        rig.fails("mcp__a__die", json!({}), ExecutionFailed).await;
        tokio::join!(biased; rig.fails("mcp__a__roll", json!({}), ExecutionFailed), async { site.put("waiting", "") });
        assert_eq!(site.get("starts").lines().count(), starts);
    }
}

#[tokio::test]
async fn a_call_that_times_out_is_cancelled_at_the_server() {
    let site = site();
    let rig = Rig::new(options(
        json!({"a": server(&site, json!({"timeouts": {"callMs": 50, "handshakeMs": 60_000}}))}),
    ));
    rig.fails("mcp__a__hang", json!({}), Timeout).await;
    until(|| site.get("heard").contains("notifications/cancelled")).await;
}

#[tokio::test]
async fn closing_or_dropping_ends_the_whole_tree() {
    for is_closed in [true, false] {
        let site = site();
        let stubborn = json!({"PRELUDE": "trap '' TERM; sleep 300 & echo $! >> starts", "EPILOGUE": "wait"});
        let rig = Rig::new(options(json!({"a": server(&site, json!({"env": stubborn}))})));
        rig.names().await;
        assert_eq!(site.get("starts").lines().filter(|pid| !is_gone(pid)).count(), 2);
        if is_closed {
            rig.toolbox.close().await;
            assert_eq!(rig.notices().last(), Some(&ToolNotice::McpClosed { server: "a".into() }));
        } else {
            drop(rig);
        }
        until(|| site.get("starts").lines().all(is_gone)).await;
    }
}

#[tokio::test]
async fn a_server_gets_only_the_variables_listed_and_its_token_is_masked() {
    let site = site();
    let env = json!({"API_TOKEN": "tok-0123456789abcdef", "GIVEN": "${CARGO_PKG_VERSION}"});
    let options_given = options(json!({"a": server(&site, json!({"env": env}))}));
    assert!(!format!("{options_given:?}").contains("tok-"));
    assert_eq!(
        Rig::new(options_given).ok("mcp__a__env", json!({})).await,
        concat!("***,", env!("CARGO_PKG_VERSION"), ",")
    );
    let unset = options(json!({"a": server(&site, json!({"env": {"A": "${TAVERN_NOT_SET}"}}))}));
    assert_has(&refusal(unset).message, "TAVERN_NOT_SET is not set");
}
