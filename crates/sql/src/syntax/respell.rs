//! Respells clauses for which `sqlparser` has no hook as tokens that it knows and that have the same lineage.

use catchment_model::sql::Dialect::{self, *};
use sqlparser::{parser::Parser, tokenizer::TokenWithSpan};

use super::{
    grammar::Grammar,
    look::{Look, is_any, spelling},
    rewrites::{self, Edit},
};

/// The column list that stands for `INSERT INTO t BY NAME`.
pub const BY_NAME: &str = "*by_name*";

const BEFORE_TABLE: &str = "FROM|JOIN|INTO|TABLE|VIEW|UPDATE|USING|MERGE|INSERT|DELETE|EXISTS|LIKE|CLONE|COPY|,";

const RULES: &[Rule] = &[
    omit(",").before("FROM|)"),
    omit("MATERIALIZED").after("AS").before("("),
    omit("NOT MATERIALIZED").after("AS").before("("),
    omit("ONLY").after("FROM|JOIN|UPDATE|INTO|TABLE|TRUNCATE").only(&[Postgres, Generic]),
    omit("OVERRIDING SYSTEM|USER VALUE"),
    omit("COMMENT IS '"),
    omit("DISTRIBUTED BY (..)"),
    omit("DISTRIBUTED RANDOMLY|REPLICATED"),
    omit("WITH SCHEMA EVOLUTION"),
    omit("IF NOT EXISTS").after(")").only(&[Hive, Spark]),
    omit("TABLE").after("FROM|JOIN").only(&[Exasol]),
    omit("RUNNING|FINAL").before("FIRST|LAST|SUM|COUNT|AVG|MIN|MAX ("),
    omit("SUBSET _ = (..)"),
    omit(":").after("AS").only(&[Snowflake]),
    omit("FINAL")
        .before("WHERE|PREWHERE|GROUP|ORDER|LIMIT|JOIN|LEFT|INNER|ON|)|$")
        .unless_after("FROM|JOIN|.")
        .only(&[ClickHouse]),
    omit("GLOBAL").before("IN|NOT").only(&[ClickHouse]),
    omit("ANY|ALL|ASOF").before("LEFT|RIGHT|INNER|JOIN").only(&[ClickHouse]),
    omit("ASOF").before("LEFT|JOIN").only(&[DuckDb]),
    omit("USING SAMPLE _").only(&[DuckDb]),
    omit("WITH (..)").unless_after(")").only(&[TSql]),
    omit("OPTION (..)").only(&[TSql]),
    omit("( NOLOCK|READUNCOMMITTED|READPAST|HOLDLOCK|UPDLOCK|TABLOCK )").only(&[TSql, Generic]),
    omit("TOP (..)").after("UPDATE|DELETE|INSERT|MERGE"),
    omit("HASH|LOOP|MERGE|REMOTE").after("INNER|LEFT|RIGHT|FULL|OUTER").before("JOIN").only(&[TSql]),
    omit("+|-|*|/").before("=").only(&[TSql]),
    omit("LOW_PRIORITY|QUICK|IGNORE").after("UPDATE|DELETE").only(&[MySql]),
    omit("LOCK IN SHARE MODE"),
    omit("ROW").after("VALUES|,").before("(").only(&[MySql]),
    omit("( TITLE|FORMAT ' )").only(&[Teradata]),
    omit("( CASESPECIFIC|UPPERCASE|CS )").only(&[Teradata]),
    omit("( NOT CASESPECIFIC|CS )").only(&[Teradata]),
    omit("FULL|LEFT|INNER|OUTER").before("UNION|OUTER UNION|ALL|DISTINCT").only(&[BigQuery]),
    swap("FOR VERSION|TIMESTAMP|SYSTEM_VERSION AS OF", "TIMESTAMP AS OF"),
    swap("VERSION AS OF", "TIMESTAMP AS OF"),
    swap("AS OF SCN|TIMESTAMP", "TIMESTAMP AS OF").only(&[Oracle]),
    swap("CORRESPONDING", "BY NAME").after("UNION|INTERSECT|EXCEPT|ALL|DISTINCT"),
    swap("INTO", "TABLE").after("OVERWRITE").unless_before("TABLE"),
    swap("BY NAME", "( *by_name* )")
        .before("SELECT|WITH|FROM|(")
        .unless_after("UNION|INTERSECT|EXCEPT|ALL|DISTINCT|ORDER|GROUP|PARTITION|SORT|CLUSTER|CLUSTERED|DISTRIBUTE"),
    omit("BY POSITION").before("SELECT|WITH|FROM|VALUES|(").only(&[DuckDb]),
    swap("ORDER SIBLINGS BY", "ORDER BY"),
    swap("REGEXP_LIKE", "RLIKE").unless_before("(").only(&[Exasol]),
    swap("POSITIONAL JOIN", "CROSS JOIN").only(&[DuckDb]),
    swap("DIV", "/")
        .only(&[MySql, Spark, Hive, Exasol])
        .unless_before(",|(|)|.|FROM|AS")
        .unless_after("SELECT|,|.|(|AS"),
    swap("MOD", "/").only(&[MySql, Teradata]).unless_before(",|(|)|.|FROM|AS").unless_after("SELECT|,|.|(|AS"),
    swap("SEL", "SELECT").only(&[Teradata]),
    swap("INS", "INSERT").only(&[Teradata]).before("INTO"),
    swap("DEL", "DELETE").only(&[Teradata]).before("FROM"),
    swap("EQ|NE|LT|LE|GT|GE", "=").only(&[Teradata]),
    swap("TABLE", "SELECT * FROM").after("^|(|AS|UNION|ALL|EXCEPT|INTERSECT").unless_before("(|$"),
    swap("TABLE (", "TABLE ( SELECT * FROM").before("_ .|)").unless_after("FROM|JOIN|,|CREATE").only(&[Trino]),
    rewrite("LOCKING|LOCK", rewrites::locking).only(&[Teradata]),
    rewrite("WITH FUNCTION|SESSION _", rewrites::query_preamble).unless_after("_").only(&[Trino]),
    rewrite("INSERT OVERWRITE LOCAL|DIRECTORY", rewrites::directory),
    rewrite("REPLACE WHERE", rewrites::until_query).only(&[Spark]),
    rewrite("SEARCH DEPTH|BREADTH FIRST BY", rewrites::until_query).after(")"),
    rewrite("CYCLE _ SET|,", rewrites::until_query).after(")"),
    rewrite("IDENTIFIER|TABLE ( ' )", rewrites::name_in_string).after(BEFORE_TABLE),
    rewrite("PREFERRING", rewrites::preferring).only(&[Exasol]),
    rewrite("EMITS (", rewrites::emits).only(&[Exasol]),
    rewrite("IMPORT INTO|FROM", rewrites::import).after("(").only(&[Exasol]),
    rewrite("JSON_TABLE (", rewrites::json_table),
    rewrite("TRANSFORM (..) USING|ROW", rewrites::transform).only(&[Hive, Spark]),
    rewrite("_ -|*", rewrites::hyphenated_name).after(BEFORE_TABLE).only(&[BigQuery]),
    rewrite("_ . _", rewrites::hyphenated_name).after(BEFORE_TABLE).only(&[BigQuery]),
];

/// The rules of one dialect, each with the tokens that it can start with.
pub struct Respeller {
    dialect: Dialect,
    rules: Vec<(&'static str, &'static Rule)>,
}

impl Respeller {
    pub fn new(dialect: Dialect) -> Self {
        let applicable = RULES.iter().filter(|rule| rule.dialects.contains(&dialect));
        let starts = |rule: &'static Rule| {
            rule.phrase.split(' ').take(1).flat_map(|first| first.split('|')).map(move |first| (first, rule))
        };
        Self { dialect, rules: applicable.flat_map(starts).collect() }
    }

    pub fn respell(&self, tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
        let (grammar, count) = (Grammar::new(self.dialect, 0), tokens.len());
        let parser = Parser::new(&grammar).with_tokens_with_locations(tokens);
        let (mut edits, mut at) = (Vec::new(), 0);
        while at < count {
            let edit = self.edit_at(&parser, at);
            let next = edit.as_ref().map_or(at, |edit| edit.end).max(at + 1);
            edits.extend(edit.map(|edit| (at..next, edit.tokens)));
            at = next;
        }
        apply(parser.into_tokens(), edits)
    }

    fn edit_at(&self, parser: &Parser, at: usize) -> Option<Edit> {
        let text = spelling(&parser.token_at(at).token)?;
        let mut candidates = self.rules.iter().filter(|(first, _)| first.eq_ignore_ascii_case(text) || *first == "_");
        candidates.find_map(|(_, rule)| rule.edit_at(parser, at))
    }
}

fn apply(tokens: Vec<TokenWithSpan>, edits: Vec<(std::ops::Range<usize>, Vec<TokenWithSpan>)>) -> Vec<TokenWithSpan> {
    if edits.is_empty() {
        return tokens;
    }
    let (mut edited, mut done) = (Vec::with_capacity(tokens.len()), 0);
    let mut tokens = tokens.into_iter();
    for (range, replacement) in edits {
        edited.extend(tokens.by_ref().take(range.start - done));
        tokens.by_ref().take(range.len()).for_each(drop);
        edited.extend(replacement);
        done = range.end;
    }
    edited.extend(tokens);
    edited
}

struct Rule {
    phrase: &'static str,
    action: Action,
    dialects: &'static [Dialect],
    /// The token before the phrase, and whether it is required or forbidden. `^` is the start.
    previous: Option<(&'static str, bool)>,
    /// Likewise the phrase after it.
    next: Option<(&'static str, bool)>,
}

enum Action {
    Swap(&'static str),
    Rewrite(fn(&Parser, usize) -> Option<Edit>),
}

const fn omit(phrase: &'static str) -> Rule {
    swap(phrase, "")
}

const fn swap(phrase: &'static str, replacement: &'static str) -> Rule {
    Rule { phrase, action: Action::Swap(replacement), dialects: Dialect::ALL, previous: None, next: None }
}

const fn rewrite(phrase: &'static str, rewrite: fn(&Parser, usize) -> Option<Edit>) -> Rule {
    Rule { action: Action::Rewrite(rewrite), ..omit(phrase) }
}

impl Rule {
    const fn only(self, dialects: &'static [Dialect]) -> Self {
        Self { dialects, ..self }
    }

    const fn after(self, tokens: &'static str) -> Self {
        Self { previous: Some((tokens, true)), ..self }
    }

    const fn unless_after(self, tokens: &'static str) -> Self {
        Self { previous: Some((tokens, false)), ..self }
    }

    const fn before(self, phrase: &'static str) -> Self {
        Self { next: Some((phrase, true)), ..self }
    }

    const fn unless_before(self, phrase: &'static str) -> Self {
        Self { next: Some((phrase, false)), ..self }
    }

    fn edit_at(&self, parser: &Parser, at: usize) -> Option<Edit> {
        let follows = |tokens: &str| match at {
            0 => tokens.starts_with('^'),
            _ => is_any(&parser.token_at(at - 1).token, tokens),
        };
        self.previous.is_none_or(|(tokens, wanted)| follows(tokens) == wanted).then_some(())?;
        let end = parser.phrase_end(at, self.phrase)?;
        self.next.is_none_or(|(phrase, wanted)| parser.phrase_end(end, phrase).is_some() == wanted).then_some(())?;
        match self.action {
            Action::Swap(replacement) => Some(Edit::until(end).say(parser, at, replacement)),
            Action::Rewrite(rewrite) => rewrite(parser, at),
        }
    }
}
