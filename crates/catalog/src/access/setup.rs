//! The first admin, and ways back in for whoever holds the data directory.

use catchment_model::{
    Error, Result,
    access::{Action, Persona},
    limits::SETUP_LINK_LIFETIME,
};

use super::{
    Viewer, check_label,
    directory::CredentialKind,
    sign_in::{open_session, save_with_password},
    tokens::{issue, of_kind, revoke},
};
use crate::{
    Catalog,
    commit::Commit,
    fault,
    store::{
        save_all,
        tables::{persona, user},
    },
};

const ADMIN: &str = "admin";
/// Stands in the change log for whoever ran the binary.
const OPERATOR: &str = "operator";

impl Catalog {
    /// The secret of a new one-time set-up link, as long as no admin can sign in.
    pub async fn offer_setup(&self) -> Result<Option<String>> {
        let mut commit = self.begin().await?;
        if self.admin_can_sign_in() {
            return Ok(None);
        }
        revoke(&commit, of_kind(CredentialKind::Setup)).await?;
        let link = issue(&commit, CredentialKind::Setup, "", "", Some(SETUP_LINK_LIFETIME)).await?;
        commit.log_administration(OPERATOR, "was given a set-up link".into());
        commit.finish().await.map(|()| Some(link.token))
    }

    /// Creates the first admin who can sign in, and gives the secret of their session.
    pub async fn complete_setup(&self, secret: &str, name: &str, password: String) -> Result<String> {
        self.check_setup_link(secret)?;
        check_label("the user name", name)?;
        let hash = self.gate.hash(password).await?;
        let mut commit = self.begin().await?;
        self.check_setup_link(secret)?;
        revoke(&commit, of_kind(CredentialKind::Setup)).await?;
        save_with_password(&commit, self.admin_row(&commit, name).await?, hash).await?;
        commit.log_administration(name, "set up the catalog".into());
        let session = open_session(&mut commit, name).await?;
        commit.finish().await.map(|()| session)
    }

    /// An admin, created if there is none. Only for code that already holds the store.
    pub async fn operator(&self) -> Result<Viewer> {
        let mut commit = self.begin().await?;
        if let Some(viewer) = self.best_admin() {
            return Ok(viewer);
        }
        save_all(&commit.txn, vec![self.admin_row(&commit, ADMIN).await?]).await?;
        commit.log_administration(OPERATOR, format!("created user {ADMIN:?}"));
        commit.finish().await?;
        self.best_admin().ok_or_else(|| fault::internal("the admin vanished"))
    }

    fn best_admin(&self) -> Option<Viewer> {
        let directory = self.directory.read();
        let best = directory.admins().min_by_key(|admin| (!admin.viewer.reaches_everything(), admin.row.name != ADMIN));
        best.map(|admin| admin.viewer.clone())
    }

    pub fn admin_can_sign_in(&self) -> bool {
        self.directory.read().admins().any(|admin| admin.row.password_hash.is_some() || admin.row.issuer.is_some())
    }

    fn check_setup_link(&self, secret: &str) -> Result<()> {
        if !self.admin_can_sign_in() && self.directory.read().credential(CredentialKind::Setup, secret).is_some() {
            return Ok(());
        }
        Err(Error::Forbidden(
            "this set-up link has been used or has expired; restart the server for a new one, or sign in".into(),
        ))
    }

    /// Saves the admin persona, and gives the row of a user who has it.
    async fn admin_row(&self, commit: &Commit<'_>, name: &str) -> Result<user::Model> {
        use Action::*;
        let rights = Persona { connections: vec!["*".into()], can: vec![Read, Query, Curate, Write, Ingest, Admin] };
        save_all(&commit.txn, vec![persona::Model { name: ADMIN.into(), rights: fault::to_json(&rights) }]).await?;
        self.user_row(name, ADMIN)
    }
}
