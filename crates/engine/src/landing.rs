//! Lands items in `tables.<source>.<table>`.

use bytes::Bytes;
use catchment_catalog::{Viewer, fault};
use catchment_model::{
    Error, Result, Timestamp,
    connection::LANDED,
    files::{Format, VersionQuery},
    limits::LANDING_BYTES,
    lineage::WriterKind,
    naming::Name,
    observation::{Lineage, Nodes, Observation, Scope, Sources, Writer, WriterIdentity},
    records::{Landed, LandingRequest},
    sql::TableName,
};
use futures_util::{StreamExt, stream};

use crate::{
    Engine,
    connections::Embedded,
    files::merged_guards,
    querying::{all_of, describe},
    tables::{Definition, TableId},
    worker::{
        files,
        sql::{Change, Landing, Work},
    },
};

impl Engine {
    pub async fn land(&self, viewer: &Viewer, request: LandingRequest) -> Result<Landed> {
        let LandingRequest { connection, source, table, items, file, id: id_column, title, options } = request;
        let home = self.catalog.sql_connection(viewer, &connection)?;
        if [&source, &table].iter().any(|name| !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')) {
            return Err(Error::Invalid("source and table are letters, digits and _".into()));
        }
        let id = TableId::new(&home.name, &TableName::new([LANDED, &source, &table]))?;
        self.may_fill(viewer, &id)?;
        let (origin, local, guards) = match (items, file) {
            (Some(items), None) if !items.is_empty() => {
                // Outside its strings, which cannot hold them, an item's line breaks are only layout.
                let lines = items.into_iter().map(|item| Ok(Bytes::from(item.get().replace(['\r', '\n'], " ") + "\n")));
                (None, self.spool(stream::iter(lines).boxed(), Format::Jsonl).await?, Vec::new())
            }
            (None, Some(reference)) => {
                let (titled, local, guards) =
                    self.open_file(viewer, &VersionQuery { reference, version: None }).await?;
                (Some(titled), local, guards)
            }
            _ => return Err(Error::Invalid("give either some items or a file".into())),
        };
        if tokio::fs::metadata(&local.path).await.map_err(fault::internal)?.len() > LANDING_BYTES {
            return Err(Error::TooLarge(format!(
                "one landing takes at most {} MiB; send it in parts",
                LANDING_BYTES >> 20
            )));
        }
        let mut session = Embedded::new(self, viewer, &home);
        let before = session.hold(vec![id.clone()], true).await?.pop().flatten().map(|table| table.definition);
        if before.as_ref().is_some_and(|table| !table.is_landed()) {
            return Err(Error::Conflict(format!("{} is there already, and was not made by landing items", id.name)));
        }
        let guards = merged_guards(before.iter().flat_map(|table| table.guards.clone()).chain(guards));
        let file = files::Job::new(&local, options, None);
        let landing = Landing { file, table: id.clone(), before, id_column, title_column: title };
        let outcome = self.in_time(session.work(Work::Landing(landing.into()))).await?;
        let Some(Change::Revise(landed)) = outcome.change else { return Err(fault::internal("nothing was landed")) };
        let written = session.settle(Change::Revise(Definition { guards, ..landed }))?;

        let (mut nodes, table) = (Nodes::default(), written.effects[0].table());
        let target = describe(&mut nodes, table);
        let sources = Sources {
            nodes: origin.map(|file| nodes.slot(Name::Titled(file))).into_iter().collect(),
            ..Sources::default()
        };
        let reference = format!("landing:{}", id.source_key("").trim_end_matches(':'));
        let identity = WriterIdentity::Named { key: table.dataset.reference().to_string(), reference };
        let observation = Observation {
            writer: Writer { kind: WriterKind::Registration, identity },
            at: Timestamp::now(),
            nodes,
            lineage: Lineage::Edges { into: [(target, sources)].into(), replaces: Scope::Nothing },
        };
        let table = table.link();
        self.catalog.record_work(viewer, observation, all_of(written.commit.into_iter().collect())).await?;
        Ok(Landed { table, items: outcome.rows_affected.unwrap_or_default() })
    }
}
