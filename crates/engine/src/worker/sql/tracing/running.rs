//! Runs a marked plan, and the sequels that its rows call for.

use std::rc::Rc;

use catchment_catalog::fault;
use datafusion::{
    arrow::{
        array::{Array, AsArray, RecordBatch},
        datatypes::UInt32Type,
    },
    prelude::Expr,
};
use futures_util::{
    TryStreamExt,
    future::{join, join_all},
};

use super::{
    super::{Attempt, Run},
    gathering::{Errand, Links, Reader},
    marking::{Mark, Marked, Meaning, column_of, columns_of, project},
    postponing::{OPERAND, Sieve},
    sequels::Sequel,
};

/// The records that each row of a batch counts for, and whether any that is wanted is still to come.
type Counted = (Vec<Option<Rc<[u32]>>>, bool);

impl Run<'_> {
    /// `records_of` is shown each batch, which begins with the `leading` columns.
    pub(super) async fn gather_links(
        &self,
        rows: &Marked,
        sieve: Option<Sieve>,
        leading: Vec<Expr>,
        records_of: impl FnMut(&RecordBatch) -> Counted,
        links: &mut Links,
    ) -> Attempt<()> {
        let marks = Vec::from_iter(rows.marks.iter().filter(|mark| links.has_use_for(mark)).cloned());
        // These need nothing from the rows, so they run beside them.
        let early = marks.iter().filter_map(|mark| match &mark.meaning {
            Meaning::Sequel(sequel) if sequel.bindings.is_constant => Some((sequel, links.blank())),
            _ => None,
        });
        let early = join_all(early.map(async |(sequel, own)| (sequel, self.follow_constant(sequel, own).await)));
        let (errands, mut early) = join(self.read_marks(rows, &marks, sieve, leading, records_of, links), early).await;
        for errand in errands? {
            let sequel = errand.sequel.clone();
            if links.is_cut {
                break;
            } else if let Some(records) = errand.bind().await? {
                match early.iter().position(|(own, _)| Rc::ptr_eq(own, &sequel)) {
                    Some(place) => links.share(early.swap_remove(place).1?, &records[0]),
                    None => self.follow_sequel(&sequel, &records, links).await?,
                }
            }
        }
        Ok(())
    }

    async fn follow_constant(&self, sequel: &Sequel, mut links: Links) -> Attempt<Links> {
        self.follow_sequel(sequel, &[Rc::from([0])], &mut links).await.map(|()| links)
    }

    /// `records` are those that each of its bindings counts for.
    async fn follow_sequel(&self, sequel: &Sequel, records: &[Rc<[u32]>], links: &mut Links) -> Attempt<()> {
        let of_bindings = |batch: &RecordBatch| {
            let numbers = batch.column(0).as_primitive::<UInt32Type>().iter();
            (numbers.map(|number| Some(records[number? as usize].clone())).collect(), false)
        };
        let number = column_of(&sequel.rows.plan, &sequel.bindings.columns[0])?;
        Box::pin(self.gather_links(&sequel.rows, None, vec![number], of_bindings, links)).await
    }

    async fn read_marks(
        &self,
        rows: &Marked,
        marks: &[Mark],
        mut sieve: Option<Sieve>,
        leading: Vec<Expr>,
        mut records_of: impl FnMut(&RecordBatch) -> Counted,
        links: &mut Links,
    ) -> Attempt<Vec<Errand>> {
        let first = leading.len();
        let operand = sieve.iter().map(|_| column_of(&rows.plan, OPERAND)).collect::<Result<_, _>>()?;
        let plan = project(rows.plan.clone(), [leading, columns_of(&rows.plan, marks)?, operand].concat())?;
        // Planning is a good part of a trace's time, so plans that run side by side are made side by side.
        let scope = self.scope();
        let mut batches = tokio::spawn(async move { scope.stream(&plan).await }).await.map_err(fault::internal)??;
        let mut readers = Vec::from_iter(marks.iter().map(Reader::of));
        while let Some(mut batch) = batches.try_next().await? {
            if let Some(sieve) = &mut sieve {
                batch = sieve.sift(&batch).await?;
            }
            let (records, awaits_more) = records_of(&batch);
            let records: Vec<&[u32]> = records.iter().map(|records| records.as_deref().unwrap_or_default()).collect();
            for (reader, column) in readers.iter_mut().zip(&batch.columns()[first..]) {
                if !links.is_cut && !column.is_empty() {
                    reader.read(column, &records, links)?;
                }
            }
            if links.is_cut && !awaits_more {
                break;
            }
        }
        let errand = |reader| if let Reader::Errand(errand) = reader { Some(errand) } else { None };
        Ok(readers.into_iter().filter_map(errand).collect())
    }
}
