//! New versions, in two steps. Staging does the slow work and shows nothing; publishing is one commit.

use std::sync::Arc;

use catchment_catalog::{OwnRows, Viewer, fault, save_all};
use catchment_model::{Error, NodeLink, Result, Timestamp, access::Action, naming::Titled, observation::Observation};
use parking_lot::Mutex;
use sea_orm::DatabaseTransaction;

use super::{
    FOLDER, LocalFile,
    converting::{Converted, Pending},
    observations,
    store::{Registered, Version},
};
use crate::{
    Engine,
    tables::{Definition, TableId},
};

/// The next version of a file, and of each table over it. Dropped unpublished, it leaves no trace.
pub struct Staged {
    pub link: NodeLink,
    titled: Titled,
    next: Next,
    pending: Vec<Pending>,
}

/// The rows that publishing writes. The version gets its number then.
struct Next {
    version: Version,
    /// The registrations that there were.
    known: Vec<Registered>,
    filled: Vec<(Viewer, Registered, Definition)>,
    /// With why each stays as it is.
    behind: Vec<(TableId, String)>,
}

impl Engine {
    /// Stages a local file as the next version of an upload or an export, which need not exist yet. `guards` are the
    /// references of the nodes that its readers must reach too. Staging fails if the `wanted` table cannot be made.
    pub(crate) async fn stage(
        &self,
        viewer: &Viewer,
        titled: Titled,
        file: &LocalFile,
        guards: Vec<String>,
        wanted: Option<Registered>,
    ) -> Result<Staged> {
        let link = self.catalog.titled_link(viewer, Action::Write, &titled)?;
        let (guards, known) =
            (self.with_inherited(guards).await?, Registered::over(self.catalog.reader(), &link.reference).await?);
        let (object, folder) = Pending::new(self, FOLDER);
        let version = Version {
            file: link.reference.to_string(),
            number: 0,
            object: format!("{folder}/content"),
            bytes: 0,
            format: file.format.extension().to_owned(),
            is_export: file.is_export,
            guards: fault::to_json(&guards),
            created_at: 0,
            created_by: viewer.name().to_string(),
        };
        let is_wanted = |known: &Registered| wanted.as_ref().is_some_and(|wanted| wanted.table == known.table);
        let followers: Vec<Registered> = known.iter().filter(|known| !is_wanted(known)).cloned().collect();
        let (path, next) = (version.object.clone(), Next { version, known, filled: Vec::new(), behind: Vec::new() });
        let mut staged = Staged { link, titled, next, pending: vec![object] };
        let filling = async {
            if let Some(wanted) = wanted {
                staged.fill(viewer.clone(), self.convert(file, &wanted).await?, wanted, &guards);
            }
            for registered in followers {
                match self.follow(viewer, &staged.titled, file, &registered).await {
                    Ok((filler, converted)) => staged.fill(filler, converted, registered, &guards),
                    Err(error) if error.is_retriable() => return Err(error),
                    Err(problem) => staged.next.behind.push((registered.table, problem.to_string())),
                }
            }
            Ok(())
        };
        let (bytes, ()) = tokio::try_join!(self.put_object(file, &path), filling)?;
        staged.next.version.bytes = bytes as i64;
        Ok(staged)
    }

    /// Commits the versions, the tables that follow them, the `work` that made them and the caller's rows: all, or
    /// none. Gives each version's number.
    pub(crate) async fn publish(
        &self,
        viewer: &Viewer,
        staged: Vec<Staged>,
        work: Option<(Observation, OwnRows)>,
    ) -> Result<Vec<u32>> {
        let (work, own_rows) = work.unzip();
        let is_by_hand = work.is_none();
        let mut works = Vec::from_iter(work.map(|observation| (viewer.clone(), observation)));
        let (mut rows, mut held) = (Vec::new(), Vec::new());
        for Staged { link, titled, next, pending } in staged {
            works.push((
                viewer.clone(),
                observations::version(&titled, &link.reference, next.version.bytes as u64, is_by_hand),
            ));
            works.extend(
                next.filled
                    .iter()
                    .map(|(filler, registered, _)| (filler.clone(), observations::filling(&titled, registered))),
            );
            rows.push(next);
            held.extend(pending);
        }
        held.iter_mut().for_each(Pending::keep);
        let numbers = Arc::new(Mutex::new(Vec::new()));
        let given = numbers.clone();
        let save: OwnRows = Box::new(move |txn| {
            Box::pin(async move {
                for next in rows {
                    let number = next.save(txn).await?;
                    given.lock().push(number);
                }
                match own_rows {
                    Some(own_rows) => own_rows(txn).await,
                    None => Ok(()),
                }
            })
        });
        self.catalog.record_works(works, save).await.map(|()| numbers.lock().clone())
    }

    /// Reads a new version for a table, as whoever may fill it: who registered it, or else who brings the version.
    async fn follow(
        &self,
        bringer: &Viewer,
        titled: &Titled,
        file: &LocalFile,
        registered: &Registered,
    ) -> Result<(Viewer, Converted)> {
        let registrar = self.catalog.viewer_named(&registered.registered_by);
        let registrar =
            registrar.filter(|registrar| self.catalog.titled_link(registrar, Action::Query, titled).is_ok());
        let mut fillers = registrar.into_iter().chain([bringer.clone()]);
        let filler = fillers.find(|viewer| self.may_fill(viewer, &registered.table).is_ok()).ok_or_else(|| {
            Error::Forbidden(
                "whoever registered the table may no longer fill it from the file; register it again".into(),
            )
        })?;
        Ok((filler, self.convert(file, registered).await?))
    }
}

impl Staged {
    /// The tables over the file that cannot take this version.
    pub fn behind(&self) -> impl Iterator<Item = &TableId> {
        self.next.behind.iter().map(|(table, _)| table)
    }

    fn fill(&mut self, filler: Viewer, converted: Converted, registered: Registered, guards: &[String]) {
        let Converted { outline, definition, pending } = converted;
        let definition = Definition { guards: guards.to_vec(), ..definition };
        self.next.filled.push((filler, Registered { outline, problem: None, ..registered }, definition));
        self.pending.push(pending);
    }
}

impl Next {
    async fn save(self, txn: &DatabaseTransaction) -> Result<u32> {
        let Self { version, known, filled, behind } = self;
        Registered::expect(txn, &version.file, &known).await?;
        let number = Version::newest(txn, &version.file).await?.map_or(0, |newest| newest.number) + 1;
        save_all(txn, vec![Version { number, created_at: Timestamp::now().0, ..version }]).await?;
        for (_, registered, definition) in filled {
            Registered { version: number, ..registered }.save(txn, definition).await?;
        }
        for (table, problem) in behind {
            Registered::fall_behind(txn, &table, format!("it cannot take version {number}: {problem}")).await?;
        }
        Ok(number as u32)
    }
}
