//! Statements that create, drop, rename, load and unload tables.

use catchment_model::sql::{Dialect, StatementKind};
use sqlparser::{
    ast::{Ident, ObjectName},
    parser::Parser,
};

use super::{
    Body, Command, Definition,
    look::{Look, item_starts},
    statements::{Parsed, Reader},
};

const MODIFIERS: &str = "OR|REPLACE|ALTER|REFRESH|GLOBAL|LOCAL|PRIVATE|UNLOGGED|TRANSIENT|EXTERNAL|SECURE|FORCE|NO|\
    NOFORCE|EDITIONABLE|NONEDITIONABLE|SET|MULTISET|ICEBERG|HYBRID|FOREIGN|VIRTUAL|SNAPSHOT|STREAMING|LIVE|TRANSACTIONAL|\
    MANAGED|UNBOUNDED|LAZY|SQL|SECURITY|INVOKER";
const CONSTRAINTS: [&str; 5] = [
    "CONSTRAINT|LIKE|FULLTEXT|SPATIAL _",
    "PRIMARY|FOREIGN KEY",
    "UNIQUE|CHECK|KEY|INDEX|EXCLUDE (|KEY|INDEX|USING",
    "DISTRIBUTE|PARTITION BY",
    "PERIOD|WATERMARK FOR",
];

impl Reader<'_, '_> {
    pub fn create(&mut self) -> Parsed<Command> {
        let (is_cache, mut temporary, mut materialized) = (self.parser.sees("CACHE"), false, false);
        let mut recursive = false;
        self.parser.advance_token();
        loop {
            match () {
                () if self.parser.eat("TEMP|TEMPORARY|VOLATILE") => temporary = true,
                () if self.parser.eat("RECURSIVE") => recursive = true,
                () if self.parser.eat("MATERIALIZED|DYNAMIC") => materialized = true,
                () if self.parser.eat("DEFINER =") => self.parser.skip_to("SQL|VIEW|PROCEDURE|FUNCTION|TRIGGER|EVENT"),
                () if self.parser.eat("ALGORITHM = _") || self.parser.eat(MODIFIERS) || self.parser.eat("DEFINER") => {}
                () => break,
            }
        }
        let kind = match () {
            () if self.parser.eat("PROCEDURE|PROC|TASK") => return self.routine(),
            () if self.parser.sees("TABLE FUNCTION") || !self.parser.sees("TABLE|VIEW") => StatementKind::Other,
            () if materialized => StatementKind::CreateMaterializedView,
            () if self.parser.sees("VIEW") => StatementKind::CreateView,
            () => StatementKind::CreateTable,
        };
        if kind == StatementKind::Other {
            self.skip_rest();
            return Ok(Command::Other);
        }
        self.parser.advance_token();
        let definition = Definition { temporary: temporary || is_cache, recursive, ..self.definition(kind)? };
        Ok(if is_cache && matches!(definition.body, Body::Empty) {
            Command::Other
        } else {
            Command::Create(definition)
        })
    }

    pub fn definition(&mut self, kind: StatementKind) -> Parsed<Definition> {
        self.parser.eat("IF NOT EXISTS");
        let mut definition = Definition {
            kind,
            name: self.name()?,
            temporary: false,
            recursive: false,
            columns: Vec::new(),
            body: Body::Empty,
        };
        self.parser.eat("ON CLUSTER _");
        // A T-SQL table variable.
        let _ = self.parser.eat("AS TABLE") || self.parser.eat("TABLE");
        // A ClickHouse materialised view feeds another table.
        if self.parser.eat("TO") {
            (definition.kind, definition.name) = (StatementKind::Insert, self.name()?);
        }
        // Teradata's table options come before the columns.
        if self.parser.sees(",") {
            self.parser.skip_to("(|AS");
        }
        if self.parser.sees("(") && !self.sees_query() && !self.parser.sees("( LIKE") {
            definition.columns = self.column_definitions();
        }
        definition.body = self.body(&mut definition.columns)?;
        if matches!(definition.body, Body::Query(_)) && !self.parser.sees("WITH|ON|NO|PRIMARY|UNIQUE|OPTIONS|PARTITION")
        {
            self.expect_end()?;
        } else {
            self.skip_rest();
        }
        Ok(definition)
    }

    /// Steps over options, whatever they are, to what the table is made from.
    fn body(&mut self, columns: &mut Vec<Ident>) -> Parsed<Body> {
        while !self.parser.at_end() {
            if self.parser.eat("STORED AS") || self.parser.eat("DEFINED AS") {
                continue;
            }
            let has_as = self.parser.eat("AS");
            match () {
                () if has_as && (self.sees_query() || self.parser.sees("WITH|VALUES|FROM|(|$")) => {
                    return self.parser.parse_query().map(Body::Query);
                }
                () if has_as && matches!(self.dialect, Dialect::Teradata | Dialect::ClickHouse) => {
                    return self.name().map(Body::Clone);
                }
                () if has_as => return self.parser.expected_ref("a query", self.parser.peek_token_ref()),
                () if self.dialect == Dialect::TSql && !columns.is_empty() => break,
                () if self.sees_query() => return self.parser.parse_query().map(Body::Query),
                () if self.parser.eat("LIKE") || self.parser.eat("( LIKE") => return self.name().map(Body::Like),
                () if self.parser.eat("COPY GRANTS") => {}
                () if self.parser.eat("CLONE|COPY") => return self.name().map(Body::Clone),
                // Hive declares partition columns apart from the rest.
                () if self.parser.sees("PARTITIONED BY ( _ STRING|INT|BIGINT|DATE|TIMESTAMP|VARCHAR")
                    && !columns.is_empty() =>
                {
                    self.parser.eat("_ _");
                    columns.extend(self.column_definitions());
                }
                () => self.parser.skip(),
            }
        }
        Ok(Body::Empty)
    }

    fn sees_query(&self) -> bool {
        let start = (self.parser.index()..).find(|&at| self.parser.phrase_end(at, "(").is_none()).unwrap_or_default();
        ["SELECT", "WITH RECURSIVE", "WITH _ AS (", "WITH _ (..) AS ("].iter().any(|phrase| {
            self.parser.phrase_end(start, phrase).is_some() && self.parser.phrase_end(start, "WITH TAG").is_none()
        })
    }

    fn column_definitions(&mut self) -> Vec<Ident> {
        self.listed_names(|parser| {
            let is_index =
                parser.sees("KEY|INDEX _ (") && !parser.sees("_ VARCHAR|CHAR|NVARCHAR|DECIMAL|NUMERIC|NUMBER|INT");
            !is_index && !CONSTRAINTS.iter().any(|phrase| parser.sees(phrase))
        })
    }

    /// Reads a bracketed list, and gives the name that starts each item that `admit` accepts.
    pub fn listed_names(&mut self, admit: impl Fn(&mut Parser) -> bool) -> Vec<Ident> {
        let open = self.parser.index();
        let names = item_starts(self.parser, open).into_iter().filter_map(|start| {
            self.parser.seek(start);
            admit(self.parser).then(|| self.parser.parse_identifier().ok())?
        });
        let names = names.collect();
        self.parser.seek(self.parser.item_end(open));
        names
    }

    /// Reads the words for a kind of table, if they are there.
    fn eat_table(&mut self) -> bool {
        self.parser.eat("MATERIALIZED|TEMPORARY|TEMP|EXTERNAL|FOREIGN|DYNAMIC|ICEBERG|SNAPSHOT");
        let found = self.parser.eat("TABLE|VIEW");
        self.parser.eat("IF EXISTS");
        found
    }

    fn names(&mut self) -> Parsed<Vec<ObjectName>> {
        let mut names = vec![self.name()?];
        while self.parser.eat(",") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    pub fn drop(&mut self) -> Parsed<Command> {
        if self.eat_table() { self.names().map(Command::Drop) } else { Ok(Command::Other) }
    }

    pub fn truncate(&mut self) -> Parsed<Command> {
        self.eat_table();
        self.names().map(Command::Truncate)
    }

    pub fn alter(&mut self) -> Parsed<Command> {
        if self.parser.eat("PROCEDURE|PROC") {
            return self.routine();
        }
        let start = self.parser.index();
        let is_view = self.parser.sees("VIEW");
        if !self.eat_table() {
            return Ok(Command::Other);
        }
        let name = self.name()?;
        Ok(match () {
            () if is_view && (self.parser.sees("AS") || self.parser.sees("(..) AS")) => {
                self.parser.seek(start + 1);
                Command::Create(self.definition(StatementKind::CreateView)?)
            }
            () if self.parser.eat("RENAME TO|AS") || (self.parser.sees("RENAME _ $") && self.parser.eat("RENAME")) => {
                let renamed = self.name()?;
                Command::Rename(vec![self.renaming(name, renamed)])
            }
            () if self.parser.eat("SWAP WITH") => {
                let other = self.name()?;
                Command::Rename(vec![(name.clone(), other.clone()), (other, name)])
            }
            () if self.parser.eat("EXCHANGE PARTITION (..) WITH TABLE") || self.parser.eat("APPEND FROM") => {
                Command::Move { source: Some(self.name()?), target: Some(name) }
            }
            () if self.parser.eat("ADD|DROP|RENAME|CHANGE|REPLACE")
                && !self.parser.sees("PARTITION|CONSTRAINT|PRIMARY|FOREIGN") =>
            {
                Command::Alter(name)
            }
            () => Command::Other,
        })
    }

    pub fn rename(&mut self) -> Parsed<Command> {
        if !self.eat_table() && self.parser.sees("SCHEMA|USER|ROLE|DATABASE|CONNECTION|SCRIPT|FUNCTION|COLUMN _ TO|.") {
            return Ok(Command::Other);
        }
        let mut pairs = Vec::new();
        while pairs.is_empty() || self.parser.eat(",") {
            let old = self.name()?;
            self.parser.eat("TO|AS");
            let new = self.name()?;
            pairs.push(self.renaming(old, new));
        }
        Ok(Command::Rename(pairs))
    }

    /// In most systems a table that is given a bare name stays in its schema.
    fn renaming(&self, old: ObjectName, mut new: ObjectName) -> (ObjectName, ObjectName) {
        let moves = matches!(self.dialect, Dialect::MySql | Dialect::Snowflake | Dialect::Hive | Dialect::ClickHouse);
        if let (false, [_], [schema @ .., _]) = (moves, &new.0[..], &old.0[..]) {
            new.0.splice(..0, schema.iter().cloned());
        }
        (old, new)
    }

    /// `COPY`, `LOAD DATA`, `UNLOAD`, and Exasol's `IMPORT` and `EXPORT`.
    pub fn transfer(&mut self) -> Parsed<Command> {
        let mut loads = self.parser.sees("IMPORT") || self.parser.sees("COPY INTO");
        if self.parser.eat("LOAD DATA") {
            self.parser.skip_to("INTO|OVERWRITE");
            self.parser.eat("OVERWRITE");
            loads = true;
        } else if self.parser.eat("EXPORT DATA") {
            self.parser.skip_to("SELECT|WITH|AS");
            self.parser.eat("AS");
        } else {
            self.parser.advance_token();
        }
        self.parser.eat("INTO");
        self.parser.eat("TABLE");
        if loads
            && !matches!(&self.parser.peek_token_ref().token, sqlparser::tokenizer::Token::Word(word) if !word.value.starts_with('@'))
        {
            // Snowflake's `COPY INTO @stage FROM ...` unloads.
            self.parser.skip_to("FROM");
            self.parser.eat("FROM");
            loads = false;
        }
        if self.sees_query() {
            self.parser.eat("(");
            return self.parser.parse_query().map(Command::Read);
        }
        // The query in Redshift's `UNLOAD ('SELECT ...')` has been read as a statement of its own.
        if self.parser.sees("(") {
            return Ok(Command::Other);
        }
        let table = Some(self.name()?);
        self.parser.eat("(..)");
        Ok(match loads || self.parser.sees("FROM") {
            true => Command::Move { source: None, target: table },
            false => Command::Move { source: table, target: None },
        })
    }
}
