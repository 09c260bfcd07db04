//! Talks to a running server.

use std::io::Read;

use anyhow::{Context, bail};
use serde::{Serialize, de::DeserializeOwned};
use ureq::{Agent, Body, BodyReader, SendBody, http::Response};

use crate::{http::Problem, outbound};

#[derive(clap::Args)]
pub struct ServerArgs {
    /// The server's address
    #[arg(long, env = "CATCHMENT_URL", default_value = "http://127.0.0.1:3000")]
    url: String,
}

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    authorization: String,
    as_of: Option<String>,
}

impl Client {
    pub fn new(server: ServerArgs) -> anyhow::Result<Self> {
        // Never an option: other users can read a command line.
        let token = std::env::var("CATCHMENT_TOKEN").ok().filter(|token| !token.trim().is_empty());
        let token =
            token.context("set CATCHMENT_TOKEN to an API token, from your account page or `catchment admin token`")?;
        Ok(Self {
            agent: outbound::config().build().into(),
            url: server.url.trim_end_matches('/').to_owned(),
            authorization: format!("Bearer {}", token.trim()),
            as_of: None,
        })
    }

    /// Its reads are of a time, or of the version of that name.
    pub fn at_moment(self, as_of: Option<String>) -> Self {
        Self { as_of, ..self }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str, query: &impl Serialize) -> anyhow::Result<T> {
        self.parse(self.download(path, query)?)
    }

    pub fn download(&self, path: &str, query: &impl Serialize) -> anyhow::Result<BodyReader<'static>> {
        let url = format!("{}{path}?{}", self.url, serde_urlencoded::to_string(query)?);
        let request = self.agent.get(url).query_pairs(self.as_of.iter().map(|moment| ("as_of", moment)));
        self.body(request.header("Authorization", &self.authorization).call())
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, json: &[u8]) -> anyhow::Result<T> {
        self.parse(self.submit(path, json)?)
    }

    pub fn submit(&self, path: &str, json: &[u8]) -> anyhow::Result<BodyReader<'static>> {
        let request = self.agent.post(format!("{}{path}", self.url)).header("Authorization", &self.authorization);
        self.body(request.content_type("application/json").send(json))
    }

    /// Streams a body of this many bytes. A server that refuses it says so before any are sent.
    pub fn send<T: DeserializeOwned>(&self, path: &str, mut body: impl Read, bytes: u64) -> anyhow::Result<T> {
        let request = self.agent.post(format!("{}{path}", self.url)).header("Authorization", &self.authorization);
        let request = request.header("Content-Length", bytes).header("Expect", "100-continue");
        self.parse(self.body(request.content_type("application/octet-stream").send(SendBody::from_reader(&mut body)))?)
    }

    fn body(&self, sent: Result<Response<Body>, ureq::Error>) -> anyhow::Result<BodyReader<'static>> {
        let url = &self.url;
        let response =
            sent.with_context(|| format!("cannot reach {url}; is the server running, and is CATCHMENT_URL right?"))?;
        let (status, body) = (response.status(), response.into_body().into_reader());
        if !status.is_success() {
            match self.parse::<Problem>(body) {
                Ok(problem) => bail!("{}", super::printable(&problem.detail)),
                Err(_) => bail!("{url} answered {status}"),
            }
        }
        Ok(body)
    }

    fn parse<T: DeserializeOwned>(&self, mut body: BodyReader) -> anyhow::Result<T> {
        let mut bytes = Vec::new();
        body.read_to_end(&mut bytes)?;
        serde_json::from_slice(&bytes).with_context(|| format!("{} did not answer as Catchment does", self.url))
    }
}
