use std::sync::Arc;

use napi::{
    Status,
    threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode},
};
use tavern_bridge::{HostFetch, Link, Platform};
use tavern_kit::{ClientBuilder, Result, Runtime, portable::BoxFuture, transport::ReqwestTransport};

type Wake = ThreadsafeFunction<(), (), (), Status, false, true>;

pub struct Node {
    runtime: Runtime,
    transport: Arc<ReqwestTransport>,
    wake: Wake,
}

impl Node {
    pub fn new(wake: Wake) -> Result<Self> {
        let runtime = Runtime::shared()?;
        Ok(Self { transport: Arc::new(http(&runtime)), runtime, wake })
    }

    pub fn for_engine(&self) -> tavern_engine::Platform {
        tavern_engine::Platform::on(self.runtime.clone()).with_transport(self.transport.clone())
    }
}

pub fn http(runtime: &Runtime) -> ReqwestTransport {
    let plain = || ReqwestTransport::on(runtime.clone());
    // Node itself warns of a file that cannot be read, and goes on without it.
    let extra_roots = std::env::var_os("NODE_EXTRA_CA_CERTS").and_then(|path| std::fs::read(path).ok());
    extra_roots.and_then(|pem| plain().trusting(&pem).ok()).unwrap_or_else(plain)
}

impl Platform for Node {
    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.runtime.handle().spawn(task);
    }

    fn wake(&self) {
        self.wake.call((), ThreadsafeFunctionCallMode::NonBlocking);
    }

    fn equip(&self, client: ClientBuilder, transport: &str, link: &Link) -> Result<ClientBuilder> {
        Ok(match transport {
            "fetch" => client.transport(HostFetch(link.clone())),
            "reqwest" => client.transport(self.transport.clone()),
            name => client.transport(crate::embedded::find(name)?),
        })
    }
}
