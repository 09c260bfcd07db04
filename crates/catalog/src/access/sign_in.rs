//! Passwords and browser sessions.

use catchment_model::{Error, Result, limits::SESSION_LIFETIME};
use sea_orm::{ColumnTrait, Condition};

use super::{
    Viewer,
    directory::CredentialKind,
    tokens::{issue, of_kind, revoke},
};
use crate::{
    Catalog,
    commit::Commit,
    store::{
        save_all,
        tables::{credential, user},
    },
};

impl Catalog {
    pub async fn authenticate_session(&self, session: &str) -> Result<Viewer> {
        let viewer = self.authenticate(CredentialKind::Session, session).await?;
        viewer.ok_or_else(|| Error::Unauthenticated("your session has ended; sign in again".into()))
    }

    /// Gives the secret of a new session.
    pub async fn sign_in(&self, name: &str, password: String) -> Result<String> {
        let checked = self.check_password(name, password).await?;
        let mut commit = self.begin().await?;
        self.unchanged_account(name, &checked)?;
        let session = open_session(&mut commit, name).await?;
        commit.finish().await.map(|()| session)
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        let found = self.directory.read().credential(CredentialKind::Session, session).cloned();
        let Some(found) = found else { return Ok(()) };
        let mut commit = self.begin().await?;
        revoke(&commit, Condition::all().add(credential::Column::Id.eq(found.id))).await?;
        commit.log_administration(&found.user_name, "signed out".into());
        commit.finish().await
    }

    /// Ends all the user's sessions, and gives the secret of a new one.
    pub async fn change_password(&self, viewer: &Viewer, current: String, new: String) -> Result<String> {
        let name: &str = viewer.name();
        let checked = self.check_password(name, current).await?;
        let hash = self.gate.hash(new).await?;
        let mut commit = self.begin().await?;
        save_with_password(&commit, self.unchanged_account(name, &checked)?, hash).await?;
        commit.log_administration(name, "changed their password".into());
        let session = open_session(&mut commit, name).await?;
        commit.finish().await.map(|()| session)
    }

    /// Gives the stored hash that the password matched.
    async fn check_password(&self, name: &str, password: String) -> Result<String> {
        self.gate.throttle.attempt(name)?;
        // Another process may have just set it.
        self.follow().await?;
        let stored = self.directory.read().accounts.get(name).and_then(|account| account.row.password_hash.clone());
        let is_right = self.gate.verify(password, stored.clone()).await?;
        let stored = stored.filter(|_| is_right).ok_or_else(wrong_password)?;
        self.gate.throttle.forgive(name);
        Ok(stored)
    }

    /// The password may have been changed while it was being checked.
    fn unchanged_account(&self, name: &str, checked: &str) -> Result<user::Model> {
        let row = self.directory.read().accounts.get(name).map(|account| account.row.clone());
        row.filter(|row| row.password_hash.as_deref() == Some(checked)).ok_or_else(wrong_password)
    }
}

fn wrong_password() -> Error {
    Error::Unauthenticated("the user name or the password is wrong".into())
}

pub(super) async fn open_session(commit: &mut Commit<'_>, name: &str) -> Result<String> {
    commit.log_administration(name, "signed in".into());
    Ok(issue(commit, CredentialKind::Session, name, "", Some(SESSION_LIFETIME)).await?.token)
}

/// Whoever knew the old password is signed out.
pub(super) async fn save_with_password(commit: &Commit<'_>, user: user::Model, hash: String) -> Result<()> {
    revoke(commit, of_kind(CredentialKind::Session).add(credential::Column::UserName.eq(&user.name))).await?;
    save_all(&commit.txn, vec![user::Model { password_hash: Some(hash), ..user }]).await
}
