use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use wildmatch::WildMatch;

/// Globs that choose what a source harvests. Each is tried, in any case, on every run of a name's segments: `tmp_*`
/// matches a schema or a table, and `sales.*` all in that schema.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Patterns {
    /// With none, everything.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Patterns {
    pub fn admits(&self, name: &[impl AsRef<str>]) -> bool {
        (self.include.is_empty() || any_matches(&self.include, name)) && !self.excludes(name)
    }

    /// If it holds for a catalog or a schema, it does for all within.
    pub fn excludes(&self, name: &[impl AsRef<str>]) -> bool {
        any_matches(&self.exclude, name)
    }
}

fn any_matches(globs: &[String], name: &[impl AsRef<str>]) -> bool {
    let name: Vec<&str> = name.iter().map(AsRef::as_ref).collect();
    let runs = || (1..=name.len()).flat_map(|length| name.windows(length));
    globs
        .iter()
        .map(|glob| WildMatch::new_case_insensitive(glob))
        .any(|glob| runs().any(|run| glob.matches(&run.join("."))))
}
