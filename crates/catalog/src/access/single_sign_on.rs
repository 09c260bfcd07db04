//! Users whom an OpenID Connect provider vouches for. The protocol itself is the server's business.

use catchment_model::{
    Error, Result,
    access::{Action, SingleSignOn},
    curation::is_web_address,
    limits::LABEL_CHARS,
};
use sea_orm::{ColumnTrait, Condition};

use super::{Viewer, check_label, sign_in::open_session, tokens::revoke};
use crate::{
    Catalog, fault,
    memory::RuleBody,
    store::{
        save_all,
        tables::{credential, user},
    },
};

/// What a verified ID token says of someone. They are their issuer and subject; the name is only a suggestion.
pub struct Vouched {
    pub issuer: String,
    pub subject: String,
    pub name: String,
    /// Only if the provider has verified it.
    pub email: Option<String>,
    pub groups: Vec<String>,
}

impl Catalog {
    /// For the sign-in routes, which have no viewer yet. It holds no secret, only where to find one.
    pub fn single_sign_on(&self) -> Option<SingleSignOn> {
        self.memory.read().rules.standing().find_map(|rule| match &rule.body {
            RuleBody::SingleSignOn(settings) => Some(settings.clone()),
            _ => None,
        })
    }

    pub fn single_sign_on_settings(&self, viewer: &Viewer) -> Result<Option<SingleSignOn>> {
        viewer.require(Action::Admin).map(|()| self.single_sign_on())
    }

    /// None turns it off.
    pub async fn put_single_sign_on(&self, viewer: &Viewer, settings: Option<SingleSignOn>) -> Result<()> {
        let personas = self.personas(viewer)?;
        let mut commit = self.begin().await?;
        commit.repeal(|rule| matches!(rule.body, RuleBody::SingleSignOn(_)));
        if let Some(settings) = &settings {
            check(settings, |persona| personas.contains_key(persona))?;
            commit.lay_down(viewer, RuleBody::SingleSignOn(settings.clone()));
        }
        commit.log_administration(viewer.name(), format!("set single sign-on to {}", fault::to_json(&settings)));
        commit.finish().await
    }

    /// Creates or updates the user from their groups, and gives the secret of a new session.
    pub async fn sign_in_vouched(&self, person: Vouched) -> Result<String> {
        let mut commit = self.begin().await?;
        let settings = self.single_sign_on().ok_or_else(|| Error::Forbidden("single sign-on is off".into()))?;
        let mappings: Vec<_> = settings
            .groups
            .iter()
            .filter(|mapping| mapping.group == "*" || person.groups.contains(&mapping.group))
            .collect();
        let (known, is_last_admin) = self.vouched_user(&person);
        // The catalog is never left without an admin, even by the provider.
        let kept = known.as_ref().filter(|_| is_last_admin).map(|user| user.persona.clone());
        let Some(persona) = kept.or_else(|| mappings.iter().find_map(|mapping| mapping.persona.clone())) else {
            if let Some(user) = known {
                revoke(&commit, Condition::all().add(credential::Column::UserName.eq(&user.name))).await?;
                commit.log_administration(
                    &user.name,
                    "lost their sessions and tokens, having left every mapped group".into(),
                );
                commit.finish().await?;
            }
            return Err(Error::Forbidden("none of your groups has access to this catalog".into()));
        };
        let name = known.map_or_else(|| self.free_name(&person.name), |user| user.name);
        let owners: Vec<&String> = mappings.iter().flat_map(|mapping| &mapping.owners).collect();
        let row = user::Model {
            owners: fault::to_json(&owners),
            email: person.email.filter(|email| check_label("email", email).is_ok()),
            issuer: Some(person.issuer),
            subject: Some(person.subject),
            ..self.user_row(&name, &persona)?
        };
        commit.log_administration(
            &name,
            format!("was given persona {persona:?} and owners {} by single sign-on", row.owners),
        );
        save_all(&commit.txn, vec![row]).await?;
        let session = open_session(&mut commit, &name).await?;
        commit.finish().await.map(|()| session)
    }

    fn vouched_user(&self, person: &Vouched) -> (Option<user::Model>, bool) {
        let directory = self.directory.read();
        let is_them = |row: &user::Model| {
            (row.issuer.as_ref(), row.subject.as_ref()) == (Some(&person.issuer), Some(&person.subject))
        };
        let known = directory.accounts.values().map(|account| &account.row).find(|row| is_them(row)).cloned();
        (known, directory.admins().all(|admin| is_them(&admin.row)))
    }

    /// Someone else may have the name or have had it, and must never be mistaken for them.
    fn free_name(&self, wanted: &str) -> String {
        let wanted: String = wanted.chars().filter(|letter| !letter.is_control()).take(LABEL_CHARS - 8).collect();
        let wanted = Some(wanted.trim()).filter(|name| !name.is_empty()).unwrap_or("user");
        let directory = self.directory.read();
        let mut names = std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{wanted}-{number}")));
        let used = || directory.accounts.keys().chain(&directory.deleted_names);
        names.find(|name| used().all(|taken| taken.to_lowercase() != name.to_lowercase())).unwrap_or_default()
    }
}

fn check(settings: &SingleSignOn, is_persona: impl Fn(&str) -> bool) -> Result<()> {
    let invalid = |message: &str| Err(Error::Invalid(message.to_owned()));
    let plain = settings.issuer.strip_prefix("http://").filter(|rest| !rest.contains('@'));
    let host = plain.and_then(|rest| rest.split([':', '/']).next());
    if !is_web_address(&settings.issuer)
        || !(settings.issuer.starts_with("https://") || matches!(host, Some("localhost" | "127.0.0.1")))
    {
        return invalid("issuer: give an https:// address");
    }
    if !settings.client_secret.is_empty() {
        super::check_secret("client_secret", &settings.client_secret)?;
    }
    if settings.client_id.is_empty() {
        return invalid("client_id: must not be empty");
    }
    settings.groups.iter().flat_map(|mapping| &mapping.owners).try_for_each(|owner| check_label("an owner", owner))?;
    match settings.groups.iter().flat_map(|mapping| &mapping.persona).find(|persona| !is_persona(persona)) {
        Some(persona) => invalid(&format!("groups: there is no persona named {persona:?}; create it first")),
        None => Ok(()),
    }
}
