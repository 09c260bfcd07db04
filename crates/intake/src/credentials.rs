//! Removes credentials from the URIs in ingested text, before anything is stored.

use std::sync::LazyLock;

use catchment_model::naming::{Layout, Platform};
use regex::{Captures, Regex};
use serde_json::Value;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// `scheme://user:password@`, where real passwords hold unescaped `@` and `/`.
static USER_INFO: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)([a-z][a-z0-9+.-]*)://([^\s/?#]*@|[^\s/?#:@]*:[^\s@]*@)"));
/// A database's URI has no other use for `@`, so all up to the last one goes.
static DATABASE_LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)([a-z][a-z0-9]*)(\+\w+)?://[^\s?;,"']*@"#));
static PORT_THEN_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[^:]*:\d+[/?;]"));
static ORACLE_LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(jdbc:oracle:\w+:)[^\s/@]+/[^\s@]+@"));
static SECRET_PARAMETER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)([?&;][\w.-]*(?:password|passwd|pwd|secret|token|key|sig|signature|credential)=)[^&;\s"']+"#)
});
/// Db2 and Teradata put it after a colon, a slash or a comma, and SQL Server allows spaces and braces.
static JDBC_PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)(jdbc:(?:[^\s"']|; +)*?(?:password|passwd|pwd)=)(?:\{(?:\}\}|[^}\n])*\}|[^&;\s"']+)"#)
});

pub fn strip(text: &mut String) {
    if !text.contains("://") && !text.contains("jdbc:") {
        return;
    }
    if text.contains('@') {
        let without_login = DATABASE_LOGIN.replace_all(text, |found: &Captures| {
            let is_database =
                matches!(Platform::of(&Platform::kind_of_scheme(&found[1])).layout, Layout::Tables(_) | Layout::Topics);
            let scheme = found[0].split_inclusive("://").next().filter(|_| is_database);
            scheme.unwrap_or(&found[0]).to_owned()
        });
        let without_user = USER_INFO.replace_all(&without_login, |found: &Captures| {
            let (scheme, user) = (&found[1], &found[2]);
            // Azure names a container as `container@account`.
            let is_container = (scheme.starts_with("abfs") || scheme.starts_with("wasb")) && !user.contains(':');
            if is_container || PORT_THEN_PATH.is_match(user) { found[0].to_owned() } else { format!("{scheme}://") }
        });
        *text = ORACLE_LOGIN.replace_all(&without_user, "$1@").into_owned();
    }
    if text.contains('=') {
        *text = SECRET_PARAMETER.replace_all(&JDBC_PASSWORD.replace_all(text, "$1***"), "$1***").into_owned();
    }
}

pub fn stripped(text: &str) -> String {
    let mut text = text.to_owned();
    strip(&mut text);
    text
}

pub fn strip_within(value: &mut Value) {
    match value {
        Value::String(text) => strip(text),
        Value::Array(items) => items.iter_mut().for_each(strip_within),
        Value::Object(members) => members.values_mut().for_each(strip_within),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn credentials_go_and_everything_else_stays() {
        for (given, expected) in [
            ("postgres://ann:hunter2@db:5432/dw", "postgres://db:5432/dw"),
            ("postgres://ann:p@ss@db/dw", "postgres://db/dw"),
            ("postgres://ann:pa/ss@db/dw", "postgres://db/dw"),
            ("postgres://ann:123/x@db", "postgres://db"),
            ("postgresql+psycopg2://ann:p@s/s@db", "postgresql+psycopg2://db"),
            ("https://ghp_abc@git.example/repo", "https://git.example/repo"),
            ("failed to reach mysql://root:x@db after 3 tries", "failed to reach mysql://db after 3 tries"),
            (
                "jdbc:sqlserver://db;user=sa;password=x1;encrypt=true",
                "jdbc:sqlserver://db;user=sa;password=***;encrypt=true",
            ),
            ("jdbc:sqlserver://db; password={a;}}b};encrypt=true", "jdbc:sqlserver://db; password=***;encrypt=true"),
            ("jdbc:db2://h:50000/db:password=x1;", "jdbc:db2://h:50000/db:password=***;"),
            ("jdbc:teradata://h/USER=u,PASSWORD=x1", "jdbc:teradata://h/USER=u,PASSWORD=***"),
            ("s3://lake/has_password=true/key=7", "s3://lake/has_password=true/key=7"),
            ("/* https://wiki */ SET a=s.a,password=s.password", "/* https://wiki */ SET a=s.a,password=s.password"),
            ("https://store.example/f?sv=1&sig=abc%3D", "https://store.example/f?sv=1&sig=***"),
            ("jdbc:oracle:thin:scott/tiger@db:1521/orcl", "jdbc:oracle:thin:@db:1521/orcl"),
            ("abfss://raw@lake.example/orders", "abfss://raw@lake.example/orders"),
            ("http://host:8080/people/ann@example.com", "http://host:8080/people/ann@example.com"),
            ("s3://bucket/ann@example.com.csv", "s3://bucket/ann@example.com.csv"),
        ] {
            let mut text = given.to_owned();
            super::strip(&mut text);
            assert_eq!(text, expected);
        }
    }
}
