//! One grammar for every dialect, given to `sqlparser` through its hooks.
//!
//! The analyser reads SQL that some system has already accepted, so the grammar takes the union of all syntax, and
//! asks which dialect it is reading only where two of them disagree.

use std::{any::TypeId, cell::Cell};

use catchment_model::sql::Dialect::{self, *};
use sqlparser::{
    ast::Expr,
    dialect::{self as native, Precedence},
    keywords::{Keyword, RESERVED_FOR_COLUMN_ALIAS, RESERVED_FOR_TABLE_ALIAS},
    parser::{Parser, ParserError},
    tokenizer::Token,
};

use super::{
    expressions,
    look::{Look, is_any},
};

/// The parser backtracks, which hostile nesting makes exponential; honest SQL needs about one try a token.
const TRIES_PER_TOKEN: usize = 50;

/// With no semicolons, only these words tell where a T-SQL statement ends.
const TSQL_STATEMENTS: &str = "ALTER|BEGIN|BREAK|CLOSE|COMMIT|CONTINUE|CREATE|DEALLOCATE|DECLARE|DELETE|DROP|ELSE|END|EXEC|\
    EXECUTE|GO|GOTO|GRANT|IF|INSERT|MERGE|OPEN|PRINT|RAISERROR|RETURN|ROLLBACK|SET|THROW|TRUNCATE|UPDATE|USE|WHILE";

#[derive(Debug)]
pub struct Grammar {
    dialect: Dialect,
    tries_left: Cell<usize>,
}

impl Grammar {
    pub fn new(dialect: Dialect, tokens: usize) -> Self {
        Self { dialect, tries_left: Cell::new(tokens * TRIES_PER_TOKEN) }
    }

    /// Whether the word just read, with no `AS` before it, is an alias. A reserved word is if only an alias fits.
    fn is_bare_alias(&self, reserved: bool, followers: &str, parser: &Parser) -> bool {
        let word = &parser.get_current_token().token;
        let starts_insert = is_any(word, "INSERT") && parser.sees("INTO|OVERWRITE");
        if starts_insert || (self.dialect == TSql && is_any(word, TSQL_STATEMENTS)) {
            return false;
        }
        !reserved || (parser.sees(followers) && !is_any(word, "END|FROM|SELECT|WHERE|ON|JOIN|RETURNING"))
    }
}

macro_rules! accept {
    ($($feature:ident)*) => { $(fn $feature(&self) -> bool { true })* };
}

macro_rules! accept_in {
    ($($feature:ident: $dialects:pat,)*) => { $(fn $feature(&self) -> bool { matches!(self.dialect, $dialects) })* };
}

impl native::Dialect for Grammar {
    /// The parser keeps some syntax for dialects that it knows by type, and most of it for this one.
    fn dialect(&self) -> TypeId {
        TypeId::of::<native::GenericDialect>()
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_' || (self.dialect == Generic && matches!(character, '#' | '@'))
    }

    fn is_identifier_part(&self, character: char) -> bool {
        let is_oracle_like = matches!(self.dialect, Generic | Oracle | Teradata | Exasol);
        character.is_alphanumeric()
            || matches!(character, '_' | '$')
            || (is_oracle_like && matches!(character, '#' | '@'))
    }

    fn is_custom_operator_part(&self, character: char) -> bool {
        self.dialect == Postgres && "<>=~!@#^&|?".contains(character)
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        match character {
            '"' => !matches!(self.dialect, Spark | Hive),
            '[' => self.dialect == Exasol,
            _ => character == '`',
        }
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        let Some(left) = self.tries_left.get().checked_sub(1) else {
            return Some(Err(ParserError::RecursionLimitExceeded));
        };
        self.tries_left.set(left);
        expressions::prefix(self.dialect, parser).transpose()
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let has_paths = matches!(self.dialect, Generic | Snowflake | Spark);
        match parser.peek_token_ref().token {
            // By far the most common, and the default takes long to reach them.
            Token::Comma | Token::RParen => Some(Ok(self.prec_unknown())),
            Token::Colon if has_paths && matches!(parser.peek_nth_token_ref(1).token, Token::Word(_)) => {
                Some(Ok(self.prec_value(Precedence::DoubleColon)))
            }
            _ => None,
        }
    }

    fn is_column_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.is_bare_alias(RESERVED_FOR_COLUMN_ALIAS.contains(keyword), ",|FROM", parser)
    }

    fn is_table_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        self.is_bare_alias(RESERVED_FOR_TABLE_ALIAS.contains(keyword), ",|)|ON|WHERE|$", parser)
    }

    fn is_reserved_for_identifier(&self, keyword: Keyword) -> bool {
        keyword == Keyword::EXISTS
    }

    accept! {
        allow_extract_custom allow_extract_single_quotes support_map_literal_syntax supports_aliased_function_args
        supports_array_typedef_with_brackets supports_array_typedef_without_element_type
        supports_bitwise_shift_operators supports_comma_separated_trim supports_connect_by
        supports_cross_join_constraint supports_cte_without_as supports_dictionary_syntax supports_empty_projections
        supports_extract_comma_syntax supports_filter_during_aggregation supports_from_first_select
        supports_group_by_expr supports_group_by_with_modifier supports_in_empty_list supports_insert_set
        supports_limit_comma supports_match_against supports_match_recognize supports_nested_comments
        supports_named_fn_args_with_assignment_operator supports_notnull_operator supports_numeric_literal_underscores
        supports_object_name_double_dot_notation supports_order_by_all supports_order_by_using_operator
        supports_outer_join_operator supports_parens_around_table_factor supports_partition_by_after_order_by
        supports_select_expr_star supports_select_item_multi_column_alias supports_select_wildcard_except
        supports_select_wildcard_exclude supports_select_wildcard_ilike supports_select_wildcard_rename
        supports_select_wildcard_replace supports_semantic_view_table_factor supports_string_escape_constant
        supports_struct_literal supports_table_versioning supports_try_convert supports_unicode_string_literal
        supports_update_order_by supports_values_as_table_factor supports_window_clause_named_window_reference
        supports_window_function_null_treatment_arg supports_within_after_array_aggregation supports_xml_expressions
        supports_subquery_as_function_arg supports_string_literal_concatenation_with_newline
    }

    accept_in! {
        convert_type_before_value: TSql | Redshift | Exasol,
        require_interval_qualifier: MySql | BigQuery,
        supports_array_join_syntax: ClickHouse,
        supports_bang_not_operator: Hive | Spark | MySql,
        supports_binary_kw_as_cast: MySql,
        supports_double_ampersand_operator: MySql,
        supports_eq_alias_assignment: TSql,
        supports_geometric_types: Postgres,
        supports_in_unparenthesized_expr: ClickHouse | DuckDb,
        supports_insert_table_alias: Postgres | DuckDb | Sqlite | Oracle,
        supports_interpolate: ClickHouse,
        supports_lambda_functions: Generic | Trino | Spark | Hive | Snowflake | DuckDb | DataFusion | ClickHouse,
        supports_left_associative_joins_without_parens: Generic | Snowflake | MySql | Hive | Spark | Sqlite | ClickHouse,
        supports_limit_by: ClickHouse,
        supports_numeric_prefix: Hive | Spark | MySql,
        supports_partiql: Redshift,
        supports_pipe_operator: Generic | BigQuery | Spark | DataFusion,
        supports_prewhere: ClickHouse,
        supports_quote_delimited_string: Oracle,
        supports_select_exclude: Redshift,
        supports_select_format: ClickHouse,
        supports_select_modifiers: MySql,
        supports_settings: ClickHouse,
        supports_string_literal_backslash_escape: Hive | Spark,

        supports_table_sample_before_alias: Hive | Spark,
        supports_top_before_distinct: Redshift,
        supports_unpivot_expr: Redshift,
        supports_with_fill: ClickHouse,
    }
}
