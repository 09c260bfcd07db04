//! Whether two spellings of a column's type mean the same.

const SYNONYMS: [&[&str]; 12] = [
    &["integer", "int", "int4", "serial"],
    &["bigint", "int8", "bigserial"],
    &["smallint", "int2", "smallserial"],
    &["decimal", "numeric", "dec", "number"],
    &["double", "double precision", "float8"],
    &["real", "float4"],
    &["boolean", "bool"],
    &["varchar", "character varying", "varchar2"],
    &["char", "character", "bpchar"],
    &["timestamp", "timestamp without time zone"],
    &["timestamptz", "timestamp with time zone"],
    &["time", "time without time zone"],
];
/// What a system may report of a column that was declared as another of its family.
const FAMILIES: [&[&str]; 2] = [&["varchar", "text", "string"], &["double", "float"]];

/// `is_reported` if the old type is a system's own account of what was declared, which fills in sizes and renames.
pub fn is_same(old: &str, new: &str, is_reported: bool) -> bool {
    let ((old_name, old_size), (new_name, new_size)) = (parts(old), parts(new));
    let are_kin = FAMILIES.iter().any(|family| family.contains(&&*old_name) && family.contains(&&*new_name));
    // Exasol and Snowflake keep every whole number as a decimal.
    let is_whole = old_name == "decimal"
        && old_size.ends_with(",0")
        && ["integer", "bigint", "smallint", "tinyint"].contains(&&*new_name);
    match is_reported {
        true => is_whole || (old_name == new_name || are_kin) && (new_size.is_empty() || old_size == new_size),
        false => (old_name, old_size) == (new_name, new_size),
    }
}

/// The name, and what stands in brackets.
fn parts(data_type: &str) -> (String, String) {
    let lower = data_type.to_lowercase();
    let (start, rest) = lower.split_once('(').unwrap_or((&lower, ""));
    let (size, end) = rest.rsplit_once(')').unwrap_or_default();
    let words = start.split_whitespace().chain(end.split_whitespace()).filter(|word| !["utf8", "ascii"].contains(word));
    let name = Vec::from_iter(words).join(" ");
    let name = SYNONYMS.iter().find(|names| names.contains(&&*name)).map_or(name, |names| names[0].to_owned());
    let size = size.replace(' ', "");
    let size = if name == "decimal" && !size.is_empty() && !size.contains(',') { size + ",0" } else { size };
    (name, size)
}
