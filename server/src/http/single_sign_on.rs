//! OpenID Connect: the authorization code flow, with PKCE.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, ensure};
use axum::{
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
};
use catchment_app::urls::{self, Refusal};
use catchment_catalog::{Catalog, Vouched};
use catchment_model::{Error, access::SingleSignOn};
use openidconnect::{
    AdditionalClaims, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IdToken, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm,
        CoreJwsSigningAlgorithm, CoreProviderMetadata,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    body::off_thread,
    cookies,
    extract::Query,
    sign_in::{begin_session, local_path},
};
use crate::outbound;

const COOKIE: &str = "catchment_sign_on";
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(10 * 60);
const PROVIDER_TIMEOUT: Duration = Duration::from_secs(10);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type OpenIdToken = IdToken<OtherClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

/// Providers put groups under claims of their own choosing.
#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(HashMap<String, Value>);

impl AdditionalClaims for OtherClaims {}

/// What the browser keeps while it is at the provider. It ties the answer to the browser that asked.
#[derive(Serialize, Deserialize)]
struct Attempt {
    state: String,
    nonce: String,
    verifier: String,
    next: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    next: String,
    code: String,
    state: String,
}

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new().routes(routes!(leave_for_provider)).routes(routes!(return_from_provider))
}

/// Send the browser to the OpenID Connect provider.
#[utoipa::path(get, path = "/sign-in/oidc", tag = "Browser", security(()), responses((status = SEE_OTHER, description = "To the provider")))]
async fn leave_for_provider(
    State(catalog): State<Catalog>,
    headers: HeaderMap,
    Query(asked): Query<Parameters>,
) -> Response {
    let (settings, server) = (catalog.single_sign_on(), urls::server_url(&headers));
    let leave = move || -> anyhow::Result<(String, String)> {
        let settings = settings.context("single sign-on is off")?;
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = discover(&settings, &server)?
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(settings.scopes.into_iter().map(Scope::new))
            .set_pkce_challenge(challenge)
            .url();
        let attempt = Attempt {
            state: state.into_secret(),
            nonce: nonce.secret().clone(),
            verifier: verifier.into_secret(),
            next: asked.next,
        };
        Ok((url.into(), serde_urlencoded::to_string(attempt)?))
    };
    match off_thread(leave).await {
        Ok((url, attempt)) => {
            (cookies::set(&headers, COOKIE, attempt, TIME_TO_SIGN_IN), Redirect::to(&url)).into_response()
        }
        Err(cause) => refuse(&cause, Refusal::Provider),
    }
}

/// Where the provider sends the browser back. Register this address with it.
#[utoipa::path(get, path = "/sign-in/oidc/callback", tag = "Browser", security(()), responses((status = SEE_OTHER, description = "Into the portal, or back to the sign-in page")))]
async fn return_from_provider(
    State(catalog): State<Catalog>,
    headers: HeaderMap,
    Query(answer): Query<Parameters>,
) -> Response {
    let (settings, server) = (catalog.single_sign_on(), urls::server_url(&headers));
    let attempt: Option<Attempt> =
        cookies::get(&headers, COOKIE).and_then(|kept| serde_urlencoded::from_str(&kept).ok());
    let next = attempt.as_ref().map_or("/", |attempt| local_path(&attempt.next)).to_owned();
    let verify = move || {
        let attempt = attempt
            .filter(|attempt| attempt.state == answer.state)
            .context("this browser did not start that sign-in")?;
        ensure!(!answer.code.is_empty(), "the provider gave no code");
        identify(&settings.context("single sign-on is off")?, &server, attempt, answer.code)
    };
    let person = match off_thread(verify).await {
        Ok(person) => person,
        Err(cause) => return refuse(&cause, Refusal::Provider),
    };
    match catalog.sign_in_vouched(person).await {
        Ok(session) => {
            (cookies::set(&headers, COOKIE, String::new(), Duration::ZERO), begin_session(&headers, session, &next))
                .into_response()
        }
        Err(error @ Error::Forbidden(_)) => refuse(&error.into(), Refusal::Unmapped),
        Err(error) => refuse(&error.into(), Refusal::Provider),
    }
}

fn refuse(cause: &anyhow::Error, refusal: Refusal) -> Response {
    tracing::warn!("single sign-on failed: {cause:#}");
    Redirect::to(&urls::with("/sign-in", &[("refused", &refusal.code())])).into_response()
}

fn discover(settings: &SingleSignOn, server: &str) -> anyhow::Result<Client> {
    let secret =
        Some(&*settings.client_secret).filter(|reference| !reference.is_empty()).map(catchment_catalog::read_secret);
    let secret = secret.transpose().context("the client secret")?;
    let provider = CoreProviderMetadata::discover(&IssuerUrl::new(settings.issuer.clone())?, &call)?;
    let (id, secret) = (ClientId::new(settings.client_id.clone()), secret.map(ClientSecret::new));
    Ok(CoreClient::from_provider_metadata(provider, id, secret)
        .set_redirect_uri(RedirectUrl::new(format!("{server}/sign-in/oidc/callback"))?))
}

fn identify(settings: &SingleSignOn, server: &str, attempt: Attempt, code: String) -> anyhow::Result<Vouched> {
    let client = discover(settings, server)?;
    let tokens = client
        .exchange_code(AuthorizationCode::new(code))?
        .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier))
        .request(&call)?;
    let token: OpenIdToken = tokens.id_token().context("the provider gave no ID token")?.to_string().parse()?;
    let verified = token.into_claims(&client.id_token_verifier(), &Nonce::new(attempt.nonce))?;
    let mut claims = serde_json::to_value(&verified)?;
    let groups_claim = if settings.groups_claim.is_empty() { "groups" } else { &settings.groups_claim };
    // Some providers keep everything but the subject out of the token.
    if let (Value::Null, Ok(request)) =
        (&claims[groups_claim], client.user_info(tokens.access_token().clone(), Some(verified.subject().clone())))
    {
        let more: UserInfoClaims<OtherClaims, CoreGenderClaim> = request.request(&call)?;
        claims = serde_json::to_value(more)?;
    }
    let text = |claim: &str| claims[claim].as_str().map(str::to_owned);
    let groups =
        claims[groups_claim].as_array().into_iter().flatten().filter_map(|group| group.as_str().map(str::to_owned));
    Ok(Vouched {
        issuer: verified.issuer().to_string(),
        subject: verified.subject().to_string(),
        name: ["preferred_username", "email", "name", "sub"].into_iter().find_map(text).unwrap_or_default(),
        email: text("email").filter(|_| claims["email_verified"] == true),
        groups: groups.chain(text(groups_claim)).collect(),
    })
}

/// Follows no redirect, so that the provider cannot point the server elsewhere.
fn call(request: HttpRequest) -> Result<HttpResponse, ureq::Error> {
    let agent: ureq::Agent = outbound::config().max_redirects(0).timeout_global(Some(PROVIDER_TIMEOUT)).build().into();
    let (parts, body) = request.into_parts();
    let response = if body.is_empty() {
        agent.run(ureq::http::Request::from_parts(parts, ()))
    } else {
        agent.run(HttpRequest::from_parts(parts, body))
    };
    let (parts, mut body) = response?.into_parts();
    Ok(HttpResponse::from_parts(parts, body.read_to_vec()?))
}
