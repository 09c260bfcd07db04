//! What `ALTER TABLE` does to columns.

use catchment_model::sql::Dialect;
use sqlparser::ast::{Expr, Ident};

use super::{
    Alteration, Place,
    look::{Look, item_starts_before},
    statements::Reader,
};

const VERBS: &str = "ADD|DROP|RENAME|CHANGE|MODIFY|ALTER|REPLACE";
const NOT_COLUMNS: [&str; 4] = [
    "PARTITION|CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|FULLTEXT|SPATIAL|DEFAULT|EXCLUDE|CLUSTERING|PROJECTION",
    "ROW|SEARCH|PERIOD ACCESS|OPTIMIZATION|FOR",
    "TAG _ =",
    "_ =",
];

impl Reader<'_, '_> {
    /// Reads the list of actions after the table's name.
    pub fn alterations(&mut self) -> Vec<Alteration> {
        let first = self.parser.index();
        if !self.parser.eat(VERBS) {
            return Vec::new();
        }
        // In T-SQL this `IF` starts no statement.
        self.parser.eat("COLUMN|CONSTRAINT IF EXISTS");
        self.skip_rest();
        let (end, mut verb, mut alterations) = (self.parser.index(), first, Vec::new());
        let starts = item_starts_before(self.parser, first - 1, end);
        for (place, &start) in starts.iter().enumerate() {
            self.parser.seek(start);
            // `ADD a INT, b INT` says its verb once.
            if self.parser.eat(VERBS) {
                verb = start;
            } else if self.parser.sees("SET|OWNER|ENABLE|DISABLE|ORDER|CONVERT _") {
                continue;
            }
            alterations.extend(self.action(verb, starts.get(place + 1).map_or(end, |next| next - 1)));
        }
        self.parser.seek(end);
        alterations
    }

    fn action(&mut self, verb: usize, end: usize) -> Vec<Alteration> {
        let says_column = self.parser.eat("COLUMN|COLUMNS");
        let _ = self.parser.eat("IF EXISTS") || self.parser.eat("IF NOT EXISTS");
        let has_indexes =
            matches!(self.dialect, Dialect::Generic | Dialect::MySql | Dialect::TSql | Dialect::ClickHouse);
        let is_index = has_indexes && self.parser.sees("INDEX|KEY");
        if !says_column && (is_index || NOT_COLUMNS.iter().any(|phrase| self.parser.sees(phrase))) {
            return Vec::new();
        }
        let [adds, drops, renames, replaces] =
            ["ADD", "DROP", "RENAME|CHANGE", "REPLACE"].map(|verbs| self.parser.phrase_end(verb, verbs).is_some());
        if replaces {
            return says_column.then_some(Alteration::Unknown).into_iter().collect();
        }
        let types = if drops { Vec::new() } else { self.new_types(self.parser.phrase_end(verb, "CHANGE").is_some()) };
        let names = match () {
            () if self.parser.sees("(") => self.column_definitions(),
            // A field of a struct.
            () if self.parser.sees("_ .") => Vec::new(),
            () => self.parser.parse_identifier().into_iter().collect(),
        };
        let computed = match &names[..] {
            [name] => {
                self.formula_before(adds, end).map(|formula| Alteration::Compute(name.clone(), Box::new(formula)))
            }
            _ => None,
        };
        let new_name = renames.then(|| self.new_name()).flatten();
        let place = self.place_before(end);
        let alteration = |name: Ident| match &new_name {
            _ if adds => Some(Alteration::Add(name, place.clone())),
            _ if drops => Some(Alteration::Drop(name)),
            Some(new) => Some(Alteration::Change(name, new.clone(), place.clone())),
            None if renames => Some(Alteration::Unknown),
            None => place.is_some().then(|| Alteration::Change(name.clone(), name, place.clone())),
        };
        let types = types.into_iter().filter(|_| self.parser.phrase_end(verb, "RENAME").is_none());
        let types = types.map(|(name, data_type)| Alteration::Type(name, data_type));
        names.into_iter().filter_map(alteration).chain(computed).chain(types).collect()
    }

    /// The types that an action gives. It leaves the parser where it was.
    fn new_types(&mut self, names_twice: bool) -> Vec<(Ident, String)> {
        let start = self.parser.index();
        if self.parser.sees("(") {
            return self.column_types(start);
        }
        self.parser.seek(start + usize::from(names_twice));
        let name = self.parser.parse_identifier().ok();
        let _ = self.parser.eat("TYPE") || self.parser.eat("SET DATA TYPE");
        let typed = name.zip(self.data_type());
        self.parser.seek(start);
        Vec::from_iter(typed)
    }

    /// The expression of `ADD b AS (a * 2)`, or of `ALTER b TYPE int USING a::int`.
    fn formula_before(&mut self, adds: bool, end: usize) -> Option<Expr> {
        (adds || self.parser.sees("TYPE") || self.parser.sees("SET DATA TYPE")).then_some(())?;
        let mut items =
            std::iter::successors(Some(self.parser.index()), |&at| (at < end).then(|| self.parser.item_end(at)));
        let start =
            items.find_map(|at| self.parser.phrase_end(at, if adds { "AS" } else { "USING" }).filter(|_| at < end))?;
        self.parser.seek(start);
        (!self.parser.sees("IDENTITY|ROW")).then(|| self.parser.parse_expr().ok())?
    }

    fn new_name(&mut self) -> Option<Ident> {
        self.parser.eat("TO");
        self.parser.parse_identifier().ok()
    }

    /// `FIRST` or `AFTER a`, which ends an action.
    fn place_before(&mut self, end: usize) -> Option<Place> {
        let rest = end.saturating_sub(self.parser.index());
        if rest >= 2 && self.parser.phrase_end(end - 2, "AFTER").is_some() {
            self.parser.seek(end - 1);
            return self.parser.parse_identifier().ok().map(Place::After);
        }
        (rest >= 1 && self.parser.phrase_end(end - 1, "FIRST").is_some()).then_some(Place::First)
    }
}
