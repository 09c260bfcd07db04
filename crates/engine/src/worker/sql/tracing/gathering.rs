//! Reads the marks out of results: which record was made from which row, and which sequels are still to be run.

use std::{collections::BTreeSet, rc::Rc};

use catchment_model::limits::TRACE_ROWS;
use datafusion::{
    arrow::{
        array::{Array, ArrayRef, AsArray},
        compute::cast,
        datatypes::{DataType, Int64Type},
        row::{OwnedRow, RowConverter, SortField},
    },
    common::Result,
};
use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    marking::{Mark, Meaning},
    sequels::Sequel,
};

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RowId {
    Number(i64),
    Key(String),
}

/// A record, a leaf, and a row of the leaf.
pub type Link = (u32, usize, RowId);

#[derive(Default)]
pub struct Links {
    pub found: HashSet<Link>,
    /// If only some rows are of interest.
    pub sought: Option<(usize, Rc<HashSet<RowId>>)>,
    pub is_cut: bool,
}

/// The values that one sequel is to be run for.
pub struct Errand {
    pub sequel: Rc<Sequel>,
    converter: Option<RowConverter>,
    /// With the records that need each.
    values: HashMap<OwnedRow, BTreeSet<u32>>,
}

/// Reads one mark.
pub enum Reader {
    Rows(usize),
    Errand(Errand),
}

impl Reader {
    pub fn of(mark: &Mark) -> Self {
        match &mark.meaning {
            Meaning::Rows(leaf) => Self::Rows(*leaf),
            Meaning::Sequel(sequel) => {
                Self::Errand(Errand { sequel: sequel.clone(), converter: None, values: HashMap::new() })
            }
        }
    }

    /// `records` are those that each row of the result counts for.
    pub fn read(&mut self, column: &ArrayRef, records: &[&[u32]], links: &mut Links) -> Result<()> {
        let (values, records) = flattened(column.clone(), records.to_vec());
        let wanted =
            records.into_iter().enumerate().filter(|(row, records)| !records.is_empty() && values.is_valid(*row));
        match self {
            Self::Rows(leaf) => {
                if let Some(numbers) = values.as_primitive_opt::<Int64Type>() {
                    links.add(*leaf, wanted.map(|(row, records)| (RowId::Number(numbers.value(row)), records)));
                } else {
                    let keys = cast(&values, &DataType::Utf8)?;
                    let key = |row| RowId::Key(keys.as_string::<i32>().value(row).to_owned());
                    links.add(*leaf, wanted.map(|(row, records)| (key(row), records)));
                }
            }
            Self::Errand(errand) => {
                let columns = values.as_struct().columns();
                let types = || columns.iter().map(|column| SortField::new(column.data_type().clone())).collect();
                let converter = errand.converter.take().map_or_else(|| RowConverter::new(types()), Ok)?;
                let rows = errand.converter.insert(converter).convert_columns(columns)?;
                for (row, records) in wanted {
                    errand.values.entry(rows.row(row).owned()).or_default().extend(records);
                }
            }
        }
        Ok(())
    }
}

impl Errand {
    /// Fills the sequel's bindings, and gives the records that each counts for. None if there is nothing to run it for.
    pub async fn bind(self) -> Result<Option<Vec<Rc<[u32]>>>> {
        let Some(converter) = self.converter.filter(|_| !self.values.is_empty()) else { return Ok(None) };
        let (rows, records): (Vec<OwnedRow>, Vec<BTreeSet<u32>>) = self.values.into_iter().unzip();
        self.sequel.bindings.fill(converter.convert_rows(rows.iter().map(OwnedRow::row))?).await?;
        Ok(Some(records.into_iter().map(Rc::from_iter).collect()))
    }
}

impl Links {
    /// Seeking the same, with nothing found yet.
    pub fn blank(&self) -> Self {
        Self { sought: self.sought.clone(), ..Self::default() }
    }

    pub fn has_use_for(&self, mark: &Mark) -> bool {
        self.sought.as_ref().is_none_or(|(leaf, _)| mark.may_lead_to(*leaf))
    }

    /// Gives each of these records all the rows that were found for another.
    pub fn share(&mut self, others: Self, records: &[u32]) {
        self.found.reserve(others.found.len());
        for (_, leaf, id) in others.found {
            self.add(leaf, [(id, records)].into_iter());
        }
        self.is_cut |= others.is_cut;
    }

    fn add<'a>(&mut self, leaf: usize, rows: impl Iterator<Item = (RowId, &'a [u32])>) {
        self.found.reserve(rows.size_hint().1.unwrap_or(0).min(TRACE_ROWS - self.found.len()));
        for (id, records) in rows {
            if self.sought.as_ref().is_some_and(|(_, sought)| !sought.contains(&id)) {
                continue;
            }
            for link in records.iter().map(|&record| (record, leaf, id.clone())) {
                if self.found.len() < TRACE_ROWS {
                    self.found.insert(link);
                } else if !self.found.contains(&link) {
                    self.is_cut = true;
                    return;
                }
            }
        }
    }
}

/// The innermost values of lists, each with the records of the row that it is in.
fn flattened(mut values: ArrayRef, mut records: Vec<&[u32]>) -> (ArrayRef, Vec<&[u32]>) {
    while let Some(lists) = values.as_list_opt::<i32>() {
        let offsets = lists.value_offsets();
        let spread = records.iter().enumerate().flat_map(|(row, &own)| {
            std::iter::repeat_n(if lists.is_valid(row) { own } else { &[] }, (offsets[row + 1] - offsets[row]) as usize)
        });
        records = spread.collect();
        values = lists.values().slice(offsets[0] as usize, records.len());
    }
    (values, records)
}
