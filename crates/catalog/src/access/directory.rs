use std::collections::{BTreeMap, BTreeSet};

use catchment_model::{
    Result, Timestamp,
    access::{Action, Persona, User},
};
use foldhash::HashMap;
use sea_orm::{DatabaseTransaction, EntityTrait};
use strum::{EnumString, IntoStaticStr};

use super::{
    Viewer,
    secrets::{SecretHash, hash_secret},
};
use crate::{
    fault,
    memory::Rules,
    store::{
        save_all,
        tables::{binding, credential, persona, user},
    },
};

/// The persona in what is left of a deleted user's row. No real one can have this name.
pub const DELETED: &str = "";

/// Users, personas and credentials, in memory so that authenticating makes no query.
#[derive(Default)]
pub struct Directory {
    pub(super) personas: BTreeMap<String, Persona>,
    pub(super) accounts: BTreeMap<String, Account>,
    /// Scripts, schedules, registrations and calls know their user by name alone, so these are never given out again.
    pub(super) deleted_names: BTreeSet<String>,
    pub(super) credentials: HashMap<SecretHash, Credential>,
}

pub struct Account {
    pub viewer: Viewer,
    pub row: user::Model,
}

pub struct Credential {
    pub kind: CredentialKind,
    pub row: credential::Model,
}

#[derive(Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum CredentialKind {
    Token,
    Session,
    Setup,
}

impl Directory {
    pub async fn load(txn: &DatabaseTransaction) -> Result<Self> {
        let mut directory = Self::default();
        for row in persona::Entity::find().all(txn).await.map_err(fault::store)? {
            directory.personas.insert(row.name, fault::from_json(&row.rights)?);
        }
        for row in user::Entity::find().all(txn).await.map_err(fault::store)? {
            if row.persona == DELETED {
                directory.deleted_names.insert(row.name);
                continue;
            }
            let user = User {
                name: row.name.clone(),
                persona: row.persona.clone(),
                owners: fault::from_json(&row.owners)?,
                email: row.email.clone(),
                issuer: row.issuer.clone(),
            };
            let viewer = Viewer::new(user, directory.personas.get(&row.persona).cloned().unwrap_or_default());
            directory.accounts.insert(row.name.clone(), Account { viewer, row });
        }
        for row in credential::Entity::find().all(txn).await.map_err(fault::store)? {
            let mut hash = SecretHash::default();
            hex::decode_to_slice(&row.secret_hash, &mut hash).map_err(fault::internal)?;
            directory.credentials.insert(hash, Credential { kind: fault::from_name(&row.kind)?, row });
        }
        Ok(directory)
    }

    /// Writes down which owners each user acts for, so that queries can join it.
    pub async fn save_bindings(&self, txn: &DatabaseTransaction, rules: &Rules) -> Result<()> {
        let mut wanted = BTreeSet::new();
        for user in self.accounts.values().map(|account| &account.viewer.identity().user) {
            let names = user.owners.iter().chain(user.address());
            wanted.extend(names.map(|name| (user.name.clone(), rules.owner_key(name))));
        }
        for row in binding::Entity::find().all(txn).await.map_err(fault::store)? {
            let pair = (row.user_name, row.owner);
            if !wanted.remove(&pair) {
                binding::Entity::delete_by_id(pair).exec(txn).await.map_err(fault::store)?;
            }
        }
        save_all(txn, wanted.into_iter().map(|(user_name, owner)| binding::Model { user_name, owner }).collect()).await
    }

    /// The credential with this secret, unless it has expired.
    pub(super) fn credential(&self, kind: CredentialKind, secret: &str) -> Option<&credential::Model> {
        let found = self.credentials.get(&hash_secret(secret)).filter(|found| found.kind == kind)?;
        found.row.expires_at.is_none_or(|expiry| Timestamp::now().0 < expiry).then_some(&found.row)
    }

    pub(super) fn admins(&self) -> impl Iterator<Item = &Account> {
        self.accounts.values().filter(|account| account.viewer.may(Action::Admin))
    }
}
