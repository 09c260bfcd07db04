//! Statements that drop, alter, rename, load and unload tables.

use catchment_model::sql::{Dialect, StatementKind};
use sqlparser::{ast::ObjectName, tokenizer::Token};

use super::{
    Command,
    look::Look,
    statements::{Parsed, Reader},
};

/// Actions of `ALTER TABLE` that end in the name of another table.
const TAKES_ROWS: [&str; 3] = ["EXCHANGE PARTITION (..) WITH TABLE", "APPEND FROM", "REPLACE|ATTACH PARTITION _ FROM"];
const GIVES_ROWS: [&str; 3] = ["SWITCH TO", "SWITCH PARTITION _ TO", "MOVE PARTITION _ TO TABLE"];

impl Reader<'_, '_> {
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
        self.parser.eat("ON CLUSTER _");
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
            () if TAKES_ROWS.iter().any(|phrase| self.parser.eat(phrase)) => {
                Command::Move { source: Some(self.name()?), target: Some(name) }
            }
            () if GIVES_ROWS.iter().any(|phrase| self.parser.eat(phrase)) => {
                Command::Move { source: Some(name), target: Some(self.name()?) }
            }
            () => match self.alterations() {
                alterations if alterations.is_empty() => Command::Other,
                alterations => Command::Alter(name, alterations),
            },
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
        if loads && !matches!(&self.parser.peek_token_ref().token, Token::Word(word) if !word.value.starts_with('@')) {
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
