//! Finds the statements in a run of tokens, looking through the control flow of procedures.

use catchment_model::sql::{Dialect, StatementKind};
use sqlparser::{
    ast::{Ident, ObjectName, With, helpers::attached_token::AttachedToken},
    dialect::{Dialect as _, SnowflakeDialect},
    keywords::Keyword,
    parser::{Parser, ParserError},
    tokenizer::Token,
};

use super::{
    Command, Level,
    look::{Look, is_any},
};
use crate::rules::Rules;

pub type Parsed<T> = Result<T, ParserError>;

/// Where control flow ends and a statement starts.
const STATEMENTS: &str = "SELECT|WITH|INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|USE|EXEC|EXECUTE|DECLARE";
const CONTROL_FLOW: &str = "BEGIN|END|IF|ELSE|ELSIF|ELSEIF|WHILE|LOOP|FOR|FOREACH|REPEAT|UNTIL|CASE|WHEN|EXCEPTION|RETURN|\
    GO|DO|/|SET|LET|OPEN|CURSOR|ASSERT|LANGUAGE";
const NO_LINEAGE: &str = "ABORT|ADD|ANALYZE|ANALYSE|ATTACH|BREAK|BT|CHECKPOINT|CLEAR|CLOSE|CLUSTER|COLLECT|COMMENT|COMMIT|\
    COMPUTE|CONTINUE|DBCC|DEALLOCATE|DELIMITER|DENY|DESC|DESCRIBE|DETACH|DISCARD|ET|EXIT|EXPLAIN|FETCH|FLUSH|FSCK|GET|GOTO|\
    GRANT|HELP|INSTALL|INVALIDATE|ITERATE|KILL|LEAVE|LIST|LISTEN|LOAD|LOCK|MSCK|NOTIFY|NULL|OPTIMIZE|PERFORM|PRAGMA|PRELOAD|\
    PREPARE|PRINT|PUT|RAISE|RAISERROR|RECOMPRESS|REFRESH|REINDEX|RELEASE|REMOVE|REORGANIZE|REPAIR|RESET|RESTORE|REVOKE|\
    ROLLBACK|SAVE|SAVEPOINT|SHOW|SIGNAL|START|SUMMARIZE|SYSTEM|THROW|UNCACHE|UNDROP|UNLOCK|UNSET|VACUUM|WAITFOR";

pub struct Reader<'r, 'g> {
    pub parser: &'r mut Parser<'g>,
    pub dialect: Dialect,
    /// A procedure or block has begun, so what is not SQL is taken for its language and not for a mistake.
    pub in_routine: &'r mut bool,
}

impl Reader<'_, '_> {
    /// Reads at least one token. Control flow gives no command.
    pub fn command(&mut self) -> Parsed<Option<Command>> {
        if self.parser.sees("(|SELECT|WITH|VALUES|FROM|INSERT|UPDATE|DELETE|MERGE") {
            return self.query().map(Some);
        }
        if let Some(command) = self.session_setting()? {
            return Ok(Some(command));
        }
        let command = match () {
            () if self.parser.sees("REPLACE|UPSERT INTO") => self.replace_into()?,
            () if self.parser.sees("CREATE|REPLACE|CACHE") => return self.create().map(Some),
            () if self.parser.eat("DROP") => self.drop()?,
            () if self.parser.eat("TRUNCATE") => self.truncate()?,
            () if self.parser.eat("ALTER") => self.alter()?,
            () if self.parser.eat("RENAME") => self.rename()?,
            () if self.parser.sees("COPY|IMPORT|EXPORT|UNLOAD") || self.parser.sees("LOAD DATA") => self.transfer()?,
            () if self.parser.eat("EXEC|EXECUTE|CALL") => {
                if self.parser.sees("IMMEDIATE $") {
                    Command::Other
                } else {
                    Command::Dynamic
                }
            }
            () if self.parser.eat(NO_LINEAGE) => Command::Other,
            () => return self.control_flow(),
        };
        self.skip_rest();
        Ok(Some(command))
    }

    /// Moves past a statement that started at token `first` and could not be read.
    pub fn recover(&mut self, first: usize) {
        // The parser may have stopped inside brackets, so count them from the start.
        let reached = self.parser.index().max(first + 1);
        self.parser.seek(first);
        while self.parser.index() < reached && !self.parser.at_end() {
            self.parser.skip();
        }
        self.skip_rest();
    }

    /// Moves past the part of a statement that says nothing about lineage.
    pub fn skip_rest(&mut self) {
        const AFTER_TSQL: &str =
            "SELECT|INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|ALTER|TRUNCATE|USE|EXEC|DECLARE|BEGIN|IF|GO|FETCH";
        let has_privileges =
            self.parser.index() > 0 && is_any(&self.parser.get_current_token().token, "GRANT|REVOKE|DENY");
        if has_privileges {
            self.parser.skip_to("TO|FROM");
        }
        while !self.parser.at_end() {
            let is_action = self.parser.index() > 0 && is_any(&self.parser.get_current_token().token, "ON|FOR");
            if self.dialect == Dialect::TSql
                && !is_action
                && (self.parser.sees(AFTER_TSQL) || self.parser.sees("WITH _ AS|("))
            {
                return;
            }
            self.parser.skip();
        }
    }

    /// Fails unless the statement may end here.
    pub fn expect_end(&self) -> Parsed<()> {
        let may_run_on = self.dialect == Dialect::TSql || *self.in_routine;
        let starts_another = || [STATEMENTS, CONTROL_FLOW, NO_LINEAGE].iter().any(|words| self.parser.sees(words));
        match self.parser.at_end() || (may_run_on && starts_another()) {
            true => Ok(()),
            false => self.parser.expected_ref("the end of the statement", self.parser.peek_token_ref()),
        }
    }

    pub fn name(&mut self) -> Parsed<ObjectName> {
        self.parser.parse_object_name(false)
    }

    fn query(&mut self) -> Parsed<Command> {
        let start = self.parser.index();
        let command =
            if self.parser.sees("INSERT ALL|FIRST INTO|WHEN") || self.parser.sees("INSERT OVERWRITE ALL|FIRST") {
                let parsed = SnowflakeDialect.parse_statement(self.parser);
                Command::Insert(Box::new(parsed.unwrap_or_else(|| self.parser.parse_statement())?))
            } else if self.is_fan_out(start) {
                self.fan_out()?
            } else {
                Command::Query(self.parser.parse_query()?)
            };
        self.expect_tables(start)?;
        self.expect_end().map(|()| command)
    }

    /// The parser takes any word for a table's name, so `FROM WHERE` would read a table called `where`.
    fn expect_tables(&self, start: usize) -> Parsed<()> {
        let token = |index| self.parser.token_at(index);
        let keyword =
            |index| if let Token::Word(word) = &token(index).token { word.keyword } else { Keyword::NoKeyword };
        let lacks_table = |&index: &usize| {
            matches!(keyword(index), Keyword::FROM | Keyword::JOIN)
                && matches!(keyword(index + 1), Keyword::WHERE | Keyword::HAVING | Keyword::JOIN)
                && (index == 0 || !matches!(token(index - 1).token, Token::Period | Token::Colon))
        };
        match (start..self.parser.index()).find(lacks_table) {
            Some(index) => self.parser.expected_ref("a table", token(index + 1)),
            None => Ok(()),
        }
    }

    fn is_fan_out(&self, start: usize) -> bool {
        let has = |from, words| self.parser.phrase_end(self.parser.find(from, words), words).is_some();
        matches!(self.dialect, Dialect::Hive | Dialect::Spark | Dialect::Generic)
            && self.parser.phrase_end(self.parser.find(start, "FROM|SELECT|INSERT|DELETE|UPDATE"), "FROM").is_some()
            && has(start, "INSERT")
    }

    fn fan_out(&mut self) -> Parsed<Command> {
        let mut with = None;
        if self.parser.eat("WITH") {
            let cte_tables = self.parser.parse_comma_separated(Parser::parse_cte)?;
            with = Some(With { with_token: AttachedToken::empty(), recursive: false, cte_tables });
        }
        self.parser.eat("FROM");
        let from = self.parser.parse_comma_separated(Parser::parse_table_and_joins)?;
        let mut inserts = Vec::new();
        // Of an arm that writes a directory, only the `SELECT` is left.
        while self.parser.sees("INSERT|SELECT") {
            inserts.push(*self.parser.parse_query()?);
        }
        Ok(Command::FanOut { with, from, inserts })
    }

    fn replace_into(&mut self) -> Parsed<Command> {
        let keyword = self.parser.next_token();
        let insert = self.parser.parse_insert(keyword)?;
        self.expect_end().map(|()| Command::Insert(Box::new(insert)))
    }

    /// `USE`, and each dialect's other ways to choose the default catalog or schema.
    fn session_setting(&mut self) -> Parsed<Option<Command>> {
        const SCHEMA: [&str; 5] = [
            "USE|OPEN|SET SCHEMA",
            "SET SEARCH_PATH TO|=",
            "SET SESSION|LOCAL SEARCH_PATH TO|=",
            "ALTER SESSION SET CURRENT_SCHEMA =",
            "DATABASE",
        ];
        let database = if self.dialect.uses_catalogs() { Level::Catalog } else { Level::Schema };
        let level = match () {
            () if self.parser.sees("USE ROLE|WAREHOUSE|SECONDARY _") => {
                self.parser.skip_to("$");
                return Ok(Some(Command::Other));
            }
            () if !self.parser.sees("USE _ $") && SCHEMA.iter().any(|phrase| self.parser.eat(phrase)) => Level::Schema,
            () if self.parser.sees("_ _ _") && self.parser.eat("USE|SET CATALOG") => Level::Catalog,
            () if (self.parser.sees("_ _ _") && self.parser.eat("USE DATABASE")) || self.parser.eat("USE") => database,
            () => return Ok(None),
        };
        // PostgreSQL's usual search path starts with a schema that seldom exists.
        if matches!(&self.parser.peek_token_ref().token, Token::Word(word) if word.value == "$user") {
            self.parser.eat("_ ,");
        }
        let name = self.name()?;
        self.skip_rest();
        Ok(Some(Command::Use(level, name)))
    }

    /// Steps through a condition, an assignment or a declaration, up to the next statement or subquery.
    fn control_flow(&mut self) -> Parsed<Option<Command>> {
        if self.parser.eat("DECLARE") {
            *self.in_routine = true;
            if self.parser.sees("_ TABLE (") || self.parser.sees("_ AS TABLE (") {
                return Ok(Some(Command::Create(self.definition(StatementKind::CreateTable)?)));
            }
            return Ok(Some(Command::Declare(
                self.parser.parse_comma_separated(Parser::parse_identifier).unwrap_or_default(),
            )));
        }
        let is_known = self.parser.sees(CONTROL_FLOW) || self.parser.sees("_ :") || self.parser.index() > 0;
        if !is_known && !*self.in_routine {
            return self.parser.expected_ref("a statement", self.parser.peek_token_ref());
        }
        *self.in_routine |= self.parser.sees("BEGIN _") && !self.parser.sees("BEGIN TRANSACTION|TRAN|WORK|ISOLATION");
        if self.parser.sees("SET") && matches!(self.dialect, Dialect::Hive | Dialect::Spark | Dialect::Trino) {
            self.parser.seek(self.parser.index() + 1);
            self.skip_rest();
            return Ok(Some(Command::Other));
        }
        loop {
            self.parser.advance_token();
            if self.parser.sees("( SELECT|WITH") {
                self.parser.advance_token();
                let query = self.parser.parse_query()?;
                return Ok(Some(Command::Read(query)));
            }
            if self.parser.at_end() || (self.parser.sees(STATEMENTS) && !self.parser.sees("WITH TIME|LOCAL|HOLD")) {
                return Ok(None);
            }
        }
    }

    /// The head of a procedure, up to its body.
    pub fn routine(&mut self) -> Parsed<Command> {
        *self.in_routine = true;
        self.parser.eat("IF NOT EXISTS");
        self.name()?;
        let parameters = if self.parser.sees("(") { self.parameters() } else { Vec::new() };
        self.parser.skip_to("AS|IS|BEGIN|SELECT|INSERT|UPDATE|DELETE|MERGE");
        Ok(Command::Declare(parameters))
    }

    fn parameters(&mut self) -> Vec<Ident> {
        self.listed_names(|parser| {
            parser.eat("IN|OUT|INOUT");
            true
        })
    }
}
