//! Names that mean something to SQL itself. Each list is in lower case, with spaces between names.

use std::{collections::HashSet, sync::LazyLock};

use catchment_model::sql::Dialect::{self, *};

use crate::rules::Rules;

const AGGREGATES: &str = "any_value approx_count_distinct approx_distinct approx_most_frequent approx_percentile \
    approx_quantile approx_quantiles approx_set approx_top_count approx_top_k arbitrary arg_max arg_min argmax argmin \
    array_agg array_concat_agg array_union_agg array_unique_agg avg avgif bit_and bit_or bit_xor bitand_agg bitor_agg \
    bool_and bool_or booland_agg boolor_agg checksum checksum_agg collect_list collect_set corr count count_big count_if \
    countif covar_pop covar_samp every first first_value geometric_mean group_concat grouparray grouping grouping_id \
    histogram hll json_agg json_arrayagg json_group_array json_object_agg json_objectagg jsonb_agg jsonb_object_agg \
    kurtosis last last_value list listagg logical_and logical_or map_agg map_union max max_by mean median min min_by mode \
    mul multimap_agg object_agg percentile percentile_approx percentile_cont percentile_disc product quantile \
    quantile_cont quantile_disc reduce_agg regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope skewness \
    stddev stddev_pop stddev_samp stdev stdevp string_agg sum sumif uniq uniqexact var var_pop var_samp variance varp xmlagg";

/// Common functions of text, numbers, times and lists.
const PLAIN_FUNCTIONS: &str = "abs array_length array_to_string avg btrim ceil ceiling char_length coalesce concat concat_ws \
    contains date date_part date_trunc day ends_with epoch floor greatest initcap json_extract json_extract_string least \
    left len length list_aggregate list_contains list_distinct list_filter list_sort list_sum list_transform ln log lower \
    lpad ltrim max md5 min month nullif pow power regexp_extract regexp_matches regexp_replace repeat replace reverse right \
    round rpad rtrim sha256 split split_part sqrt starts_with str_split strftime string_agg string_split string_to_array \
    strip_accents strpos strptime substr substring sum to_char to_date translate trim unnest upper year";

/// Those of T-SQL's `xml`, `hierarchyid` and spatial types.
const TSQL_METHODS: &str = "value query exist nodes tostring getancestor getdescendant getlevel getreparentedvalue \
    isdescendantof makevalid reduce astextzm starea stasbinary stastext stboundary stbuffer stcentroid stcontains \
    stconvexhull stcrosses stdifference stdisjoint stdistance stendpoint stenvelope stequals stgeometryn stgeometrytype \
    stintersection stintersects stisempty stisvalid stlength stnumpoints stoverlaps stpointn ststartpoint sttouches \
    stunion stwithin";

const DATE_PARTS: &str = "year years yy yyyy yr y quarter quarters qq q qtr month months mm m mon week weeks wk ww w \
    isoweek iso_week isoyear day days dd d dayofweek dayofyear dayofmonth dow doy dy dw weekday date hour hours hh h hr \
    minute minutes mi min mins n second seconds ss s sec secs millisecond milliseconds ms microsecond microseconds us mcs \
    nanosecond nanoseconds ns epoch epoch_second epoch_millisecond dayofweekiso weekiso weekofyear yearofweek tzoffset";

fn is_among(names: &str, name: &str) -> bool {
    names.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(name.as_bytes()))
}

pub fn is_aggregate(function: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| AGGREGATES.split(' ').collect());
    NAMES.contains(function)
}

pub fn takes_no_rows(function: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| PLAIN_FUNCTIONS.split(' ').collect());
    NAMES.contains(function)
}

/// Whether `a.function()` is built in, so that `a` is a value and not a schema.
pub fn is_method(function: &str, dialect: Dialect) -> bool {
    match dialect {
        DuckDb => takes_no_rows(function) || is_aggregate(function),
        TSql => is_among(TSQL_METHODS, function),
        _ => false,
    }
}

pub fn is_system_schema(name: &str) -> bool {
    is_among("main system pg_catalog dbo sys", name)
}

pub fn is_date_part(word: &str) -> bool {
    is_among(DATE_PARTS, word)
}

/// Whether this argument of a function is a unit of time, if it is spelt like one.
pub fn takes_date_part(dialect: Dialect, function: &str, place: usize, count: usize) -> bool {
    if dialect == BigQuery {
        let takes_one = function.ends_with("_trunc") || function.ends_with("_diff") || function == "last_day";
        return takes_one && place > 0 && (place == 2 || !function.ends_with("_diff"));
    }
    match place {
        _ if !dialect.has_bare_date_parts() => place == 0 && count == 3 && is_among("dateadd datediff", function),
        0 if count >= 3 => is_among(
            "dateadd datediff date_add date_diff datediff_big timeadd timediff timestampadd timestampdiff date_bucket datepart",
            function,
        ),
        0 => is_among("datepart datename date_part date_trunc datetrunc pgdate_part", function),
        1 => function == "last_day",
        _ => false,
    }
}

/// Whether this argument only chooses among the others.
pub fn is_condition(function: &str, place: usize, count: usize) -> bool {
    match function {
        "if" | "iff" | "iif" | "nvl2" => place == 0,
        "decode" if count > 2 => place == 0 || (place % 2 == 1 && place + 1 < count),
        "multiif" => place.is_multiple_of(2) && place + 1 < count,
        _ => false,
    }
}

/// A variable, a template, or a typed number such as Hive's `1L`.
pub fn is_never_a_column(word: &str) -> bool {
    let suffix = word.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    word.starts_with(['@', '$', '{']) || (suffix.len() < word.len() && is_among("l s y d f bd", suffix))
}

pub fn is_sequence_value(name: &str) -> bool {
    is_among("nextval currval", name)
}

/// Whether a bare word is a value that no table holds.
pub fn is_pseudo_column(word: &str, dialect: Dialect, is_hierarchical: bool) -> bool {
    let everywhere = "default current_user session_user system_user current_role current_catalog current_schema current_path \
        current_date current_time current_timestamp localtime localtimestamp";
    let own = match dialect {
        Oracle => "sysdate systimestamp rownum rowid user uid sqlerrm sqlcode sql rowcount dbtimezone sessiontimezone",
        Exasol => "sysdate systimestamp rownum rowid user current_session current_statement dbtimezone sessiontimezone",
        Redshift => "sysdate user current_user_id",
        Postgres | TSql => "user",
        Teradata => "date time user",
        BigQuery => "current_datetime _table_suffix _partitiontime _partitiondate _file_name",
        MySql => "utc_date utc_time utc_timestamp",
        Generic => "sysdate rownum",
        _ => "",
    };
    is_among(everywhere, word)
        || is_among(own, word)
        || (is_hierarchical && is_among("level connect_by_isleaf connect_by_iscycle", word))
}

/// Table functions that read files or other systems.
pub fn reads_outside(function: &str) -> bool {
    function.starts_with("read_")
        || function.ends_with("_scan")
        || is_among(
            "execute query native_query raw_query import openquery openrowset opendatasource dblink external_query identifier s3 url file remote cloud_files",
            function,
        )
}

/// The columns that a table function gives when no alias names them.
pub fn columns_of(function: &str, dialect: Dialect) -> Option<&'static str> {
    Some(match function {
        "flatten" => "seq key path index value this",
        "split_to_table" | "strtok_split_to_table" => "seq index value",
        "string_split" => "value",
        "openjson" => "key value type",
        "json_each" if dialect == Sqlite => "key value type atom id parent fullkey path",
        "json_each" | "json_each_text" | "jsonb_each" | "jsonb_each_text" | "each" => "key value",
        "json_array_elements" | "json_array_elements_text" | "jsonb_array_elements" | "jsonb_array_elements_text" => {
            "value"
        }
        "generator" => "",
        "range" if dialect == Spark => "id",
        "numbers" => "number",
        "sequence" if dialect == Trino => "sequential_number",
        "generate_series" | "range" if matches!(dialect, TSql | Sqlite | DataFusion) => "value",
        _ => return None,
    })
}

/// Table functions with one column, which takes the name of the function's alias.
pub fn gives_one_column(function: &str) -> bool {
    is_among(
        "generate_series generate_subscripts range regexp_split_to_table string_to_table regexp_matches json_object_keys jsonb_object_keys",
        function,
    )
}
