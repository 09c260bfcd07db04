//! `CREATE`.

use catchment_model::sql::{Dialect, StatementKind};
use sqlparser::{ast::Ident, parser::Parser};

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
        let mut definition = Definition {
            kind,
            if_absent: self.parser.eat("IF NOT EXISTS"),
            name: self.name()?,
            temporary: false,
            recursive: false,
            columns: Vec::new(),
            types: Vec::new(),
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
            let open = self.parser.index();
            definition.columns = self.column_definitions();
            definition.types =
                self.column_types(open).into_iter().filter(|_| kind == StatementKind::CreateTable).collect();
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

    pub fn sees_query(&self) -> bool {
        let start = (self.parser.index()..).find(|&at| self.parser.phrase_end(at, "(").is_none()).unwrap_or_default();
        ["SELECT", "WITH RECURSIVE", "WITH _ AS (", "WITH _ (..) AS ("].iter().any(|phrase| {
            self.parser.phrase_end(start, phrase).is_some() && self.parser.phrase_end(start, "WITH TAG").is_none()
        })
    }

    pub fn column_definitions(&mut self) -> Vec<Ident> {
        self.listed_names(sees_column)
    }

    /// The types in the list of columns that opens at `open`. It leaves the parser where it was.
    pub fn column_types(&mut self, open: usize) -> Vec<(Ident, String)> {
        let (before, mut types) = (self.parser.index(), Vec::new());
        for start in item_starts(self.parser, open) {
            self.parser.seek(start);
            let name = sees_column(self.parser).then(|| self.parser.parse_identifier().ok()).flatten();
            types.extend(name.and_then(|name| Some((name, self.data_type()?))));
        }
        self.parser.seek(before);
        types
    }

    pub fn data_type(&mut self) -> Option<String> {
        let is_other =
            self.parser.sees("AS|NOT|NULL|DEFAULT|PRIMARY|UNIQUE|COMMENT|SET|DROP|ADD|GENERATED|IDENTITY|FIRST|AFTER");
        (!is_other).then(|| self.parser.parse_data_type().ok())?.map(|data_type| data_type.to_string())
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
}

fn sees_column(parser: &mut Parser) -> bool {
    let is_index = parser.sees("KEY|INDEX _ (") && !parser.sees("_ VARCHAR|CHAR|NVARCHAR|DECIMAL|NUMERIC|NUMBER|INT");
    !is_index && !CONSTRAINTS.iter().any(|phrase| parser.sees(phrase))
}
