//! A session with MicroStrategy's REST API, which signs in again when it expires.

use catchment_model::{Error, Result, harvest::SourceSettings, shortened};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use url::Url;

use crate::remote::{self, Reply, patiently};

const TOKEN: &str = "X-MSTR-AuthToken";
const STANDARD_LOGIN: u32 = 1;
const API_TOKEN_LOGIN: u32 = 4096;

pub struct Client {
    http: reqwest::Client,
    base: String,
    credentials: Value,
    token: Mutex<String>,
}

/// Checks the address, without going there.
pub fn server_of(settings: &SourceSettings) -> Result<Url> {
    let url = remote::url_of(&settings.login, &["https", "http"], "https://host/MicroStrategyLibrary")?;
    remote::require_tls(&url, url.scheme() == "https").map(|()| url)
}

impl Client {
    pub async fn open(settings: &SourceSettings) -> Result<Self> {
        let (url, secret) = (server_of(settings)?, remote::secret_of(&settings.login)?.unwrap_or_default());
        let credentials = match settings.login_mode.unwrap_or(STANDARD_LOGIN) {
            API_TOKEN_LOGIN => json!({ "username": secret, "loginMode": API_TOKEN_LOGIN }),
            mode => json!({ "username": settings.login.user, "password": secret, "loginMode": mode }),
        };
        let base = format!("{}/api", url.as_str().trim_end_matches('/').trim_end_matches("/api"));
        let client = Self { http: remote::http_client()?, base, credentials, token: Mutex::default() };
        patiently(|| client.replace_token("")).await?;
        Ok(client)
    }

    /// The inner error is the server's refusal of this one thing. The outer concerns the whole session.
    pub async fn get(&self, project: Option<&str>, path: &str) -> Result<Result<Value, String>> {
        let reply = patiently(|| self.try_get(project, path)).await?;
        let json = serde_json::from_slice(&reply.body).map_err(|_| "the reply is not JSON".to_owned());
        Ok(if reply.status.is_success() { json } else { Err(refusal(&reply)) })
    }

    pub async fn close(self) {
        let token = self.token.lock().await.clone();
        let _ = remote::send(self.request(Method::POST, "/auth/logout").header(TOKEN, token)).await;
    }

    async fn try_get(&self, project: Option<&str>, path: &str) -> Result<Reply> {
        let token = self.token.lock().await.clone();
        let request = self.request(Method::GET, path).header(TOKEN, &token);
        let reply =
            remote::send(project.into_iter().fold(request, |request, id| request.header("X-MSTR-ProjectID", id)))
                .await?;
        if reply.status == StatusCode::UNAUTHORIZED {
            self.replace_token(&token).await?;
            return Err(Error::Unavailable(format!("MicroStrategy keeps ending the session: {}", refusal(&reply))));
        }
        unless_busy(reply)
    }

    /// Of the requests that find a token expired, only the first signs in.
    async fn replace_token(&self, expired: &str) -> Result<()> {
        let mut token = self.token.lock().await;
        if *token == expired {
            let reply =
                unless_busy(remote::send(self.request(Method::POST, "/auth/login").json(&self.credentials)).await?)?;
            let given =
                reply.headers.get(TOKEN).and_then(|token| token.to_str().ok()).filter(|_| reply.status.is_success());
            *token = given
                .ok_or_else(|| Error::Invalid(format!("MicroStrategy refused the sign-in: {}", refusal(&reply))))?
                .to_owned();
        }
        Ok(())
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base)).header("Accept", "application/json")
    }
}

fn unless_busy(reply: Reply) -> Result<Reply> {
    match reply.status.as_u16() {
        429 | 502..=504 => Err(Error::Unavailable(format!("MicroStrategy is unavailable: {}", refusal(&reply)))),
        _ => Ok(reply),
    }
}

fn refusal(reply: &Reply) -> String {
    let problem: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
    let message = problem["message"].as_str().or(problem["errors"][0]["message"].as_str());
    message.map_or_else(|| reply.status.to_string(), |message| shortened(message, 300))
}
