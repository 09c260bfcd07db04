use std::collections::BTreeMap;

use axum::{Json, extract::State, http::StatusCode};
use catchment_catalog::Catalog;
use catchment_model::{
    access::{Identity, NewToken, Persona, SingleSignOn, Token, User, UserSettings},
    connection::ConnectionSummary,
    ownership::OwnerSettings,
};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::http::{
    extract::{Body, Caller, Path},
    problem::Answer,
};

pub fn routes() -> OpenApiRouter<Catalog> {
    OpenApiRouter::new()
        .routes(routes!(whoami))
        .routes(routes!(list_personas))
        .routes(routes!(put_persona, delete_persona))
        .routes(routes!(preview_persona))
        .routes(routes!(list_owners))
        .routes(routes!(put_owner, delete_owner))
        .routes(routes!(get_single_sign_on, put_single_sign_on))
        .routes(routes!(list_users))
        .routes(routes!(put_user, delete_user))
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(revoke_token))
        .routes(routes!(list_connections))
}

#[derive(Deserialize, ToSchema)]
struct TokenRequest {
    /// What the token is for.
    name: String,
}

/// The caller, and what the caller may do.
#[utoipa::path(get, path = "/api/v1/me", tag = "Access", responses((status = OK, description = "The caller", body = Identity)))]
async fn whoami(Caller(viewer): Caller) -> Json<Identity> {
    Json(viewer.identity().clone())
}

/// Every persona, by name.
#[utoipa::path(get, path = "/api/v1/personas", tag = "Access", responses((status = OK, description = "The personas", body = BTreeMap<String, Persona>)))]
async fn list_personas(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
) -> Answer<Json<BTreeMap<String, Persona>>> {
    Ok(Json(catalog.personas(&viewer)?))
}

/// Create or replace a persona. It applies to its users' next request.
#[utoipa::path(put, path = "/api/v1/personas/{name}", tag = "Access", params(("name" = String, Path)), request_body = Persona, responses((status = OK, description = "The persona", body = Persona)))]
async fn put_persona(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(persona): Body<Persona>,
) -> Answer<Json<Persona>> {
    catalog.put_persona(&viewer, &name, &persona).await?;
    Ok(Json(persona))
}

/// Delete a persona that no user has.
#[utoipa::path(delete, path = "/api/v1/personas/{name}", tag = "Access", params(("name" = String, Path)), responses((status = NO_CONTENT, description = "It is gone")))]
async fn delete_persona(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    catalog.delete_persona(&viewer, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Every user, by name.
#[utoipa::path(get, path = "/api/v1/users", tag = "Access", responses((status = OK, description = "The users", body = Vec<User>)))]
async fn list_users(State(catalog): State<Catalog>, Caller(viewer): Caller) -> Answer<Json<Vec<User>>> {
    Ok(Json(catalog.users(&viewer)?))
}

/// Create or change a user.
#[utoipa::path(put, path = "/api/v1/users/{name}", tag = "Access", params(("name" = String, Path)), request_body = UserSettings, responses((status = OK, description = "The user", body = User)))]
async fn put_user(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(settings): Body<UserSettings>,
) -> Answer<Json<User>> {
    Ok(Json(catalog.put_user(&viewer, &name, settings).await?))
}

/// Delete a user, with their tokens and sessions.
#[utoipa::path(delete, path = "/api/v1/users/{name}", tag = "Access", params(("name" = String, Path)), responses((status = NO_CONTENT, description = "They are gone")))]
async fn delete_user(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    catalog.delete_user(&viewer, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A user's API tokens, without their secrets.
#[utoipa::path(get, path = "/api/v1/users/{name}/tokens", tag = "Access", params(("name" = String, Path)), responses((status = OK, description = "The tokens", body = Vec<Token>)))]
async fn list_tokens(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(user): Path<String>,
) -> Answer<Json<Vec<Token>>> {
    Ok(Json(catalog.tokens(&viewer, &user)?))
}

/// Create an API token for yourself or, as an admin, for anyone.
#[utoipa::path(post, path = "/api/v1/users/{name}/tokens", tag = "Access", params(("name" = String, Path)), request_body = TokenRequest, responses((status = OK, description = "The token, shown only this once", body = NewToken)))]
async fn create_token(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(user): Path<String>,
    Body(request): Body<TokenRequest>,
) -> Answer<Json<NewToken>> {
    Ok(Json(catalog.create_token(&viewer, &user, &request.name).await?))
}

/// Revoke an API token.
#[utoipa::path(delete, path = "/api/v1/users/{name}/tokens/{id}", tag = "Access", params(("name" = String, Path), ("id" = String, Path)), responses((status = NO_CONTENT, description = "It no longer works")))]
async fn revoke_token(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path((user, id)): Path<(String, String)>,
) -> Answer<StatusCode> {
    catalog.revoke_token(&viewer, &user, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The connections within the caller's reach.
#[utoipa::path(get, path = "/api/v1/connections", tag = "Connections", responses((status = OK, description = "The connections", body = Vec<ConnectionSummary>)))]
async fn list_connections(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
) -> Answer<Json<Vec<ConnectionSummary>>> {
    Ok(Json(catalog.connections(&viewer).await?))
}

/// What a persona with these rights would see.
#[utoipa::path(post, path = "/api/v1/persona-preview", tag = "Access", request_body = Persona, responses((status = OK, description = "The connections, and how much of each", body = Vec<ConnectionSummary>)))]
async fn preview_persona(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(persona): Body<Persona>,
) -> Answer<Json<Vec<ConnectionSummary>>> {
    Ok(Json(catalog.preview_persona(&viewer, persona).await?))
}

/// The owners that have been set up, by name.
#[utoipa::path(get, path = "/api/v1/owners", tag = "Access", responses((status = OK, description = "The owners", body = BTreeMap<String, OwnerSettings>)))]
async fn list_owners(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
) -> Answer<Json<BTreeMap<String, OwnerSettings>>> {
    Ok(Json(catalog.owners(&viewer)?))
}

/// Set an owner's address, the owners merged into it, and the paths that it owns by default.
#[utoipa::path(put, path = "/api/v1/owners/{name}", tag = "Access", params(("name" = String, Path)), request_body = OwnerSettings, responses((status = NO_CONTENT, description = "It is saved")))]
async fn put_owner(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
    Body(settings): Body<OwnerSettings>,
) -> Answer<StatusCode> {
    catalog.put_owner(&viewer, &name, Some(settings)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove an owner's settings, which undoes its merges.
#[utoipa::path(delete, path = "/api/v1/owners/{name}", tag = "Access", params(("name" = String, Path)), responses((status = NO_CONTENT, description = "They are gone")))]
async fn delete_owner(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    catalog.put_owner(&viewer, &name, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The OpenID Connect settings, or null.
#[utoipa::path(get, path = "/api/v1/single-sign-on", tag = "Access", responses((status = OK, description = "The settings", body = Option<SingleSignOn>)))]
async fn get_single_sign_on(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
) -> Answer<Json<Option<SingleSignOn>>> {
    Ok(Json(catalog.single_sign_on_settings(&viewer)?))
}

/// Set up OpenID Connect sign-in. Null turns it off.
#[utoipa::path(put, path = "/api/v1/single-sign-on", tag = "Access", request_body = Option<SingleSignOn>, responses((status = NO_CONTENT, description = "It is saved")))]
async fn put_single_sign_on(
    State(catalog): State<Catalog>,
    Caller(viewer): Caller,
    Body(settings): Body<Option<SingleSignOn>>,
) -> Answer<StatusCode> {
    catalog.put_single_sign_on(&viewer, settings).await?;
    Ok(StatusCode::NO_CONTENT)
}
