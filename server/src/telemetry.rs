//! Sends `tracing` spans to an OpenTelemetry collector. They hold ids and timings, and no prompt, argument,
//! credential or tenant.

use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tavern_engine::tool::BoxError;
use tracing::{Level, Subscriber};
use tracing_subscriber::{Layer, filter::Targets, registry::LookupSpan};

/// Dropping it sends what is left.
pub struct Telemetry(SdkTracerProvider);

impl Telemetry {
    /// Exports over OTLP/HTTP, as the standard `OTEL_EXPORTER_OTLP_*` variables say.
    pub fn from_environment() -> Result<Self, BoxError> {
        // The exporter's HTTP client takes the process's default, and one that is set already will do.
        #[allow(deprecated, reason = "the one provider that builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let exporter = SpanExporter::builder().with_http().build()?;
        let name = std::env::var("OTEL_SERVICE_NAME").unwrap_or("tavern".into());
        let resource = Resource::builder().with_service_name(name).build();
        Ok(Self(SdkTracerProvider::builder().with_batch_exporter(exporter).with_resource(resource).build()))
    }

    /// It hears only Tavern Kit, since a database driver's spans can quote their parameters.
    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        let own = Targets::new().with_target("tavern_", Level::INFO);
        tracing_opentelemetry::layer().with_tracer(self.0.tracer("tavern-kit")).with_filter(own)
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        let _ = self.0.shutdown();
    }
}
