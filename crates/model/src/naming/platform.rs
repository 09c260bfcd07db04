use super::Path;
use crate::NodeKind;

/// How one kind of system names its datasets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Platform {
    pub layout: Layout,
    pub ignores_case: bool,
    pub default_port: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Dotted names with this many segments in full.
    Tables(usize),
    /// Keys in a bucket, where a leading slash means nothing.
    Objects,
    /// Paths in a file system.
    Files,
    Topics,
    /// Dotted names, unless they look like file paths.
    Unknown,
}

impl Platform {
    pub fn of(kind: &str) -> Self {
        use Layout::*;
        let (layout, ignores_case, default_port) = match kind {
            "postgres" => (Tables(3), false, Some(5432)),
            "mysql" | "mariadb" => (Tables(2), false, Some(3306)),
            "clickhouse" => (Tables(2), false, Some(8123)),
            "cassandra" => (Tables(2), false, Some(9042)),
            "mongodb" => (Tables(2), false, Some(27017)),
            "bigquery" | "microstrategy" => (Tables(3), false, None),
            "trino" | "presto" => (Tables(3), true, Some(8080)),
            "mssql" => (Tables(3), true, Some(1433)),
            "redshift" => (Tables(3), true, Some(5439)),
            "oracle" => (Tables(3), true, Some(1521)),
            "db2" => (Tables(3), true, Some(50000)),
            "exasol" => (Tables(2), true, Some(8563)),
            "teradata" => (Tables(2), true, Some(1025)),
            "hive" => (Tables(2), true, Some(9083)),
            "spark" => (Tables(2), true, Some(10000)),
            "snowflake" | "awsathena" | "glue" | "unitycatalog" | "databricks" | "duckdb" | "embedded" => {
                (Tables(3), true, None)
            }
            "s3" | "gs" | "abfss" | "wasbs" => (Objects, false, None),
            "hdfs" => (Files, false, Some(8020)),
            "file" | "dbfs" => (Files, false, None),
            "ftp" => (Files, false, Some(21)),
            "sftp" => (Files, false, Some(22)),
            "kafka" => (Topics, false, Some(9092)),
            "pubsub" | "kinesis" | "pulsar" => (Topics, false, None),
            _ => (Unknown, false, None),
        };
        Self { layout, ignores_case, default_port }
    }

    /// The one name for a kind of system that goes by several.
    pub fn kind_of_scheme(scheme: &str) -> String {
        let scheme = scheme.to_lowercase();
        match scheme.as_str() {
            "postgresql" => "postgres",
            "sqlserver" => "mssql",
            "exa" => "exasol",
            "mongo" => "mongodb",
            "s3a" | "s3n" => "s3",
            "gcs" => "gs",
            "abfs" => "abfss",
            "wasb" => "wasbs",
            _ => return scheme,
        }
        .to_owned()
    }

    /// Reads a dataset's name. `prefix` is what its namespace held after the host: a database or a folder.
    pub fn path(self, prefix: &str, name: &str) -> Path {
        match self.layout {
            Layout::Tables(full) => {
                // Glue writes `table/database/name`.
                let path = name.strip_prefix("table/").and_then(|rest| Path::new(rest.split('/')));
                let path = path.unwrap_or_else(|| Path::parse(&name.replace('`', "")));
                if prefix.is_empty() || path.segments().len() >= full {
                    return path;
                }
                Path::new([prefix].into_iter().chain(path.segments().iter().map(String::as_str))).unwrap_or(path)
            }
            Layout::Objects | Layout::Files => {
                let joined = match prefix {
                    "" => name.to_owned(),
                    _ => format!("/{prefix}/{}", name.trim_start_matches('/')),
                };
                let trimmed = match self.layout {
                    Layout::Objects => joined.trim_matches('/'),
                    _ => joined.trim_end_matches('/'),
                };
                Path::single(if trimmed.is_empty() { "/" } else { trimmed })
            }
            Layout::Topics => Path::single(name),
            Layout::Unknown if name.contains('/') => Path::single(name),
            Layout::Unknown => Path::parse(name),
        }
    }

    /// What identifies a dataset within its connection: equal keys are one dataset.
    pub fn key(self, path: &Path) -> String {
        let text = match self.layout {
            Layout::Tables(_) => path.to_string(),
            // A file's name is one segment, but nobody should have to quote it to find it.
            Layout::Objects | Layout::Files | Layout::Topics => path.plain(),
            Layout::Unknown => Some(path.plain()).filter(|name| name.contains('/')).unwrap_or_else(|| path.to_string()),
        };
        if self.ignores_case { text.to_lowercase() } else { text }
    }

    /// What a dataset is, until a source says.
    pub fn usual_kind(self, path: &Path) -> NodeKind {
        match self.layout {
            Layout::Objects | Layout::Files => NodeKind::File,
            Layout::Topics => NodeKind::Topic,
            Layout::Unknown if path.last().contains('/') => NodeKind::File,
            Layout::Tables(_) | Layout::Unknown => NodeKind::Table,
        }
    }
}
