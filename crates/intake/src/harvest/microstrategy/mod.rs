//! MicroStrategy's objects: from dashboards, through reports, metrics, attributes and facts, to a warehouse's columns.

mod definitions;
mod schema;
mod tracing;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use catchment_model::{
    NodeKind,
    facts::Authority,
    harvest::{Item, Patterns, Reading, Unread},
    naming::Path,
};
use serde_json::Value;

use self::tracing::Tracer;
use super::{
    Setting,
    gathering::{Account, Gathering},
    shapes::Shapes,
};

pub const KIND: &str = "microstrategy";

pub struct Project {
    pub name: String,
    /// By id.
    pub objects: BTreeMap<String, Object>,
}

pub struct Object {
    pub class: Class,
    pub name: String,
    /// As the server gave it, or why it did not.
    pub definition: Result<Value, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Dashboard,
    Document,
    Report,
    Cube,
    Metric,
    Attribute,
    Fact,
    Filter,
    Table,
}

impl Class {
    /// Its folder in the catalog and its kind. A filter is no node, and a table is one only if it is made by SQL.
    fn place(self) -> (&'static str, NodeKind) {
        match self {
            Self::Dashboard | Self::Document => ("dashboards", NodeKind::Dashboard),
            Self::Report => ("reports", NodeKind::Report),
            Self::Cube => ("cubes", NodeKind::Report),
            Self::Metric => ("metrics", NodeKind::Metric),
            Self::Attribute => ("attributes", NodeKind::Attribute),
            Self::Fact => ("facts", NodeKind::Fact),
            Self::Filter | Self::Table => ("tables", NodeKind::View),
        }
    }
}

impl Object {
    /// The filters and logical tables that it uses.
    pub fn helpers(&self) -> impl Iterator<Item = (Class, &str)> {
        let of = |class, subtype| {
            let ids =
                self.definition.iter().flat_map(move |definition| definitions::references(definition, &[subtype]));
            ids.map(move |id| (class, id))
        };
        of(Class::Filter, "filter").chain(of(Class::Table, "logical_table"))
    }

    fn is_node(&self) -> bool {
        match (self.class, &self.definition) {
            (Class::Filter, _) | (Class::Table, Err(_)) => false,
            (Class::Table, Ok(table)) => definitions::sql_of(&table["physicalTable"]).is_some(),
            _ => true,
        }
    }
}

/// `warehouse` is where the physical tables are.
pub fn read(
    projects: &[Project],
    unread: Vec<Unread>,
    connection: &str,
    patterns: &Patterns,
    mut warehouse: Setting,
) -> Reading {
    let (shapes, mut gathering) = (Shapes::of(&mut warehouse), Gathering::default());
    gathering.reading.unread = unread;
    for project in projects {
        let paths = paths(project);
        for (id, object) in &project.objects {
            let part = vec![project.name.clone(), id.clone()];
            let path = paths.get(id.as_str());
            let definition = match &object.definition {
                _ if !patterns.admits(&[&project.name, object.class.place().0, &object.name]) => continue,
                Ok(definition) => definition,
                Err(cause) => {
                    gathering.reading.unread.push(Unread { part, cause: format!("{}: {cause}", object.name) });
                    continue;
                }
            };
            let Some(slot) = path.and_then(|path| gathering.slot(connection, KIND, path.clone())) else { continue };
            let tracer = Tracer::new(project, &paths, connection, &warehouse, &shapes, &mut gathering);
            let traced = tracer.trace(object, definition);
            if let Some(gap) = traced.gaps.first() {
                gathering.reading.problems.push(format!("{}.{}: {gap}", project.name, object.name));
            }
            if traced.is_partial {
                gathering.reading.partial.insert(slot);
            }
            gathering.reading.into.insert(slot, traced.sources);
            let description = definition["information"]["description"].as_str().or(definition["description"].as_str());
            let item = Item { kind: object.class.place().1, part, key: Some(format!("{}/{id}", project.name)) };
            let account =
                Account { item, columns: traced.columns, description: description.map(String::from), sql: traced.sql };
            gathering.describe(slot, Authority::Scan, account);
        }
    }
    gathering.reading
}

/// Objects in different folders may share a name, and are then told apart by their ids.
fn paths(project: &Project) -> HashMap<&str, Path> {
    let nodes = || project.objects.iter().filter(|(_, object)| object.is_node());
    let mut namesakes: HashMap<_, BTreeSet<&str>> = HashMap::new();
    for (id, object) in nodes() {
        namesakes.entry((object.class.place().0, &object.name)).or_default().insert(id);
    }
    let path = |id: &str, object: &Object| {
        let (folder, name) = (object.class.place().0, &object.name);
        let name = if namesakes[&(folder, name)].len() > 1 { format!("{name} [{id}]") } else { name.clone() };
        Path::new([project.name.as_str(), folder, &name])
    };
    nodes().filter_map(|(id, object)| Some((id.as_str(), path(id, object)?))).collect()
}
