//! Keeps the mart on a connection, or on an Exasol server.

use catchment_engine::{Load, off_thread, text_literal};
use catchment_model::{Error, Result, Timestamp, harvest::Login, sql::identifier};

use super::delivering::{Delivered, Delivery};
use crate::{Harvester, exasol::Exasol};

const SCHEMA: &str = "lineage_mart";
const EXASOL_TEXT: &str = "VARCHAR(2000000)";

impl Harvester {
    pub(super) async fn write_mart(&self, delivery: Delivery) -> Result<Delivered> {
        let Delivery { settings, saved_by, viewer, sources, sent_up_to, .. } = delivery;
        let news = self.catalog.versions_after(&viewer, &sources, Timestamp(sent_up_to), None).await?;
        let Some(latest) = news.last().map(|version| version.as_of) else { return Ok((sent_up_to, false)) };
        let with_ledger = sent_up_to == 0 || news.iter().any(|version| !version.is_unchanged);
        let (mart, schema) = (
            self.mart(&viewer, sources, Some(latest), with_ledger).await?,
            settings.schema.unwrap_or(SCHEMA.to_owned()),
        );
        let load = off_thread(move || mart.into_load(schema, with_ledger)).await??;
        match settings.connection {
            Some(connection) => {
                let gone = || {
                    Error::Forbidden(format!("it was set up by {saved_by:?}, who is no longer a user; save it again"))
                };
                self.engine
                    .load_tables(&self.catalog.viewer_named(&saved_by).ok_or_else(gone)?, &connection, load)
                    .await?
            }
            None => load_exasol(&settings.login, load).await?,
        }
        Ok((latest.0, true))
    }
}

async fn load_exasol(login: &Login, load: Load) -> Result<()> {
    let mut session = Exasol::open(login).await?;
    let loaded = async {
        let spelt = identifier(&load.schema);
        let stored = text_literal(&if spelt == load.schema { spelt.to_uppercase() } else { load.schema.clone() });
        let schemas = session
            .select(&format!("SELECT SCHEMA_NAME FROM SYS.EXA_ALL_SCHEMAS WHERE SCHEMA_NAME = {stored}"))
            .await?;
        let views =
            session.select(&format!("SELECT VIEW_NAME FROM SYS.EXA_ALL_VIEWS WHERE VIEW_SCHEMA = {stored}")).await?;
        let statements = off_thread(move || {
            let missing = load.views.iter().filter(|(name, _)| !views.contains(&vec![Some(name.to_uppercase())]));
            let schema = schemas.is_empty().then(|| format!("CREATE SCHEMA {spelt}"));
            schema
                .into_iter()
                .chain(load.statements(EXASOL_TEXT))
                .chain(missing.map(|view| load.view_statement(view)))
                .collect()
        });
        session.transact(statements.await?).await
    };
    let loaded = loaded.await;
    session.close().await;
    loaded
}
