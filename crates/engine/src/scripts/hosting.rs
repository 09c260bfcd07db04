//! Answers a running script with its user's rights, and publishes what it made once it has ended well.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use catchment_catalog::{OwnRows, Viewer, fault};
use catchment_model::{
    Error, NodeKind, Result, Timestamp,
    access::Action,
    calls::Mode,
    files::Format,
    limits::{RESULT_BYTES, RESULT_ROWS, SCRIPT_EXPORTS},
    naming::{Name, Shelf, Titled},
    observation::{self, Flow, Lineage, Observation, Sources},
    query::{QueryRequest, Rows},
    run::RunState,
    scripts::{Export, RunReport, ScriptState},
};
use tempfile::TempDir;

use super::{
    editing::about,
    rows::{run, script},
    running::{advance, ended},
};
use crate::{
    Engine,
    connections::Dataset,
    files::LocalFile,
    worker::{
        self, Heard,
        script::{Job, Question},
    },
};

/// One run, and all that it has done so far.
pub struct Host<'a> {
    pub engine: &'a Engine,
    pub script: script::Model,
    pub row: run::Model,
    pub report: RunReport,
    /// What its queries named, and what those are made of in turn.
    read: BTreeSet<Dataset>,
    beneath: BTreeSet<Dataset>,
    /// One for each export of the report. Each file lasts as long as its folder.
    files: Vec<(Titled, LocalFile, TempDir)>,
}

impl<'a> Host<'a> {
    pub fn new(engine: &'a Engine, script: script::Model, row: run::Model) -> Self {
        let (read, beneath) = Default::default();
        Self { engine, script, row, report: RunReport::default(), read, beneath, files: Vec::new() }
    }

    /// Its time starts once it has a worker.
    pub async fn interpret(&mut self, source: String, time: Duration) -> Result<()> {
        self.engine.catalog.titled_link(&self.viewer()?, Action::Write, &self.script.titled())?;
        let job = Job { source, run: self.row.id.clone(), started_at: Timestamp(self.row.started_at) };
        let mut worker = self.engine.script_workers.start(&worker::Job::Script(job)).await?;
        let on_line = |line: usize| move |error: Error| Error::Invalid(format!("line {line}: {error}"));
        let conversation = async {
            while let Heard::<Question, ()>::Question(question) = worker.hear().await? {
                match question {
                    Question::Print(text) => {
                        self.report.log += &(text + "\n");
                        worker.answer(Ok(())).await;
                    }
                    Question::Query { line, request } => {
                        worker.answer(Ok(self.query(request).await.map_err(on_line(line))?)).await
                    }
                    Question::Export { line, name, format, rows, file } => {
                        self.export(&name, format, rows, file).map_err(on_line(line))?;
                        worker.answer(Ok(())).await;
                    }
                }
            }
            Ok(())
        };
        let late = |_| {
            Error::Invalid(format!("the script was stopped at the limit of {} s (--statement-timeout)", time.as_secs()))
        };
        tokio::time::timeout(time, conversation).await.map_err(late)?
    }

    pub async fn publish(&mut self) -> Result<()> {
        let (engine, viewer) = (self.engine, self.viewer()?);
        let named = self.read.union(&self.beneath).map(|dataset| dataset.reference().to_string());
        let needs = engine.with_inherited(named.collect()).await?;
        if self.row.is_dry() {
            return engine.catalog.write_rows(self.ending_well(&needs)).await;
        }
        let guards = self.guards(&viewer, &needs).await?;
        let mut staged = Vec::new();
        for (titled, file, _) in &self.files {
            staged.push(engine.stage(&viewer, titled.clone(), file, guards.clone(), None).await?);
        }
        // The log has readers who may not reach the tables, so it does not name them.
        for version in
            staged.iter().filter(|version| version.behind().any(|table| engine.may_fill(&viewer, table).is_ok()))
        {
            let name = &version.link.name;
            self.report.log += &format!(
                "A table over {name} cannot take this version, and keeps its rows; the file's page says why.\n"
            );
        }
        let ending = self.ending_well(&needs);
        engine.publish(&viewer, staged, Some((self.observation(RunState::Succeeded), ending))).await.map(drop)
    }

    /// Those on what it has made. It may have been published, withdrawn or deleted as it ran.
    pub async fn guards(&self, viewer: &Viewer, needs: &[String]) -> Result<Vec<String>> {
        let now = self.engine.script_row(viewer, &self.script.reference).await?;
        Ok(if now.is_published && now.owner == self.row.ran_as { Vec::new() } else { needs.to_vec() })
    }

    /// Fails if the run has ended.
    pub fn going_on(&self) -> OwnRows {
        advance(run::Model { alive_at: Timestamp::now().0, ..self.row.clone() })
    }

    pub fn ending_well(&self, needs: &[String]) -> OwnRows {
        advance(run::Model { needs: fault::to_json(&needs), ..self.ending(ScriptState::Succeeded) })
    }

    /// Keeps the log. The catalog hears only that the run failed, and not even that if its user may no longer write.
    pub async fn fail(mut self, error: Error) -> Result<()> {
        self.report.error = Some(error.to_string());
        let (catalog, ending) = (&self.engine.catalog, || advance(self.ending(ScriptState::Failed)));
        if let Some(viewer) = self.viewer().ok().filter(|_| !self.row.is_dry())
            && catalog.record_work(&viewer, self.observation(RunState::Failed), ending()).await.is_ok()
        {
            return Ok(());
        }
        catalog.write_rows(ending()).await
    }

    /// Looked up at each use, so that rights which are taken away are gone at once.
    pub fn viewer(&self) -> Result<Viewer> {
        let user = &self.row.ran_as;
        let gone = || Error::Forbidden(format!("its owner, {user}, is no longer a user; save it to become its owner"));
        self.engine.catalog.viewer_named(user).ok_or_else(gone)
    }

    async fn query(&mut self, request: QueryRequest) -> Result<Rows> {
        let answered = self
            .engine
            .call(&self.viewer()?, Mode::Query, QueryRequest { limit: Some(RESULT_ROWS), ..request })
            .await?;
        if answered.result.rows.truncated {
            return Err(Error::TooLarge(format!(
                "the result was cut off at the limit of {RESULT_ROWS} rows or {} MiB; aggregate or filter it in SQL",
                RESULT_BYTES >> 20
            )));
        }
        for dataset in answered.read.into_iter().filter(|dataset| self.read.insert(dataset.clone())) {
            self.report.read.push(dataset.link(NodeKind::Table));
        }
        self.beneath.extend(answered.beneath);
        Ok(answered.result.rows)
    }

    /// `name` is an export on the script's connection, or the reference of any export or upload.
    fn export(&mut self, name: &str, format: Format, rows: u64, file: PathBuf) -> Result<()> {
        let (catalog, viewer) = (&self.engine.catalog, self.viewer()?);
        let titled = match name.starts_with("mcp:") {
            true => catalog.titled(&viewer, name)?,
            false => Titled::new(Shelf::Exports, &self.script.connection, name),
        };
        let link = catalog.titled_link(&viewer, Action::Write, &titled)?;
        if titled.shelf.kind() != NodeKind::File {
            return Err(Error::Invalid(format!("{} is a {}, and not a file", link.name, link.kind.label())));
        }
        if self.report.exports.iter().any(|export| export.link.reference == link.reference) {
            return Err(Error::Invalid(format!(
                "{} is exported twice; gather its rows and export them once",
                link.name
            )));
        }
        if self.files.len() == SCRIPT_EXPORTS {
            return Err(Error::TooLarge(format!("a run exports at most {SCRIPT_EXPORTS} files")));
        }
        let folder = tempfile::tempdir_in(&self.engine.settings.scratch).map_err(fault::internal)?;
        let kept = folder.path().join("export");
        std::fs::rename(file, &kept).map_err(fault::internal)?;
        self.files.push((titled, LocalFile::exported(&kept, format), folder));
        self.report.exports.push(Export { link, rows });
        Ok(())
    }

    fn ending(&self, state: ScriptState) -> run::Model {
        run::Model { report: fault::to_json(&self.report), ..ended(self.row.clone(), state) }
    }

    /// A success makes every file from every table.
    pub fn observation(&self, state: RunState) -> Observation {
        let (mut observation, _) = about(self.script.titled());
        let (nodes, mut flow) = (&mut observation.nodes, Flow::default());
        if state == RunState::Succeeded {
            flow.inputs = self.read.iter().map(|dataset| nodes.slot(dataset.node())).collect();
            // A guard has to be a node for anyone to reach it.
            for dataset in &self.beneath {
                nodes.slot(dataset.node());
            }
            for (titled, ..) in &self.files {
                flow.explicit.insert(
                    nodes.slot(Name::Titled(titled.clone())),
                    Sources { nodes: flow.inputs.clone(), ..Sources::default() },
                );
            }
        }
        observation.lineage = Lineage::Run(observation::RunReport {
            id: self.row.id.clone(),
            state,
            continuous: false,
            snapshot: false,
            parent_run: None,
            error: None,
            facets: Default::default(),
            flow,
        });
        observation
    }
}
