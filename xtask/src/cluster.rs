//! Servers and workers on a real PostgreSQL, which lasts as long as the suite.

use std::{
    env, fs,
    net::{Ipv4Addr, TcpListener},
    path::PathBuf,
    process::{self, Command},
};

use anyhow::{Context, Result};

use crate::{js, npm::npm, process::Run, toolchain, workspace::cargo_on_native_crates};

pub fn test() -> Result<()> {
    js::build_portable()?;
    js::build_addon()?;
    let postgres = Postgres::start()?;
    let mut stores = cargo_on_native_crates("test");
    stores
        .args(["--test", "agents", "--", "--ignored"])
        .env("TAVERN_TEST_DATABASE_URL", postgres.url())
        .run()?;
    postgres
        .describe_to(&mut js::with_peers(npm(["run", "test:cluster", "--workspace", "tavern-kit"])?)?)
        .run()
}

pub struct Postgres {
    programs: PathBuf,
    data: PathBuf,
    port: u16,
}

impl Postgres {
    pub fn start() -> Result<Self> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let postgres = Self {
            programs: toolchain::postgres()?,
            data: env::temp_dir().join(format!("tavern-postgres-{}", process::id())),
            port,
        };
        postgres
            .command("initdb")
            .args(["--username=tavern", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"])
            .read()?;
        let settings =
            format!("listen_addresses = '127.0.0.1'\nport = {port}\nunix_socket_directories = ''\n");
        fs::write(postgres.data.join("postgresql.auto.conf"), settings)?;
        let log = postgres.data.join("log");
        let started = postgres.command("pg_ctl").args(["start", "--silent", "--log"]).arg(&log).run();
        started.with_context(|| fs::read_to_string(log).unwrap_or_default())?;
        Ok(postgres)
    }

    /// So that a test can make databases of its own, and restart the server.
    pub fn describe_to<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("POSTGRES_PROGRAMS", &self.programs)
            .env("PGDATA", &self.data)
            .env("POSTGRES_URL", self.url())
    }

    fn url(&self) -> String {
        format!("postgres://tavern@127.0.0.1:{}/postgres", self.port)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.env("PGDATA", &self.data).current_dir(env::temp_dir());
        drop_root(&mut command);
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl").args(["stop", "--silent", "--mode=immediate"]).status();
        let _ = fs::remove_dir_all(&self.data);
    }
}

/// PostgreSQL refuses to run as root, which is the user in most containers.
fn drop_root(command: &mut Command) {
    #[cfg(unix)]
    if toolchain::is_root() {
        use std::os::unix::process::CommandExt;
        const NOBODY: u32 = 65_534;
        command.uid(NOBODY).gid(NOBODY);
    }
}
