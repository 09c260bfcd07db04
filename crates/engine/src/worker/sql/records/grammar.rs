//! The statements about records, which no SQL parser knows.

use catchment_model::{Error, Result, limits::TRACE_ROWS};
use sqlparser::{
    ast::{Ident, ObjectName},
    tokenizer::Token,
};

use crate::{
    querying::Statement,
    tables::{Cleaning, CleaningStep, Entity},
};

const KINDS: [&str; 8] = ["THING", "ARTEFACT", "QUALITY", "FUNCTION", "DISPOSITION", "ROLE", "PROCESS", "EVENT"];

pub enum Command {
    /// Without a table, the id is looked for everywhere.
    ShowLineage {
        table: Option<ObjectName>,
        ids: Vec<String>,
        is_list: bool,
        way: Option<Way>,
    },
    ShowRaw(String),
    ShowRows(ObjectName),
    ShowModel,
    CreateEntity {
        name: ObjectName,
        or_replace: bool,
        entity: Entity,
        body: String,
    },
    DropEntity {
        name: ObjectName,
        if_exists: bool,
    },
    Normalise(ObjectName, Cleaning),
    DropNormalise(ObjectName),
    Refresh(ObjectName),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Down,
    Up,
}

/// None for any other statement.
pub fn read(statement: &Statement) -> Result<Option<Command>> {
    let mut cursor = Cursor { statement, place: 0 };
    let command = cursor.command()?;
    if command.is_some() && cursor.peek().is_some() {
        return Err(cursor.expected("the end of the statement"));
    }
    Ok(command)
}

struct Cursor<'a> {
    statement: &'a Statement,
    place: usize,
}

impl Cursor<'_> {
    fn command(&mut self) -> Result<Option<Command>> {
        Ok(Some(if self.takes("SHOW LINEAGE") {
            self.show_lineage()?
        } else if self.takes("SHOW RAW") {
            Command::ShowRaw(self.text("a source key in quotes")?)
        } else if self.takes("SHOW ROWS OF") {
            Command::ShowRows(self.name()?)
        } else if self.takes("SHOW MODEL") {
            Command::ShowModel
        } else if self.takes("CREATE ENTITY") {
            self.create_entity(false)?
        } else if self.takes("CREATE OR REPLACE ENTITY") {
            self.create_entity(true)?
        } else if self.takes("DROP ENTITY") {
            Command::DropEntity { if_exists: self.takes("IF EXISTS"), name: self.name()? }
        } else if self.takes("REFRESH TABLE") {
            Command::Refresh(self.name()?)
        } else if self.takes("ALTER TABLE")
            && let Ok(name) = self.name()
        {
            if self.takes("DROP NORMALISE") || self.takes("DROP NORMALIZE") {
                Command::DropNormalise(name)
            } else if self.takes("NORMALISE") || self.takes("NORMALIZE") {
                Command::Normalise(name, self.cleaning()?)
            } else {
                return Ok(None);
            }
        } else {
            return Ok(None);
        }))
    }

    fn show_lineage(&mut self) -> Result<Command> {
        self.require("OF")?;
        let table = if matches!(self.peek(), Some(Token::SingleQuotedString(_))) { None } else { Some(self.name()?) };
        let is_list = self.takes("IN");
        let key = |cursor: &mut Self| cursor.text("a key or a row's id, in quotes");
        let ids = if is_list { self.bracketed(key)? } else { vec![key(self)?] };
        let way =
            [("DOWN", Way::Down), ("UP", Way::Up)].into_iter().find(|(word, _)| self.takes(word)).map(|found| found.1);
        if is_list && way == Some(Way::Up) {
            return Err(Error::Invalid(
                "IN (…) cannot go UP; walk up from one row: SHOW LINEAGE OF <table> '<row id>' UP".into(),
            ));
        }
        if ids.len() > TRACE_ROWS {
            return Err(Error::TooLarge(format!("IN (…) takes at most {TRACE_ROWS} keys")));
        }
        Ok(Command::ShowLineage { table, ids, is_list, way })
    }

    fn create_entity(&mut self, or_replace: bool) -> Result<Command> {
        let name = self.name()?;
        let spelling = name.0.last().and_then(|part| part.as_ident()).map(|last| last.value.clone());
        let kind = KINDS.into_iter().find(|kind| self.takes(kind)).map(str::to_owned);
        let (mut entity, mut key) = (Entity { name: spelling.unwrap_or_default(), kind, ..Entity::default() }, None);
        while !self.takes("AS") {
            if self.takes("KEY") {
                key = Some(self.column()?);
            } else if self.takes("TITLE") {
                entity.title = Some(self.column()?);
            } else if self.takes("TIME") {
                entity.time = self.list(Self::column)?;
            } else if self.takes("DESCRIPTION") {
                entity.description = Some(self.text("a description in quotes")?);
            } else {
                return Err(self.expected("a kind such as THING, or KEY, TITLE, TIME, DESCRIPTION or AS"));
            }
        }
        entity.key =
            key.ok_or_else(|| Error::Invalid("an entity needs KEY and the column that names a record".into()))?;
        let (_, first) = self.statement.tokens.get(self.place).ok_or_else(|| self.expected("a query"))?;
        self.place = self.statement.tokens.len();
        Ok(Command::CreateEntity { name, or_replace, entity, body: self.statement.text[first.start..].to_owned() })
    }

    fn cleaning(&mut self) -> Result<Cleaning> {
        let column = self.column()?;
        self.require("BY")?;
        let steps = self.list(|cursor| {
            let plain = [
                ("CASE", CleaningStep::Case),
                ("PUNCTUATION", CleaningStep::Punctuation),
                ("PLURAL", CleaningStep::Plural),
            ];
            match plain.into_iter().find(|(word, _)| cursor.takes(word)) {
                Some((_, step)) => Ok(step),
                None if cursor.takes("ALSO") => cursor.column().map(CleaningStep::Also),
                None => Err(cursor.expected("a step: CASE, PUNCTUATION, PLURAL or ALSO and a column")),
            }
        })?;
        let keep = if self.takes("KEEP") { self.list(Self::column)? } else { Vec::new() };
        if keep.contains(&column) {
            return Err(Error::Invalid(format!(
                "{column} is what is normalised, so it cannot be kept too; it becomes name"
            )));
        }
        Ok(Cleaning { column, steps, keep })
    }

    fn peek(&self) -> Option<&Token> {
        self.statement.tokens.get(self.place).map(|(token, _)| token)
    }

    /// Moves past these words, if they are next.
    fn takes(&mut self, words: &str) -> bool {
        let next = |ahead: usize| self.statement.tokens.get(self.place + ahead);
        let is_next = |(ahead, word): (usize, &str)| {
            next(ahead).is_some_and(|(_, place)| self.statement.text[place.clone()].eq_ignore_ascii_case(word))
        };
        let are_next = words.split(' ').enumerate().all(is_next);
        self.place += if are_next { words.split(' ').count() } else { 0 };
        are_next
    }

    fn require(&mut self, words: &str) -> Result<()> {
        if self.takes(words) { Ok(()) } else { Err(self.expected(words)) }
    }

    fn identifier(&mut self) -> Result<Ident> {
        let Some(Token::Word(word)) = self.peek() else { return Err(self.expected("a name")) };
        let name = Ident { quote_style: word.quote_style, ..Ident::new(&word.value) };
        self.place += 1;
        Ok(name)
    }

    fn column(&mut self) -> Result<String> {
        self.identifier().map(|name| if name.quote_style.is_some() { name.value } else { name.value.to_lowercase() })
    }

    fn name(&mut self) -> Result<ObjectName> {
        self.separated(".", Self::identifier).map(ObjectName::from)
    }

    fn text(&mut self, what: &str) -> Result<String> {
        let Some(Token::SingleQuotedString(text) | Token::Number(text, _)) = self.peek().cloned() else {
            return Err(self.expected(what));
        };
        self.place += 1;
        Ok(text)
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.separated(",", item)
    }

    fn bracketed<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.require("(")?;
        let items = self.list(item)?;
        self.require(")").map(|()| items)
    }

    fn separated<T>(&mut self, separator: &str, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.takes(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn expected(&self, what: &str) -> Error {
        let found = self.peek().map_or("the end".to_owned(), ToString::to_string);
        Error::Invalid(format!("sql: expected {what}, found {found}"))
    }
}
