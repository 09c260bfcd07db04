//! One suite of statements for every kind of connection, and what is particular to the remote ones.
//! `.ci/engines` starts a PostgreSQL, a Trino and an S3 server, and runs the tests that need them.

mod flows;
mod harvests;
mod postgres;
mod s3;
mod statements;
mod trino;

macro_rules! on_every_engine {
    ($suite:ident: $($test:ident),* $(,)?) => {$(
        on_every_engine!($suite, $test, {
            #[test]
            #[ignore = "needs the Trino that .ci/engines starts"]
            fn trino() {
                super::$suite::$test(&Warehouse::trino());
            }
        });
    )*};
    (but Trino, $suite:ident: $($test:ident),* $(,)?) => {$(on_every_engine!($suite, $test, {});)*};
    ($suite:ident, $test:ident, { $($more:item)* }) => {
        mod $test {
            use crate::support::Warehouse;

            #[test]
            fn embedded() {
                super::$suite::$test(&Warehouse::embedded());
            }

            #[test]
            #[ignore = "needs the PostgreSQL that .ci/engines starts"]
            fn postgres() {
                super::$suite::$test(&Warehouse::postgres());
            }

            $($more)*
        }
    };
}

on_every_engine![
    but Trino, flows:
    a_flow_stamps_joined_rows_and_keeps_rejects,
    each_load_mode_is_whole_or_nothing,
    an_adopted_table_shows_kaireons_stamps,
    a_load_does_not_cut_fractions_off,
    a_random_value_is_drawn_once_for_all_targets,
];

on_every_engine![harvests: a_database_is_harvested_changed_and_diffed];

on_every_engine![
    statements:
    a_write_records_its_edges_and_its_table,
    merge_update_and_delete_change_rows,
    edges_follow_renames_and_end_with_drops,
    a_table_made_from_itself_keeps_where_its_columns_came_from,
    what_fails_or_does_nothing_records_nothing,
    a_query_cannot_write,
    values_keep_their_types_and_parameters_stay_values,
    results_are_limited_and_carry_curation,
    hanging_up_cancels,
];
