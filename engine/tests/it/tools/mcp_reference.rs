//! Against the protocol's reference servers, which `cargo xtask test mcp` installs.

use std::{
    env,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use serde_json::{Value, json};
use tavern_engine::tool::{ToolErrorKind::*, ToolNotice};

use super::{
    mcp_stdio::options,
    rig::{Rig, Site, assert_has},
};

/// The server would listen on every interface. This keeps it to loopback, and ends it with our pipe.
const ON_LOOPBACK: &str = "data:text/javascript,
    import {Server} from 'node:net';
    const listen = Server.prototype.listen;
    Server.prototype.listen = function () { return listen.call(this, 0, '127.0.0.1', () => console.log(this.address().port)) };
    process.stdin.on('end', () => process.exit()).resume();";

fn entry(server: &str) -> String {
    let folder = env::var("TAVERN_MCP_SERVERS").expect("run this with `cargo xtask test mcp`");
    format!("{folder}/node_modules/@modelcontextprotocol/server-{server}/dist/index.js")
}

fn stdio(server: &str, argument: Value) -> Value {
    json!({"transport": "stdio", "command": "node", "args": [entry(server), argument], "timeouts": {"handshakeMs": 60_000}})
}

async fn try_everything(server: Value) -> Rig {
    let rig = Rig::new(options(json!({"all": server})));
    assert_has(&rig.ok("McpDiscover", json!({"server": "all"})).await, "mcp__all__echo");
    assert_eq!(rig.complaints(), [""; 0]);
    assert_eq!(rig.ok("mcp__all__echo", json!({"message": "龙🐉"})).await, "Echo: 龙🐉");
    assert_has(&rig.ok("mcp__all__get-sum", json!({"a": 2, "b": 3})).await, "is 5");
    rig.fails("mcp__all__get-sum", json!({"a": "2"}), InvalidArgs).await;
    assert_has(&rig.ok("mcp__all__get-tiny-image", json!({})).await, "[Not shown: image, image/png]");
    let weather = rig.call("mcp__all__get-structured-content", json!({"location": "Chicago"})).await;
    assert!(weather.data.unwrap()["structuredContent"]["temperature"].is_number());
    rig.ok("mcp__all__trigger-long-running-operation", json!({"duration": 0.6, "steps": 3})).await;
    assert!(rig.notices().iter().any(|notice| matches!(notice, ToolNotice::Progress { .. })));
    rig
}

#[tokio::test]
#[ignore = "needs the reference servers"]
async fn everything_over_stdio() {
    let rig = try_everything(stdio("everything", "stdio".into())).await;
    let variables = rig.ok("mcp__all__get-env", json!({})).await;
    assert!(variables.contains("PATH") && !variables.contains("TAVERN_MCP_SERVERS"));
    rig.toolbox.close().await;
}

#[tokio::test]
#[ignore = "needs the reference servers"]
async fn everything_over_http() {
    let mut node = Command::new("node");
    node.args(["--import", ON_LOOPBACK, &entry("everything"), "streamableHttp"]);
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(node.stdout.take().unwrap()).lines();
    let port: u16 = lines.find_map(|line| line.unwrap().parse().ok()).unwrap();
    let rig =
        try_everything(json!({"transport": "http", "url": format!("http://127.0.0.1:{port}/mcp")})).await;
    node.kill().unwrap();
    node.wait().unwrap();
    rig.fails("mcp__all__echo", json!({"message": "gone"}), ExecutionFailed).await;
    rig.toolbox.close().await;
}

#[tokio::test]
#[ignore = "needs the reference servers"]
async fn filesystem_over_stdio() {
    let site = Site::new();
    let rig = Rig::new(options(json!({"fs": stdio("filesystem", json!(site.root))})));
    rig.ok("McpDiscover", json!({"server": "fs"})).await;
    assert_eq!(rig.complaints(), [""; 0]);
    let (path, content) = (site.root.join("note"), "龙\n".repeat(10_000));
    rig.ok("mcp__fs__write_file", json!({"path": path, "content": content})).await;
    assert_eq!(site.get("note"), content);
    assert_eq!(rig.ok("mcp__fs__read_text_file", json!({"path": path})).await, content);
    assert_has(
        &rig.fails("mcp__fs__read_text_file", json!({"path": site.root.join("no")}), ExecutionFailed).await,
        "ENOENT",
    );
    rig.toolbox.close().await;
}
