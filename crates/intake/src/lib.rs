pub mod dbt;
pub mod sql_lineage;
