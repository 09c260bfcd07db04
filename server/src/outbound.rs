//! The HTTP client, for the command line and for calls to a sign-in provider.

use std::{sync::Arc, time::Duration};

use ureq::{Agent, config::ConfigBuilder, tls::TlsConfig, typestate::AgentScope};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn config() -> ConfigBuilder<AgentScope> {
    #[expect(
        deprecated,
        reason = "the PostgreSQL driver brings ring already; a second provider adds minutes to a build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build();
    Agent::config_builder().http_status_as_error(false).timeout_connect(Some(CONNECT_TIMEOUT)).tls_config(tls)
}
