//! Every respelling. The first that matches at a token applies.

use catchment_model::sql::Dialect::*;

use super::{
    clauses,
    rule::{Rule, omit, operator, rewrite, search, swap},
    sources, terms,
};

const BEFORE_TABLE: &str = "FROM|JOIN|INTO|TABLE|VIEW|UPDATE|USING|MERGE|INSERT|DELETE|EXISTS|LIKE|CLONE|COPY|,";
const BEFORE_QUERY: &str = "^|(|AS|UNION|ALL|EXCEPT|INTERSECT";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    // Clauses that say nothing about lineage.
    omit(",").before("FROM|WHERE|HAVING|UNION|)"),
    omit(",").before("GROUP|ORDER BY"),
    omit("MATERIALIZED").after("AS").before("("),
    omit("NOT MATERIALIZED").after("AS").before("("),
    omit("OVERRIDING SYSTEM|USER VALUE"),
    omit("COMMENT IS '"),
    omit("WITH DATA").unless_before("AS|("),
    omit("WITH NO DATA"),
    omit("WITH NO SCHEMA BINDING"),
    omit("WITH CHECK OPTION"),
    omit("WITH CASCADED|LOCAL CHECK OPTION"),
    omit("WITH READ ONLY"),
    omit("WITH SCHEMA EVOLUTION"),
    omit("DISTRIBUTED BY (..)"),
    omit("DISTRIBUTED RANDOMLY|REPLICATED"),
    omit("TOP (..)").after("UPDATE|DELETE|INSERT|MERGE"),
    omit("LOCK IN SHARE MODE"),
    omit("USE|FORCE|IGNORE INDEX|KEY (..)"),
    omit("USE|FORCE|IGNORE INDEX|KEY FOR JOIN (..)"),
    omit("USE|FORCE|IGNORE INDEX|KEY FOR ORDER|GROUP BY (..)"),
    omit("SYMMETRIC|ASYMMETRIC").after("BETWEEN"),
    omit("FROM FIRST|LAST").after(")").before("OVER|IGNORE|RESPECT"),
    omit("RUNNING|FINAL").before("FIRST|LAST|SUM|COUNT|AVG|MIN|MAX ("),
    omit("ON OVERFLOW TRUNCATE").before(")"),
    omit("ON OVERFLOW TRUNCATE '").before(")"),
    omit("SUBSET _ = (..)"),
    omit("AS STRUCT|VALUE").after("SELECT|DISTINCT|ALL"),
    omit("APPROXIMATE").before("COUNT|PERCENTILE_DISC ("),
    omit("*").after("DELETE"),
    omit("DISTINCT").after("BY"),
    omit("ALL").after("BY").before("ROLLUP|CUBE|GROUPING"),
    swap("ORDER SIBLINGS BY", "ORDER BY"),

    // Standard syntax that the parser knows only in another form.
    swap("FOR VERSION|TIMESTAMP|SYSTEM_VERSION AS OF", "TIMESTAMP AS OF"),
    swap("VERSION AS OF", "TIMESTAMP AS OF"),
    swap("CORRESPONDING", "BY NAME").after("UNION|INTERSECT|EXCEPT|ALL|DISTINCT"),
    swap("INTO", "TABLE").after("OVERWRITE").unless_before("TABLE"),
    swap("KEEP ( DENSE_RANK FIRST|LAST", "WITHIN GROUP ("),
    swap("BY NAME", "( *by_name* )").before("SELECT|WITH|FROM|(")
        .unless_after("UNION|INTERSECT|EXCEPT|ALL|DISTINCT|ORDER|GROUP|PARTITION|SORT|CLUSTER|CLUSTERED|DISTRIBUTE"),
    search("TABLE|MODEL _", sources::table_argument).after("(|,").only(&[BigQuery]),
    swap("TABLE", "SELECT * FROM").after(BEFORE_QUERY).unless_before("(|$"),
    rewrite("TABLE _", clauses::inserted_table).unless_after("INSERT|INTO|OVERWRITE|FROM|JOIN|LATERAL|,|.|AS"),
    rewrite("( WITH", clauses::inserted_query),
    rewrite("VALUES BETWEEN", sources::value_range),
    rewrite("SEARCH DEPTH|BREADTH FIRST BY", clauses::until_query).after(")"),
    rewrite("CYCLE _ SET|,", clauses::until_query).after(")"),
    rewrite("JSON_TABLE (", sources::json_table).unless_after("SELECT"),
    rewrite("LEADING|TRAILING|BOTH FROM", terms::trim_spaces).after("("),
    rewrite("${ {", terms::template),
    rewrite("{ {", terms::template),
    rewrite("%|?", terms::driver_parameter).after("=|(|,|IN|LIKE|AND|BETWEEN|LIMIT|<|>|<=|>=|<>"),

    // Trino
    swap("TABLE (", "TABLE ( SELECT * FROM").before("_ .|)").unless_after("FROM|JOIN|,|CREATE").only(&[Trino]),
    rewrite("WITH FUNCTION|SESSION _", clauses::query_preamble).unless_after("_").only(&[Trino]),
    rewrite("VALUES", clauses::bare_values).unless_before("(|,|)|.|FROM|AS").only(&[Trino, Spark, Hive, MySql]),
    swap(". * AS", "AS").after(")").before("(").only(&[Trino]),

    // Exasol
    omit("TABLE").after("FROM|JOIN").only(&[Exasol]),
    swap("REGEXP_LIKE", "REGEXP").unless_before("(").only(&[Exasol]),
    search("PREFERRING", clauses::preferring).only(&[Exasol]),
    rewrite("EMITS (", clauses::emits).only(&[Exasol]),
    rewrite("IMPORT INTO|FROM", sources::import).after("(").only(&[Exasol]),

    // PostgreSQL and Redshift
    omit("ONLY").after("FROM|JOIN|UPDATE|INTO|TABLE|TRUNCATE").only(&[Postgres, Generic]),
    operator("#").only(&[Postgres, Redshift]),
    swap("REMOVE DUPLICATES", "WHEN NOT MATCHED THEN INSERT ROW").only(&[Redshift]),

    // DuckDB
    omit("ASOF").before("LEFT|JOIN").only(&[DuckDb]),
    omit("BY POSITION").before("SELECT|WITH|FROM|VALUES|(").only(&[DuckDb]),
    swap("POSITIONAL JOIN", "CROSS JOIN").only(&[DuckDb]),
    rewrite("USING SAMPLE", clauses::sample).only(&[DuckDb]),
    search("PIVOT _", clauses::pivot_statement).after("^|(|AS").only(&[DuckDb]),
    search("UNPIVOT _", clauses::unpivot_statement).after("^|(|AS").only(&[DuckDb]),
    search("_ :", terms::prefix_alias).after("SELECT|DISTINCT|,").only(&[DuckDb]),

    // Snowflake
    omit(":").after("AS").only(&[Snowflake]),
    swap("ALL BY NAME", "SET *").after("UPDATE"),
    swap("ALL BY NAME", "*").after("INSERT"),
    rewrite("IDENTIFIER|TABLE ( ' )", sources::name_in_string).after(BEFORE_TABLE),
    rewrite("SEMANTIC_VIEW (", sources::semantic_view),

    // BigQuery
    omit("FULL|LEFT|INNER|OUTER").before("UNION|OUTER UNION|ALL|DISTINCT").only(&[BigQuery]),
    rewrite("ARRAY <", terms::typed_array).only(&[BigQuery]),
    rewrite("_ -|*|.", sources::hyphenated_name).after(BEFORE_TABLE).only(&[BigQuery]),

    // Hive and Spark
    omit("IF NOT EXISTS").after(")").only(&[Hive, Spark]),
    rewrite("INSERT OVERWRITE LOCAL|DIRECTORY", clauses::directory),
    swap("!", "NOT").before("IN|LIKE|RLIKE|BETWEEN").only(&[Hive, Spark]),
    rewrite("PARTITION (..) (..)", clauses::partition_then_columns).only(&[Hive, Spark, Generic, MySql]),
    rewrite("LATERAL VIEW", sources::lateral_view),
    rewrite("REPLACE WHERE", clauses::until_query).only(&[Spark]),
    rewrite("TRANSFORM (..) USING|ROW", clauses::transform).only(&[Hive, Spark]),
    operator("DIV").only(&[MySql, Spark, Hive, Exasol]),

    // T-SQL
    omit("WITH (..)").unless_after(")").only(&[TSql]),
    omit("OPTION (..)").only(&[TSql]),
    omit("( NOLOCK|READUNCOMMITTED|READPAST|HOLDLOCK|UPDLOCK|TABLOCK )").only(&[TSql, Generic]),
    omit("HASH|LOOP|MERGE|REMOTE").after("INNER|LEFT|RIGHT|FULL|OUTER").before("JOIN").only(&[TSql]),
    rewrite("+|-|*|/ =", terms::compound_assignment).only(&[TSql]),
    rewrite("' =", terms::string_alias).after("SELECT|DISTINCT|,").only(&[TSql]),
    rewrite("EXEC|EXECUTE", clauses::inserted_call).only(&[TSql]),
    search("DELETE _", clauses::delete_from_join).only(&[MySql, TSql, Generic, Teradata]),

    // MySQL and SQLite
    omit("LOW_PRIORITY|QUICK|IGNORE").after("UPDATE|DELETE|LOW_PRIORITY|QUICK").only(&[MySql]),
    search("UPDATE _", clauses::updated_list).unless_after("KEY|FOR|ON").only(&[MySql, Generic]),
    rewrite("VALUES ( _ )", terms::refused_value).after("=|+|-|*|/|,|(").only(&[MySql]),
    swap("STRAIGHT_JOIN", "JOIN").unless_after("SELECT|DISTINCT|ALL"),
    omit("INTO OUTFILE|DUMPFILE '").before("$|FROM"),
    operator("MOD").only(&[MySql, Teradata]),
    operator("GLOB").only(&[Sqlite, DuckDb]),

    // Oracle and Teradata
    swap("AS OF SCN|TIMESTAMP", "TIMESTAMP AS OF").only(&[Oracle]),
    omit("( TITLE|FORMAT ' )").only(&[Teradata]),
    omit("( CASESPECIFIC|UPPERCASE|CS|INTEGER|SMALLINT|BIGINT|BYTEINT|FLOAT )").only(&[Teradata]),
    omit("( NOT CASESPECIFIC|CS )").only(&[Teradata]),
    swap("SEL", "SELECT").only(&[Teradata]),
    swap("INS", "INSERT").before("INTO").only(&[Teradata]),
    swap("DEL", "DELETE").before("FROM").only(&[Teradata]),
    operator("EQ|NE|LT|LE|GT|GE").only(&[Teradata]),
    rewrite("LOCKING|LOCK", clauses::locking).only(&[Teradata]),

    // ClickHouse
    omit("FINAL").before("WHERE|PREWHERE|GROUP|ORDER|LIMIT|JOIN|LEFT|INNER|ARRAY|ON|)|$").unless_after("FROM|JOIN|.")
        .only(&[ClickHouse]),
    rewrite("ALTER TABLE _", clauses::mutation).only(&[ClickHouse]),
    omit("GLOBAL").before("IN|NOT").only(&[ClickHouse]),
    omit("ANY|ALL|ASOF").before("LEFT|RIGHT|INNER|JOIN").only(&[ClickHouse]),
    search("WITH", clauses::scalar_ctes).unless_before("FILL|TOTALS|ROLLUP|CUBE|TIES").only(&[ClickHouse]),
];
