//! API tokens, and the making and revoking of every kind of credential.

use std::time::Duration;

use catchment_model::{
    Error, Result, Timestamp,
    access::{Action, NewToken, Token},
};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter};

use super::{
    Viewer, check_label,
    directory::CredentialKind,
    secrets::{hash_secret, random_hex},
};
use crate::{
    Catalog,
    commit::Commit,
    fault,
    store::{save_all, tables::credential},
};

impl Catalog {
    pub async fn authenticate_token(&self, token: &str) -> Result<Viewer> {
        let viewer = self.authenticate(CredentialKind::Token, token).await?;
        viewer.ok_or_else(|| Error::Unauthenticated("this API token is unknown or has been revoked".into()))
    }

    pub async fn create_token(&self, viewer: &Viewer, user: &str, name: &str) -> Result<NewToken> {
        check_label("name", name)?;
        let mut commit = self.begin().await?;
        self.require_self_or_admin(viewer, user)?;
        let token = issue(&commit, CredentialKind::Token, user, name, None).await?;
        commit.log_administration(viewer.name(), format!("created token {name:?} for {user:?}"));
        commit.finish().await.map(|()| token)
    }

    /// Newest first.
    pub fn tokens(&self, viewer: &Viewer, user: &str) -> Result<Vec<Token>> {
        self.require_self_or_admin(viewer, user)?;
        let directory = self.directory.read();
        let theirs =
            directory.credentials.values().filter(|c| c.kind == CredentialKind::Token && c.row.user_name == user);
        let mut tokens: Vec<Token> = theirs
            .map(|c| Token { id: c.row.id.clone(), name: c.row.name.clone(), created_at: Timestamp(c.row.created_at) })
            .collect();
        tokens.sort_by_key(|token| std::cmp::Reverse(token.created_at));
        Ok(tokens)
    }

    pub async fn revoke_token(&self, viewer: &Viewer, user: &str, id: &str) -> Result<()> {
        let mut commit = self.begin().await?;
        let token = self.tokens(viewer, user)?.into_iter().find(|token| token.id == id);
        let token = token.ok_or_else(|| Error::NotFound(format!("token {id:?}")))?;
        revoke(&commit, Condition::all().add(credential::Column::Id.eq(id))).await?;
        commit.log_administration(viewer.name(), format!("revoked token {:?} of {user:?}", token.name));
        commit.finish().await
    }

    pub(super) async fn authenticate(&self, kind: CredentialKind, secret: &str) -> Result<Option<Viewer>> {
        let holder = || {
            let directory = self.directory.read();
            Some(directory.accounts.get(&directory.credential(kind, secret)?.user_name)?.viewer.clone())
        };
        if let Some(viewer) = holder() {
            return Ok(Some(viewer));
        }
        // Another process may have issued it a moment ago.
        Box::pin(self.follow()).await?;
        Ok(holder())
    }

    fn require_self_or_admin(&self, viewer: &Viewer, user: &str) -> Result<()> {
        if **viewer.name() != *user {
            viewer.require(Action::Admin)?;
        }
        let exists = self.directory.read().accounts.contains_key(user);
        if exists { Ok(()) } else { Err(Error::NotFound(format!("user {user:?}"))) }
    }
}

pub(super) async fn issue(
    commit: &Commit<'_>,
    kind: CredentialKind,
    user: &str,
    name: &str,
    lifetime: Option<Duration>,
) -> Result<NewToken> {
    // The prefix lets secret scanners recognise a leaked one.
    let issued = NewToken { id: random_hex::<8>(), token: format!("cmt_{}", random_hex::<24>()) };
    let row = credential::Model {
        id: issued.id.clone(),
        secret_hash: hex::encode(hash_secret(&issued.token)),
        kind: <&str>::from(kind).to_owned(),
        user_name: user.to_owned(),
        name: name.to_owned(),
        created_at: commit.moment.0,
        expires_at: lifetime.map(|lifetime| commit.moment.plus(lifetime).0),
    };
    revoke(commit, Condition::all().add(credential::Column::ExpiresAt.lt(commit.moment.0))).await?;
    save_all(&commit.txn, vec![row]).await.map(|()| issued)
}

pub(super) async fn revoke(commit: &Commit<'_>, which: Condition) -> Result<()> {
    credential::Entity::delete_many().filter(which).exec(&commit.txn).await.map(drop).map_err(fault::store)
}

pub(super) fn of_kind(kind: CredentialKind) -> Condition {
    Condition::all().add(credential::Column::Kind.eq(<&str>::from(kind)))
}
