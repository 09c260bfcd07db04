//! The server functions. Each only hands its question to the catalog, with the signed-in viewer.

use catchment_model::{
    Error,
    access::{Identity, NewToken, Token},
    browse::{BrowseQuery, Listing},
    connection::ConnectionSummary,
    history::{History, HistoryQuery},
    lineage::WalkQuery,
    record::{Drawing, FetchQuery, Record},
    run::{Runs, RunsQuery},
    search::{Hits, SearchQuery},
};
use leptos::{
    prelude::*,
    server_fn::codec::{Json, JsonEncoding},
};
use serde::{Deserialize, Serialize};

pub type Answer<T> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure(pub Error);

impl FromServerFnError for Failure {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        // The guard answers for the function once a session has ended, and its problem is not a `Failure`.
        Self(match error {
            ServerFnErrorErr::Request(_) => {
                Error::Unavailable("the server cannot be reached; check your connection".into())
            }
            ServerFnErrorErr::Deserialization(_) => {
                Error::Unauthenticated("your session may have ended; reload the page".into())
            }
            other => Error::Invalid(other.to_string()),
        })
    }
}

/// Declares server functions whose bodies see `catalog` and `viewer`.
macro_rules! ask_catalog {
    (|$catalog:ident, $viewer:ident| $($endpoint:literal => fn $name:ident($($argument:ident: $type:ty),*) -> $answer:ty $body:block)*) => {
        $(
            #[server(prefix = "/portal", endpoint = $endpoint, input = Json)]
            pub async fn $name($($argument: $type),*) -> Result<$answer, Failure> {
                $crate::api::on_server(async move |$catalog, $viewer| $body).await
            }
        )*
    };
}

ask_catalog! { |catalog, viewer|
    "connections" => fn list_connections() -> Vec<ConnectionSummary> { catalog.connections(&viewer).await }
    "browse" => fn browse(query: BrowseQuery) -> Listing { catalog.browse(&viewer, &query).await }
    "search" => fn search(query: SearchQuery) -> Hits { catalog.search(&viewer, &query).await }
    "fetch" => fn fetch(query: FetchQuery) -> Record { catalog.fetch(&viewer, &query).await }
    "history" => fn read_history(query: HistoryQuery) -> History { catalog.history(&viewer, &query).await }
    "runs" => fn list_runs(query: RunsQuery) -> Runs { catalog.runs(&viewer, &query).await }
    "drawing" => fn draw(query: WalkQuery) -> Drawing { catalog.drawing(&viewer, &query).await }
    "tokens" => fn list_tokens() -> Vec<Token> { catalog.tokens(&viewer, viewer.name()) }
    "create-token" => fn create_token(name: String) -> NewToken { catalog.create_token(&viewer, viewer.name(), &name).await }
    "revoke-token" => fn revoke_token(id: String) -> () { catalog.revoke_token(&viewer, viewer.name(), &id).await }
}

/// Who is signed in, and how they reached this server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    pub identity: Identity,
    pub server_url: String,
}

#[server(prefix = "/portal", endpoint = "visit", input = Json)]
pub async fn current_visit() -> Result<Visit, Failure> {
    let request = expect_context::<axum::http::request::Parts>();
    let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
    let server_url =
        format!("{}://{}", header("x-forwarded-proto").unwrap_or("http"), header("host").unwrap_or("localhost"));
    on_server(async move |_, viewer| Ok(Visit { identity: viewer.identity().clone(), server_url })).await
}

#[cfg(feature = "ssr")]
pub async fn on_server<T>(
    ask: impl AsyncFnOnce(catchment_catalog::Catalog, catchment_catalog::Viewer) -> catchment_model::Result<T>,
) -> Answer<T> {
    let response = use_context::<leptos_axum::ResponseOptions>();
    let viewer = use_context::<axum::http::request::Parts>().and_then(|mut request| request.extensions.remove());
    let answer = match use_context().zip(viewer) {
        Some((catalog, viewer)) => ask(catalog, viewer).await,
        None => Err(Error::Unauthenticated("sign in first".into())),
    };
    if let (Err(error), Some(response)) = (&answer, response) {
        response.set_status(error.status().try_into().unwrap_or_default());
    }
    answer.map_err(Failure)
}
