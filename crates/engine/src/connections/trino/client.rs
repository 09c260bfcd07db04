//! Trino's client protocol: a statement is posted once, and its result is fetched a page at a time.

use std::time::Duration;

use catchment_catalog::{SqlConnection, fault};
use catchment_model::{
    Error, Result,
    limits::{CONNECT_TIME, RESULT_BYTES},
    query::{Form, ResultColumn, Rows, text_of_json},
};
use reqwest::{Method, RequestBuilder, Response, redirect::Policy};
use serde::Deserialize;
use serde_json::value::RawValue;
use url::Url;

use crate::{connections::remote, querying::Collector};

/// A page may be asked for again; a statement is never posted again.
const PAGE_TRIES: u32 = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(50);

pub struct Client {
    http: reqwest::Client,
    target: SqlConnection,
    url: Url,
    password: Option<String>,
    pub transaction: Option<String>,
    /// The next page of a statement that has not ended.
    next: Option<Url>,
    /// Whether the server is known to have run none of the last statement, or to have failed it.
    pub was_refused: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    next_uri: Option<String>,
    columns: Option<Vec<PageColumn>>,
    data: Option<Vec<Vec<Box<RawValue>>>>,
    update_type: Option<String>,
    update_count: Option<u64>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct PageColumn {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
}

#[derive(Deserialize)]
struct Refusal {
    message: Option<String>,
}

impl Client {
    pub fn new(target: &SqlConnection) -> Result<Self> {
        crate::choose_tls_provider();
        let http = reqwest::Client::builder().connect_timeout(CONNECT_TIME).redirect(Policy::none());
        Ok(Self {
            http: http.retry(reqwest::retry::never()).no_proxy().build().map_err(fault::internal)?,
            url: target.settings.url.as_deref().unwrap_or_default().parse().map_err(fault::internal)?,
            password: remote::password(target)?,
            target: target.clone(),
            transaction: None,
            next: None,
            was_refused: true,
        })
    }

    /// The rows, or for a write how many it changed. A query is cancelled once it has given enough.
    pub async fn run(&mut self, sql: &str, limit: usize) -> Result<(Rows, Option<u64>)> {
        let mut page = self.post(sql).await?;
        let (mut rows, mut count, mut is_write) = (None::<Collector>, None, false);
        loop {
            (count, is_write) = (page.update_count.or(count), is_write || page.update_type.is_some());
            if let Some(columns) = page.columns.filter(|_| !is_write) {
                let rows = rows.get_or_insert_with(|| Collector::new(columns.into_iter().map(column).collect(), limit));
                page.data
                    .into_iter()
                    .flatten()
                    .for_each(|row| rows.push(&Vec::from_iter(row.iter().map(|value| text_of_json(value.get())))));
            }
            match self.next.clone() {
                Some(next) if !rows.as_ref().is_some_and(Collector::is_full) => page = self.get(next).await?,
                _ => break self.cancel().await,
            }
        }
        Ok((rows.map_or_default(Collector::finish), count))
    }

    pub async fn cancel(&mut self) {
        if let Some(next) = self.next.take() {
            let _ = self.request(Method::DELETE, next).timeout(CONNECT_TIME).send().await;
        }
    }

    async fn post(&mut self, sql: &str) -> Result<Page> {
        let url = self.url.join("/v1/statement").map_err(fault::internal)?;
        let request = self
            .request(Method::POST, url)
            .header("X-Trino-Source", "catchment")
            .header("X-Trino-Catalog", self.target.default_catalog())
            .header("X-Trino-Schema", self.target.default_schema())
            .header("X-Trino-Time-Zone", "UTC")
            .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
            .header("X-Trino-Transaction-Id", self.transaction.as_deref().unwrap_or("NONE"));
        self.was_refused = false;
        let sent = request.body(sql.to_owned()).send().await;
        self.was_refused =
            sent.as_ref().map_or_else(reqwest::Error::is_connect, |reply| reply.status().is_client_error());
        self.read(sent).await
    }

    async fn get(&mut self, url: Url) -> Result<Page> {
        let is_passing = |reply: &Response| matches!(reply.status().as_u16(), 429 | 502..=504);
        let mut sent = self.request(Method::GET, url.clone()).send().await;
        for tries in 1..PAGE_TRIES {
            if sent.as_ref().is_ok_and(|reply| !is_passing(reply)) {
                break;
            }
            tokio::time::sleep(FIRST_PAUSE * (1 << (tries - 1))).await;
            sent = self.request(Method::GET, url.clone()).send().await;
        }
        self.read(sent).await
    }

    async fn read(&mut self, sent: reqwest::Result<Response>) -> Result<Page> {
        let mut reply =
            sent.and_then(Response::error_for_status).map_err(|cause| self.unreachable(&cause.without_url()))?;
        if let Some(started) = reply.headers().get("X-Trino-Started-Transaction-Id") {
            self.transaction = started.to_str().ok().map(str::to_owned);
        }
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(|cause| self.unreachable(&cause.without_url()))? {
            body.extend_from_slice(&chunk);
            if body.len() > 2 * RESULT_BYTES {
                return Err(Error::TooLarge(format!(
                    "a page of the result is larger than the limit of {} MiB",
                    RESULT_BYTES >> 20
                )));
            }
        }
        let mut page: Page = serde_json::from_slice(&body).map_err(|cause| self.unreachable(&cause))?;
        self.next = page.next_uri.take().and_then(|next| self.on_own_server(&next));
        if let Some(refusal) = page.error {
            self.was_refused = true;
            return Err(Error::Invalid(refusal.message.unwrap_or_else(|| "Trino gave no reason".into())));
        }
        Ok(page)
    }

    /// The password goes only to the address that the admin gave, whatever a reply says.
    fn on_own_server(&self, next: &str) -> Option<Url> {
        let (next, mut own) = (self.url.join(next).ok()?, self.url.clone());
        own.set_path(next.path());
        own.set_query(next.query());
        Some(own)
    }

    fn request(&self, method: Method, url: Url) -> RequestBuilder {
        let user = self.target.settings.user.as_deref().unwrap_or_default();
        let request = self.http.request(method, url).header("X-Trino-User", user);
        if self.password.is_some() { request.basic_auth(user, self.password.as_ref()) } else { request }
    }

    fn unreachable(&self, error: &(dyn std::error::Error + 'static)) -> Error {
        let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Error::Unavailable(format!("cannot reach {:?} as Trino: {cause}", self.target.name))
    }
}

fn column(PageColumn { name, data_type }: PageColumn) -> ResultColumn {
    let form = match data_type.split('(').next().unwrap_or_default() {
        "tinyint" | "smallint" | "integer" | "bigint" | "real" | "double" | "decimal" => Form::Number,
        "boolean" => Form::Boolean,
        "array" | "map" | "row" | "json" => Form::Json,
        _ => Form::Text,
    };
    ResultColumn { name, data_type, form }
}
