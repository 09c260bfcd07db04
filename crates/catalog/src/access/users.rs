//! Users and personas, as an admin manages them.

use std::collections::BTreeMap;

use catchment_model::{
    Error, Result,
    access::{Action, Persona, User, UserSettings},
    connection::ConnectionSummary,
    naming::check_name,
};
use sea_orm::{ColumnTrait, Condition, EntityTrait};

use super::{Directory, Viewer, check_label, directory::DELETED, sign_in::save_with_password, tokens::revoke};
use crate::{
    Catalog,
    commit::Commit,
    fault,
    store::{
        save_all,
        tables::{credential, persona, user},
    },
};

impl Catalog {
    /// A user with their present rights, for work that goes on in their name.
    pub fn viewer_named(&self, name: &str) -> Option<Viewer> {
        self.directory.read().accounts.get(name).map(|account| account.viewer.clone())
    }

    /// Nobody, with a persona's present rights: what a push target sees as.
    pub fn viewer_with_persona(&self, persona: &str) -> Result<Viewer> {
        let rights = self.directory.read().personas.get(persona).cloned();
        let user = User { persona: persona.to_owned(), ..User::default() };
        Ok(Viewer::new(
            user,
            rights.ok_or_else(|| Error::Invalid(format!("persona: there is none named {persona:?}")))?,
        ))
    }

    pub fn users(&self, viewer: &Viewer) -> Result<Vec<User>> {
        viewer.require(Action::Admin)?;
        Ok(self.directory.read().accounts.values().map(|account| account.viewer.identity().user.clone()).collect())
    }

    pub fn personas(&self, viewer: &Viewer) -> Result<BTreeMap<String, Persona>> {
        viewer.require(Action::Admin)?;
        Ok(self.directory.read().personas.clone())
    }

    /// The connections that these rights would show, and how much of each.
    pub async fn preview_persona(&self, viewer: &Viewer, rights: Persona) -> Result<Vec<ConnectionSummary>> {
        viewer.require(Action::Admin)?;
        let theirs = self.connections(&Viewer::new(viewer.identity().user.clone(), rights)).await?;
        // An admin sees no more through a persona than by themselves.
        let own = self.connections(viewer).await?;
        Ok(theirs.into_iter().filter(|connection| own.iter().any(|own| own.name == connection.name)).collect())
    }

    pub async fn put_persona(&self, viewer: &Viewer, name: &str, rights: &Persona) -> Result<()> {
        viewer.require(Action::Admin)?;
        check_label("name", name)?;
        for glob in &rights.connections {
            check_name(glob.trim_start_matches('!'))
                .map_err(|error| Error::Invalid(format!("connections: a glob {error}")))?;
        }
        let commit = self.begin().await?;
        let rights = fault::to_json(rights);
        let summary = format!("set persona {name:?} to {rights}");
        save_all(&commit.txn, vec![persona::Model { name: name.to_owned(), rights }]).await?;
        finish_with_an_admin(commit, viewer, summary).await
    }

    pub async fn delete_persona(&self, viewer: &Viewer, name: &str) -> Result<()> {
        let commit = self.begin().await?;
        if !self.personas(viewer)?.contains_key(name) {
            return Err(Error::NotFound(format!("persona {name:?}")));
        }
        if let Some(holder) = self.users(viewer)?.into_iter().find(|user| user.persona == name) {
            return Err(Error::Conflict(format!("{:?} still has this persona; give them another first", holder.name)));
        }
        let mappings = self.single_sign_on().into_iter().flat_map(|settings| settings.groups);
        if let Some(mapping) = mappings.into_iter().find(|mapping| mapping.persona.as_deref() == Some(name)) {
            return Err(Error::Conflict(format!("single sign-on gives this persona to the group {:?}", mapping.group)));
        }
        persona::Entity::delete_by_id(name).exec(&commit.txn).await.map_err(fault::store)?;
        finish_with_an_admin(commit, viewer, format!("deleted persona {name:?}")).await
    }

    pub async fn put_user(&self, viewer: &Viewer, name: &str, settings: UserSettings) -> Result<User> {
        viewer.require(Action::Admin)?;
        check_label("name", name)?;
        let UserSettings { persona, owners, email, password } = settings;
        email.iter().filter(|email| !email.is_empty()).try_for_each(|email| check_label("email", email))?;
        owners.iter().flatten().try_for_each(|owner| check_label("an owner", owner))?;
        let hash = match password {
            Some(password) => Some(self.gate.hash(password).await?),
            None => None,
        };
        let commit = self.begin().await?;
        if !self.personas(viewer)?.contains_key(&persona) {
            return Err(Error::Invalid(format!("persona: there is none named {persona:?}; create it first")));
        }
        let mut row = self.user_row(name, &persona)?;
        row.owners = owners.map_or(row.owners, |owners| fault::to_json(&owners));
        row.email = email.or(row.email).filter(|email| !email.is_empty());
        let owners = fault::from_json(&row.owners)?;
        let user =
            User { name: name.to_owned(), persona, owners, email: row.email.clone(), issuer: row.issuer.clone() };
        let password_note = if hash.is_some() { ", with a new password" } else { "" };
        let summary =
            format!("set user {name:?} to persona {:?} and owners {}{password_note}", user.persona, row.owners);
        match hash {
            Some(hash) => save_with_password(&commit, row, hash).await?,
            None => save_all(&commit.txn, vec![row]).await?,
        }
        finish_with_an_admin(commit, viewer, summary).await.map(|()| user)
    }

    /// Their tokens and sessions go with them. What they recorded stays, and so their name stays taken.
    pub async fn delete_user(&self, viewer: &Viewer, name: &str) -> Result<()> {
        let commit = self.begin().await?;
        if self.users(viewer)?.iter().all(|user| user.name != name) {
            return Err(Error::NotFound(format!("user {name:?}")));
        }
        save_all(&commit.txn, vec![blank_row(name, DELETED)]).await?;
        revoke(&commit, Condition::all().add(credential::Column::UserName.eq(name))).await?;
        finish_with_an_admin(commit, viewer, format!("deleted user {name:?}")).await
    }

    /// The user as stored, or a new one, with this persona.
    pub(super) fn user_row(&self, name: &str, persona: &str) -> Result<user::Model> {
        self.refuse_deleted_name(name)?;
        Ok(match self.directory.read().accounts.get(name) {
            Some(account) => user::Model { persona: persona.to_owned(), ..account.row.clone() },
            None => blank_row(name, persona),
        })
    }

    pub(crate) fn refuse_deleted_name(&self, name: &str) -> Result<()> {
        if self.directory.read().deleted_names.contains(name) {
            return Err(Error::Conflict(format!(
                "{name:?} was a deleted user's name, and what they left behind still bears it; choose another"
            )));
        }
        Ok(())
    }
}

fn blank_row(name: &str, persona: &str) -> user::Model {
    user::Model {
        name: name.to_owned(),
        persona: persona.to_owned(),
        owners: "[]".into(),
        password_hash: None,
        email: None,
        issuer: None,
        subject: None,
    }
}

async fn finish_with_an_admin(mut commit: Commit<'_>, viewer: &Viewer, summary: String) -> Result<()> {
    if Directory::load(&commit.txn).await?.admins().next().is_none() {
        return Err(Error::Conflict("this would leave no admin; make someone else an admin first".into()));
    }
    commit.log_administration(viewer.name(), summary);
    commit.finish().await
}
