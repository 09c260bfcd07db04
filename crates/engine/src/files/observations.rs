//! What the catalog is told of files and registrations.

use catchment_model::{
    NodeKind, Timestamp,
    facts::{Authority, Column, Fact, SqlText, Statistics},
    files::FileColumn,
    lineage::{Derivation, WriterKind},
    naming::{Name, Titled},
    observation::{ColumnSource, Lifecycle, Lineage, Nodes, Observation, Scope, Sources, Writer, WriterIdentity},
};

use super::store::Registered;

/// The catalog takes a time yet to come for that of the commit, which is when these things happen.
const AT_COMMIT: Timestamp = Timestamp(i64::MAX);

/// A file has a new version. Unless `is_by_hand`, another observation says what wrote it.
pub fn version(titled: &Titled, reference: &str, bytes: u64, is_by_hand: bool) -> Observation {
    let mut nodes = Nodes::default();
    let file = nodes.slot(Name::Titled(titled.clone()));
    nodes[file].lifecycle = Some(Lifecycle::Exists);
    nodes[file].facts =
        vec![(Authority::Scan, Fact::Statistics(Statistics { bytes: Some(bytes), ..Statistics::default() }))];
    let into = is_by_hand.then(|| (file, Sources::default())).into_iter().collect();
    observation(reference, nodes, Lineage::Edges { into, replaces: Scope::Nothing })
}

pub fn deletion(titled: &Titled, reference: &str) -> Observation {
    dropped(reference, Name::Titled(titled.clone()))
}

/// A table has been filled from a file.
pub fn filling(titled: &Titled, registered: &Registered) -> Observation {
    let (mut nodes, columns) = (Nodes::default(), &registered.outline.columns);
    let (file, table) = (nodes.slot(Name::Titled(titled.clone())), nodes.slot(registered.table.dataset().node()));
    let called = |name: fn(&FileColumn) -> &String| {
        let column = |own: &FileColumn| Column {
            name: name(own).clone(),
            data_type: Some(own.data_type.clone()),
            description: None,
        };
        (Authority::Scan, Fact::Columns(columns.iter().map(column).collect()))
    };
    let rows = Statistics { rows: Some(registered.outline.rows), ..Statistics::default() };
    nodes[file].facts = vec![called(|column| &column.heading)];
    nodes[table].kind = Some(NodeKind::RegisteredTable);
    nodes[table].facts = vec![
        called(|column| &column.name),
        (Authority::Scan, Fact::Statistics(rows)),
        // A statement may have made an earlier table of this name.
        (Authority::Sql, Fact::Sql(SqlText::default())),
    ];
    let copy = |column: &FileColumn| ColumnSource {
        source: file,
        source_column: column.heading.clone(),
        target_column: Some(column.name.clone()),
        how: Derivation::Identity,
        expression: None,
    };
    let sources = Sources { nodes: [file].into(), columns: columns.iter().map(copy).collect() };
    observation(&registered.id, nodes, Lineage::Edges { into: [(table, sources)].into(), replaces: Scope::Everything })
}

pub fn unregistration(registered: &Registered) -> Observation {
    dropped(&registered.id, registered.table.dataset().node())
}

/// It takes back all that its writer said.
fn dropped(writer: &str, name: Name) -> Observation {
    let mut nodes = Nodes::default();
    let slot = nodes.slot(name);
    nodes[slot].lifecycle = Some(Lifecycle::Dropped);
    observation(writer, nodes, Lineage::Edges { into: [].into(), replaces: Scope::Everything })
}

fn observation(writer: &str, nodes: Nodes, lineage: Lineage) -> Observation {
    let identity = WriterIdentity::Named { key: writer.to_owned(), reference: writer.to_owned() };
    Observation { writer: Writer { kind: WriterKind::Registration, identity }, at: AT_COMMIT, nodes, lineage }
}
