//! Where dialects give the same syntax different meanings.

use catchment_model::sql::Dialect::{self, *};
use sqlparser::ast::Ident;

pub trait Rules: Copy {
    /// An identifier as the system stores it.
    fn fold(self, ident: &Ident) -> String;
    /// Stored names that differ in case are different names.
    fn minds_case(self) -> bool;
    /// A select alias can be used further along the select list, and in `WHERE`.
    fn has_lateral_aliases(self) -> bool;
    /// `a.b` can be field `b` of column `a`.
    fn has_dotted_fields(self) -> bool;
    /// `SET a.b = ...` changes a field of column `a`, unless `a` is the table.
    fn assigns_to_fields(self) -> bool;
    /// A table's alias can stand for its whole row.
    fn has_row_values(self) -> bool;
    /// `a.f()` can be a call on column `a`.
    fn has_methods(self) -> bool;
    /// Any function can be called that way, on its first argument.
    fn chains_any_function(self) -> bool;
    /// `FROM t, t.items` unnests a column.
    fn unnests_paths(self) -> bool;
    /// A CTE can read itself without the word `RECURSIVE`.
    fn recurses_unasked(self) -> bool;
    /// `USE x` names a catalog, not a schema.
    fn uses_catalogs(self) -> bool;
    /// Date functions take their unit as a bare word.
    fn has_bare_date_parts(self) -> bool;
}

impl Rules for Dialect {
    fn fold(self, ident: &Ident) -> String {
        match (self, ident.quote_style) {
            (Trino | Redshift | Hive | Spark, _) | (Generic | Postgres | DataFusion, None) => {
                ident.value.to_lowercase()
            }
            (Snowflake | Exasol | Oracle, None) => ident.value.to_uppercase(),
            _ => ident.value.clone(),
        }
    }

    fn minds_case(self) -> bool {
        matches!(self, Postgres | DataFusion | Snowflake | Exasol | Oracle | ClickHouse)
    }

    fn has_lateral_aliases(self) -> bool {
        matches!(self, Generic | Snowflake | Redshift | DuckDb | Spark | ClickHouse | Teradata)
    }

    fn has_dotted_fields(self) -> bool {
        matches!(self, Generic | BigQuery | Trino | Spark | Hive | DuckDb | DataFusion | ClickHouse | Redshift)
    }

    fn assigns_to_fields(self) -> bool {
        matches!(self, Postgres | BigQuery | Spark)
    }

    fn has_row_values(self) -> bool {
        matches!(self, Postgres | BigQuery | DuckDb)
    }

    fn has_methods(self) -> bool {
        matches!(self, Generic | DuckDb | TSql | Oracle | Teradata)
    }

    fn chains_any_function(self) -> bool {
        self == DuckDb
    }

    fn unnests_paths(self) -> bool {
        matches!(self, BigQuery | Redshift)
    }

    fn recurses_unasked(self) -> bool {
        matches!(self, Generic | TSql | Oracle | Snowflake | Sqlite)
    }

    fn uses_catalogs(self) -> bool {
        matches!(self, Generic | TSql | Snowflake | Redshift)
    }

    fn has_bare_date_parts(self) -> bool {
        !matches!(self, Postgres | DataFusion | DuckDb | Trino | Exasol | Oracle | Sqlite)
    }
}
