//! What every cell of a column says about its type.

use std::net::Ipv4Addr;

use catchment_model::files::ReadOptions;
use datafusion::arrow::datatypes::DataType;

use super::{
    numbers::NumberRange,
    rows::{Cell, Origin, quoted},
    times::MomentRange,
    values::{Reading, Value, is_placeholder},
};

/// A reading is given up once this many more cells speak against it than for it.
const PATIENCE: u64 = 20;

#[derive(Clone)]
pub struct Evidence {
    /// Those not yet given up. A refuted one is kept for a while, to tell why a column of mostly numbers is text.
    pub candidates: Vec<Candidate>,
    pub placeholders: Tally,
    /// The first cell to which two readings give different values.
    pub dispute: Tally,
    pub is_blank: bool,
    /// Every value is an IP address, so `10.100.200.100` is not a number with its thousands marked.
    are_addresses: bool,
}

#[derive(Clone)]
pub struct Candidate {
    pub reading: Reading,
    pub fits: u64,
    pub misfits: Tally,
    pub numbers: NumberRange,
    moments: MomentRange,
}

/// How many cells are of some sort, and the first of them.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    pub line: u64,
    pub quoted: String,
}

impl Evidence {
    pub fn new(options: &ReadOptions) -> Self {
        let is_allowed = |reading: &Reading| match *reading {
            Reading::Truth => true,
            Reading::Number(mark) => options.decimal_mark.is_none_or(|wanted| wanted == mark),
            Reading::Moment(order) => options.date_order.is_none_or(|wanted| wanted == order),
        };
        let candidates = Reading::ALL.into_iter().filter(is_allowed).map(Candidate::new).collect();
        Self {
            candidates,
            placeholders: Tally::default(),
            dispute: Tally::default(),
            is_blank: true,
            are_addresses: true,
        }
    }

    pub fn weigh(&mut self, cell: Cell, line: u64) {
        self.is_blank &= cell.origin == Origin::Null;
        if self.candidates.is_empty() || cell.text.is_empty() {
            return;
        }
        if is_placeholder(cell.text) {
            return self.placeholders.add(cell, line);
        }
        self.are_addresses = self.are_addresses && cell.text.parse::<Ipv4Addr>().is_ok();
        let mut agreed = None;
        self.candidates.retain_mut(|candidate| {
            match candidate.reading.read(cell).filter(|&value| candidate.admit(value)) {
                Some(value) => {
                    candidate.fits += 1;
                    if candidate.misfits.count == 0 && *agreed.get_or_insert(value) != value {
                        self.dispute.add(cell, line);
                    }
                }
                None => candidate.misfits.add(cell, line),
            }
            candidate.misfits.count < candidate.fits + PATIENCE
        });
    }

    /// The readings that fit every value.
    pub fn survivors(&self) -> Vec<&Candidate> {
        let fits_all = |candidate: &&Candidate| candidate.fits > 0 && candidate.misfits.count == 0;
        self.candidates.iter().filter(fits_all).filter(|_| !self.are_addresses).collect()
    }
}

impl Candidate {
    fn new(reading: Reading) -> Self {
        let (numbers, moments) = Default::default();
        Self { reading, fits: 0, misfits: Tally::default(), numbers, moments }
    }

    fn admit(&mut self, value: Value) -> bool {
        match value {
            Value::Truth(_) => true,
            Value::Number(number) => self.numbers.admit(number),
            Value::Moment(moment) => self.moments.admit(moment),
        }
    }

    pub fn data_type(&self) -> Option<DataType> {
        match self.reading {
            Reading::Truth => Some(DataType::Boolean),
            Reading::Number(_) => self.numbers.data_type(),
            Reading::Moment(_) => Some(self.moments.data_type()),
        }
    }
}

impl Tally {
    fn add(&mut self, cell: Cell, line: u64) {
        if self.count == 0 {
            (self.line, self.quoted) = (line, quoted(cell.text));
        }
        self.count += 1;
    }
}
