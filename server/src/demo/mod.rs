//! A sample company, ACME. Its catalog is made as any other would be: by statements, files, a script and harvests that run here,
//! by a week of OpenLineage events from the pipelines that run elsewhere, and by the spans of two services.

mod events;
mod harvests;
mod rows;
mod services;
mod stewardship;
mod warehouse;

use anyhow::ensure;
use catchment_catalog::{Viewer, generate_password};
use catchment_harvest::Harvester;
use catchment_intake::openlineage::observe;
use catchment_model::{
    Error, Timestamp,
    access::{Action, Persona, UserSettings},
    connection::ConnectionSettings,
};

/// The analyst's persona, whose presence marks a store as the demo's.
const ANALYST: &str = "acme-analyst";
const STEWARD: &str = "acme-steward";

pub struct SignIn {
    pub user: &'static str,
    pub password: String,
    pub note: &'static str,
}

/// Fills an empty store. On each start it gives the demo's users new passwords.
pub async fn install(harvester: &Harvester) -> anyhow::Result<Vec<SignIn>> {
    let catalog = &harvester.engine.catalog;
    let admin = catalog.operator().await?;
    if !catalog.personas(&admin)?.contains_key(ANALYST) {
        let is_unused = catalog.connections(&admin).await?.is_empty() && !catalog.admin_can_sign_in();
        ensure!(is_unused, "--demo needs a store that is not in use; give it another --data");
        fill(harvester, &admin).await?;
    }
    let users = [
        ("admin", "admin", vec!["team:platform".to_owned()], "sees and does everything"),
        ("steward", STEWARD, vec!["team:analytics".to_owned()], "sees and curates everything"),
        (
            "analyst",
            ANALYST,
            vec!["team:merchandising".to_owned()],
            "sees only warehouse, dbt and scratch, so chains stop there",
        ),
    ];
    let mut sign_ins = Vec::new();
    for (user, persona, owners, note) in users {
        let password = generate_password();
        let settings = UserSettings {
            persona: persona.to_owned(),
            owners: Some(owners),
            email: None,
            password: Some(password.clone()),
        };
        match catalog.put_user(&admin, user, settings).await {
            Ok(_) => sign_ins.push(SignIn { user, password, note }),
            // One who was deleted stays deleted.
            Err(Error::Conflict(_)) => {}
            Err(other) => return Err(other.into()),
        }
    }
    Ok(sign_ins)
}

async fn fill(harvester: &Harvester, admin: &Viewer) -> anyhow::Result<()> {
    let catalog = &harvester.engine.catalog;
    let company = events::Company::acme()?;
    for (name, system) in &company.systems {
        let settings = ConnectionSettings {
            kind: system.kind.clone(),
            addresses: Some(vec![system.namespace.clone()]),
            ..Default::default()
        };
        catalog.put_connection(admin, name, settings, None).await?;
    }
    // A commit a night, so that History has a story to tell.
    for night in company.nights(Timestamp::now()) {
        let observations = night.iter().map(|event| observe(event.to_string().as_bytes())).collect::<Result<_, _>>()?;
        catalog.record(admin, observations).await?.into_iter().collect::<Result<(), _>>()?;
    }
    warehouse::build(&harvester.engine, admin).await?;
    harvests::deploy(harvester, admin).await?;
    rows::build(&harvester.engine, admin).await?;
    services::trace(harvester, admin).await?;
    stewardship::curate(catalog, admin).await?;
    let persona = |connections: &[&str], can: &[Action]| Persona {
        connections: connections.iter().map(ToString::to_string).collect(),
        can: can.to_vec(),
    };
    catalog
        .put_persona(admin, STEWARD, &persona(&["*"], &[Action::Read, Action::Query, Action::Curate, Action::Ingest]))
        .await?;
    Ok(catalog
        .put_persona(admin, ANALYST, &persona(&["warehouse", "dbt", "scratch"], &[Action::Read, Action::Query]))
        .await?)
}
