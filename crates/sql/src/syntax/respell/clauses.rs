//! Respellings of statements and their clauses. Each starts at token `at`.

use sqlparser::{parser::Parser, tokenizer::Token};

use super::{SCALAR, edit::Edit};
use crate::syntax::look::{Look, depth_change, is_any, item_starts};

/// Teradata's `LOCKING ROW FOR ACCESS`.
pub fn locking(parser: &Parser, at: usize) -> Option<Edit> {
    (at..at + 8).find_map(|at| parser.phrase_end(at, "FOR|IN ACCESS|READ|WRITE|SHARE|EXCLUSIVE")).map(Edit::until)
}

/// Trino's `WITH FUNCTION ...` and `WITH SESSION ...`, neither of which can read a table.
pub fn query_preamble(parser: &Parser, at: usize) -> Option<Edit> {
    parser.phrase_end(at + 2, "AS|(").is_none().then(|| Edit::until(parser.find(at + 1, "SELECT|WITH|VALUES")))
}

/// `INSERT OVERWRITE DIRECTORY` writes no table.
pub fn directory(parser: &Parser, at: usize) -> Option<Edit> {
    parser.phrase_end(at + 3, "'|DIRECTORY|USING").and_then(|_| until_query(parser, at))
}

pub fn until_query(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(parser.find(at, "SELECT|VALUES")))
}

/// `DELETE a FROM a JOIN b` is `DELETE FROM a USING a JOIN b`.
pub fn delete_from_join(parser: &Parser, at: usize) -> Option<Edit> {
    let first = ["_ TOP (..) FROM", "_ TOP (..)", "_ FROM", "_"].iter().find_map(|head| parser.phrase_end(at, head))?;
    let end = (first..).step_by(2).find(|&part| parser.phrase_end(part, "_ .|,").is_none())? + 1;
    let edit = Edit::until(parser.phrase_end(end, "FROM")?).say(parser, at, "DELETE FROM");
    let targets = (first..end).filter(|&at| parser.phrase_end(at, ". *").or(parser.phrase_end(at, "*")).is_none());
    Some(targets.fold(edit, |edit, at| edit.keep(parser, at..at + 1)).say(parser, at, "USING"))
}

/// `UPDATE a, b SET` is `UPDATE a CROSS JOIN b SET`.
pub fn updated_list(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at, "SET|FROM");
    parser.phrase_end(end, "SET")?;
    let (mut edit, mut start) = (Edit::until(end), at);
    loop {
        let comma = parser.find(start, ",|SET");
        edit = edit.keep(parser, start..comma);
        if comma == end {
            return (start > at).then_some(edit);
        }
        (edit, start) = (edit.say(parser, comma, "CROSS JOIN"), comma + 1);
    }
}

/// Exasol's skyline clause chooses rows, so its terms become one more condition.
pub fn preferring(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at, "GROUP|HAVING|QUALIFY|ORDER|LIMIT|UNION|MINUS|EXCEPT|INTERSECT|WITH|COMMENT");
    let mut edit = Edit::until(end).say(parser, at, if follows_condition(parser, at) { "AND (" } else { "WHERE (" });
    let mut next = at + 1;
    while next < end {
        let separator = ["PLUS", "PRIOR TO", "PARTITION BY"].iter().find_map(|phrase| parser.phrase_end(next, phrase));
        edit = match separator {
            Some(_) => edit.say(parser, next, ","),
            None if parser.phrase_end(next, "HIGH|LOW|INVERSE").is_some() => edit,
            None => edit.keep(parser, next..next + 1),
        };
        next = separator.unwrap_or(next + 1);
    }
    Some(edit.say(parser, at, ")"))
}

fn follows_condition(parser: &Parser, at: usize) -> bool {
    let mut depth = 0;
    let outside_brackets = (0..at).rev().map(|at| &parser.token_at(at).token).filter(|token| {
        depth += depth_change(token);
        depth >= 0
    });
    let mut clauses = outside_brackets.filter(|token| is_any(token, "FROM|WHERE|CONNECT|PREFERRING|("));
    clauses.find(|token| **token != Token::LParen).is_some_and(|clause| !is_any(clause, "FROM"))
}

/// Exasol's `script(a) EMITS (x INT, y INT)` names several columns.
pub fn emits(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(parser.item_end(at + 1)).say(parser, at, "AS").list(parser, at, &item_starts(parser, at + 1)))
}

/// Hive's `TRANSFORM (a, b) USING 'script' AS x, y`.
pub fn transform(parser: &Parser, at: usize) -> Option<Edit> {
    let (call_end, end) = (parser.item_end(at + 1), parser.find(at, "FROM"));
    let edit = Edit::until(end).keep(parser, at..call_end).say(parser, at, "AS");
    let alias = parser.find(call_end, "AS|FROM") + 1;
    Some(match parser.token_at(alias).token {
        _ if alias > end => edit.say(parser, at, "( key , value )"),
        Token::LParen => edit.list(parser, at, &item_starts(parser, alias)),
        _ => {
            let names: Vec<_> = (alias..end).filter(|&at| is_any(&parser.token_at(at - 1).token, "AS|,")).collect();
            edit.list(parser, at, &names)
        }
    })
}

/// `INSERT INTO t TABLE u`.
pub fn inserted_table(parser: &Parser, at: usize) -> Option<Edit> {
    parser.phrase_end(0, "INSERT").map(|_| Edit::until(at + 1).say(parser, at, "SELECT * FROM"))
}

/// `INSERT INTO t (WITH ...)`, which the parser takes for a list of columns.
pub fn inserted_query(parser: &Parser, at: usize) -> Option<Edit> {
    let before_name = (0..at.checked_sub(1)?).rev().step_by(2).find(|&at| parser.phrase_end(at, ".").is_none())?;
    parser
        .phrase_end(before_name, "INTO|TABLE|OVERWRITE|INSERT")
        .map(|_| Edit::until(at + 1).say(parser, at, "SELECT * FROM ("))
}

/// `INSERT INTO t PARTITION (day) (a, b)`; the parser wants the columns first.
pub fn partition_then_columns(parser: &Parser, at: usize) -> Option<Edit> {
    let list = parser.item_end(at + 1);
    let end = parser.item_end(list);
    parser.phrase_end(list, "( _ ,|)").map(|_| Edit::until(end).keep(parser, list..end).keep(parser, at..list))
}

/// T-SQL's `INSERT INTO t EXEC loader`.
pub fn inserted_call(parser: &Parser, at: usize) -> Option<Edit> {
    let before = at.saturating_sub(256)..at;
    let verb = before.rev().find(|&at| parser.phrase_end(at, "INSERT|SELECT|VALUES|EXEC|EXECUTE").is_some())?;
    let end = parser.find(at + 1, "SELECT|INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|EXEC|DECLARE|SET|IF|END|GO");
    parser.phrase_end(verb, "INSERT").map(|_| Edit::until(end).say(parser, at, "SELECT * FROM EXECUTE ( )"))
}

/// Trino's `VALUES 1, 2`, whose rows need no brackets.
pub fn bare_values(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at + 1, "UNION|EXCEPT|INTERSECT|ORDER|LIMIT");
    let (mut edit, mut start) = (Edit::until(end).keep(parser, at..at + 1), at + 1);
    while start < end {
        let comma = parser.find(start, ",|UNION|EXCEPT|INTERSECT|ORDER|LIMIT");
        edit = match parser.phrase_end(start, "ROW (..)") {
            Some(row_end) if row_end == comma => edit.keep(parser, start + 1..comma),
            _ => edit.say(parser, start, "(").keep(parser, start..comma).say(parser, start, ")"),
        };
        edit = edit.keep(parser, comma..end.min(comma + 1));
        start = comma + 1;
    }
    Some(edit)
}

/// ClickHouse's `WITH a * 2 AS twice`.
pub fn scalar_ctes(parser: &Parser, at: usize) -> Option<Edit> {
    let end = parser.find(at, "SELECT");
    let (mut edit, mut start, mut found) = (Edit::until(end).keep(parser, at..at + 1), at + 1, false);
    while start < end {
        let comma = parser.find(start, ",|SELECT");
        edit = if comma > start + 2 && parser.phrase_end(comma - 2, "AS _ ,|SELECT").is_some() {
            found = true;
            let head = edit.keep(parser, comma - 1..comma).say(parser, start, &format!("( {SCALAR} ) AS ( SELECT"));
            head.keep(parser, start..comma).say(parser, start, ")")
        } else {
            edit.keep(parser, start..comma)
        };
        edit = edit.keep(parser, comma..end.min(comma + 1));
        start = comma + 1;
    }
    found.then_some(edit)
}

/// ClickHouse's `ALTER TABLE t UPDATE a = 1` and `ALTER TABLE t DELETE WHERE ...`.
pub fn mutation(parser: &Parser, at: usize) -> Option<Edit> {
    let name = at + 2..parser.phrase_end(at + 2, "_ . _").unwrap_or(at + 3);
    let verb = parser.phrase_end(name.end, "ON CLUSTER _").unwrap_or(name.end);
    let edit = Edit::until(parser.phrase_end(verb, "UPDATE|DELETE")?);
    Some(match parser.phrase_end(verb, "UPDATE") {
        Some(_) => edit.say(parser, at, "UPDATE").keep(parser, name).say(parser, verb, "SET"),
        None => edit.say(parser, at, "DELETE FROM").keep(parser, name),
    })
}

/// DuckDB's `USING SAMPLE 10% (bernoulli)`.
pub fn sample(parser: &Parser, at: usize) -> Option<Edit> {
    Some(Edit::until(parser.find(at, "WHERE|GROUP|ORDER|LIMIT|UNION|EXCEPT|INTERSECT")))
}

/// DuckDB's `PIVOT t ON key USING sum(value) GROUP BY others`.
pub fn pivot_statement(parser: &Parser, at: usize) -> Option<Edit> {
    let (on, end) = (parser.find(at, "ON"), parser.find(at, "ORDER|LIMIT"));
    let (values, using, group) =
        (parser.find(on, "IN|USING|GROUP"), parser.find(on, "USING|GROUP"), parser.find(on, "GROUP"));
    let [values, using, group] = [values, using, group].map(|place| place.min(end));
    let edit = Edit::until(end).say(parser, at, "SELECT * FROM");
    let edit = if group < end {
        // Only the listed columns are kept, besides those that the pivot uses up.
        let edit = edit
            .say(parser, at, "( SELECT")
            .keep(parser, group + 2..end)
            .say(parser, at, ",")
            .keep(parser, on + 1..values);
        let is_column = |&word: &usize| {
            matches!(parser.token_at(word).token, Token::Word(_)) && parser.phrase_end(word - 1, "( _ )").is_some()
        };
        let edit = (using..group)
            .filter(is_column)
            .fold(edit, |edit, word| edit.say(parser, at, ",").keep(parser, word..word + 1));
        edit.say(parser, at, "FROM").keep(parser, at + 1..on).say(parser, at, ")")
    } else {
        edit.keep(parser, at + 1..on)
    };
    let edit = edit.say(parser, at, "PIVOT (");
    let edit = if using < group { edit.keep(parser, using + 1..group) } else { edit.say(parser, at, "count ( * )") };
    let edit = edit.say(parser, at, "FOR (").keep(parser, on + 1..values).say(parser, at, ")");
    let edit = if values < using { edit.keep(parser, values..using) } else { edit.say(parser, at, "IN ( ANY )") };
    (on < values).then(|| edit.say(parser, at, ")"))
}

/// DuckDB's `UNPIVOT t ON a, b INTO NAME label VALUE amount`.
pub fn unpivot_statement(parser: &Parser, at: usize) -> Option<Edit> {
    let (on, into) = (parser.find(at, "ON"), parser.find(at, "INTO|ORDER|LIMIT"));
    let named = parser.phrase_end(into, "INTO NAME _ VALUE _");
    let edit = Edit::until(named.unwrap_or(into)).say(parser, at, "SELECT * FROM").keep(parser, at + 1..on);
    let edit = match named {
        Some(_) => edit
            .say(parser, at, "UNPIVOT (")
            .keep(parser, into + 4..into + 5)
            .say(parser, at, "FOR")
            .keep(parser, into + 2..into + 3),
        None => edit.say(parser, at, "UNPIVOT ( value FOR name"),
    };
    (on < into).then(|| edit.say(parser, at, "IN (").keep(parser, on + 1..into).say(parser, at, ") )"))
}
