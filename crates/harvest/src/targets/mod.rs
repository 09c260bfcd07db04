//! Targets, as an admin sets them up. Each keeps its place in the catalog's history, so nothing has to be queued for it.

mod delivering;
mod mart;
mod openlineage;
mod webhooks;

use catchment_catalog::{OwnRows, Viewer, fault, save_all};
use catchment_model::{
    Error, Result, Timestamp,
    access::Action,
    formats::without_nul,
    harvest::{Login, Target, TargetKind, TargetSettings},
    naming::check_label,
};
use sea_orm::{EntityTrait, QueryOrder};

use crate::{Harvester, exasol, remote};

catchment_catalog::table!(
    target, "targets", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        /// A `TargetSettings` as JSON.
        pub settings: String,
        /// A mart is written with this user's rights.
        pub saved_by: String,
        /// The moment of the last version that it has been sent. For alerts, a change's number.
        pub sent_up_to: i64,
        pub delivered_at: Option<i64>,
        pub failures: i32,
        pub error: Option<String>,
        /// No server starts a delivery before this. One that is delivering keeps it ahead.
        pub next_try_at: i64,
    }
);

impl Harvester {
    pub async fn targets(&self, viewer: &Viewer) -> Result<Vec<Target>> {
        viewer.require(Action::Admin)?;
        let rows = target::Entity::find().order_by_asc(target::Column::Name).all(self.catalog.reader()).await;
        let mut targets = Vec::new();
        for row in rows.map_err(fault::store)? {
            let settings = fault::from_json(&row.settings)?;
            targets.push(Target {
                is_up_to_date: self.is_due(&settings, row.sent_up_to).await == Ok(false),
                delivered_at: row.delivered_at.map(Timestamp),
                failures: row.failures as u32,
                next_try_at: (row.failures > 0).then_some(Timestamp(row.next_try_at)),
                error: row.error,
                name: row.name,
                settings,
            });
        }
        Ok(targets)
    }

    /// A mart or an OpenLineage endpoint is then sent everything. A webhook keeps its place, and a new one starts now.
    pub async fn put_target(&self, viewer: &Viewer, name: &str, mut settings: TargetSettings) -> Result<()> {
        viewer.require(Action::Admin)?;
        check_label("a target's name", name)?;
        self.check_target(viewer, &mut settings)?;
        let start = match settings.kind {
            TargetKind::Webhook => Timestamp::now().0,
            TargetKind::Alerts => self.catalog.last_change(),
            TargetKind::OpenLineage | TargetKind::Mart => 0,
        };
        let mut row = target::Model {
            name: name.to_owned(),
            settings: fault::to_json(&settings),
            saved_by: viewer.name().to_string(),
            sent_up_to: start,
            delivered_at: None,
            failures: 0,
            error: None,
            next_try_at: 0,
        };
        let save: OwnRows = Box::new(move |txn| {
            Box::pin(async move {
                if let Some(before) = target::Entity::find_by_id(&row.name).one(txn).await.map_err(fault::store)?
                    && fault::from_json::<TargetSettings>(&before.settings)?.kind == settings.kind
                {
                    (row.sent_up_to, row.delivered_at) = (start.min(before.sent_up_to), before.delivered_at);
                }
                save_all(txn, vec![row]).await
            })
        });
        self.catalog.administer(viewer, format!("set target {name:?}"), save).await
    }

    /// What it has been sent stays where it is.
    pub async fn delete_target(&self, viewer: &Viewer, name: &str) -> Result<()> {
        let own = without_nul(name);
        let delete: OwnRows = Box::new(move |txn| {
            Box::pin(async move {
                let deleted = target::Entity::delete_by_id(&own).exec(txn).await.map_err(fault::store)?;
                if deleted.rows_affected == 0 { Err(Error::NotFound(format!("target {own:?}"))) } else { Ok(()) }
            })
        });
        self.catalog.administer(viewer, format!("deleted target {name:?}"), delete).await
    }

    fn check_target(&self, viewer: &Viewer, settings: &mut TargetSettings) -> Result<()> {
        let TargetSettings { login: Login { url, user, password }, owner, connection, schema, .. } = settings;
        remote::tidy(&mut [url, user, password, owner, connection, schema]);
        self.catalog.viewer_with_persona(&settings.persona)?.require(Action::Read).map_err(|_| {
            Error::Invalid(format!("persona: {:?} may not read, so the target would be sent nothing", settings.persona))
        })?;
        settings
            .sources
            .iter()
            .chain(&settings.schema)
            .chain(&settings.owner)
            .try_for_each(|name| check_label("a source, schema or owner", name))?;
        let login = &settings.login;
        let web_address = || remote::url_of(login, &["https", "http"], "https://host/path");
        match (settings.kind, &settings.connection) {
            (TargetKind::Mart, Some(connection)) if login.url.is_none() => {
                self.engine.loadable(viewer, connection).map(drop)
            }
            (TargetKind::Mart, None) if login.url.is_some() => exasol::server_of(login).map(drop),
            (TargetKind::Mart, _) => {
                Err(Error::Invalid("a mart needs either a connection, or the url of an Exasol server".into()))
            }
            (TargetKind::OpenLineage, _) => web_address()
                .and_then(|url| remote::require_tls(&url, url.scheme() == "https" || login.password.is_none())),
            (TargetKind::Alerts, _) if settings.owner.is_none() => {
                Err(Error::Invalid("owner: say whose alerts these are".into()))
            }
            _ if login.password.is_none() => Err(Error::Invalid(
                "password: a webhook is signed, so say where its secret is, as env:NAME or file:PATH".into(),
            )),
            _ => web_address().map(drop),
        }
    }
}
