//! `tavern serve`: the embedded server and agent sessions on HTTP.

use std::{
    io::{self, Write},
    net::{IpAddr, Ipv4Addr},
    time::Duration,
};

use anyhow::Result;
use futures_util::{FutureExt, future::OptionFuture};
use tavern_embedded::Embedded;
use tavern_server::{AgentServerOptions, Hosting, Server, Tokens};

use crate::{hosting, local, stop, terminal};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The address to listen on. Any but loopback needs a key
    #[arg(long, default_value_t = Ipv4Addr::LOCALHOST.into(), value_parser = parse_host)]
    host: IpAddr,
    /// 0 takes a free port
    #[arg(long, default_value_t = 3000)]
    port: u16,
    /// The API key that clients must send
    #[arg(long, env = "TAVERN_KEY", hide_env_values = true)]
    key: Option<String>,
    /// A web page that may call, besides those on this machine, such as https://chat.example
    #[arg(long = "origin", value_name = "ORIGIN")]
    origins: Vec<String>,

    #[command(flatten)]
    hosting: hosting::Arguments,
    /// Lets whoever has the key mint tokens. At least 32 random bytes, the same on every server
    #[arg(long, env = "TAVERN_TOKEN_SECRET", hide_env_values = true, value_name = "SECRET")]
    token_secret: Option<String>,
    /// Leave the running of sessions to `tavern worker`
    #[arg(long, requires = "database_url")]
    no_worker: bool,
    /// Keep everything in memory, and nothing in TAVERN_HOME
    #[arg(long, help_heading = "For tests")]
    memory: bool,
    /// Refuse to stream, as TavernHeadless does by default
    #[arg(long, help_heading = "For tests")]
    no_streaming: bool,
    /// The offline model's wait before each word [default: 20]
    #[arg(long, value_name = "MS", help_heading = "For tests")]
    offline_pace_ms: Option<u64>,
    /// The time between heartbeats on a stream of project events
    #[arg(long, value_name = "MS", default_value_t = 15_000, value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(help_heading = "For tests")]
    heartbeat_ms: u64,
    /// Stop when standard input closes, so that a test that dies leaves no server behind
    #[arg(long, help_heading = "For tests")]
    exit_with_stdin: bool,
}

pub async fn run(arguments: Arguments) -> Result<()> {
    let model = local::model(arguments.offline_pace_ms.map(Duration::from_millis))?;
    let folder = if arguments.memory { None } else { Some(local::home()?) };
    let place = folder.as_ref().map_or("memory".into(), |folder| folder.display().to_string());
    let summary = format!("Serving the {} model, with data in {place}. Ctrl-C stops.", model.name());
    let config = arguments.hosting.config()?;
    let store = arguments.hosting.store(folder.as_ref().map(|folder| folder.join("agent"))).await?;
    let worker =
        if arguments.no_worker { None } else { Some(config.worker(store.clone(), model.clone()).await?) };
    let tokens = arguments.token_secret.as_deref().map(Tokens::new).transpose()?;
    let hosting = Some(Hosting {
        store,
        options: AgentServerOptions { limits: config.limits, gateway: config.gateway()?, tokens },
    });
    let embedded = Embedded::open(tavern_embedded::Options {
        folder,
        model: Some(model),
        streaming: !arguments.no_streaming,
        heartbeat: Duration::from_millis(arguments.heartbeat_ms),
        ..Default::default()
    })?;
    let address = (arguments.host, arguments.port).into();
    let options = tavern_server::Options { address, key: arguments.key, origins: arguments.origins, hosting };
    let server = Server::bind(embedded, options).await?;

    // Programs that start a server read its address from this line.
    writeln!(io::stdout(), "{}", server.url())?;
    terminal::note(summary);
    let stop = stop::requested(arguments.exit_with_stdin).shared();
    tokio::join!(server.serve(stop.clone()), OptionFuture::from(worker.map(|worker| worker.run(stop))));
    Ok(())
}

fn parse_host(host: &str) -> Result<IpAddr, std::net::AddrParseError> {
    if host == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { host.parse() }
}
