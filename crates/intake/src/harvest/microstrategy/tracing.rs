//! The columns of dashboards, reports and metrics, and the objects that each is made from.

use std::collections::{BTreeSet, HashMap};

use catchment_model::{
    facts::{Column, SqlText},
    lineage::Derivation,
    naming::Path,
    observation::{ColumnSource, Slot, Sources},
};
use serde_json::Value;

use super::{
    Class, KIND, Object, Project,
    definitions::{id_of, list, references, units},
};
use crate::harvest::{Setting, gathering::Gathering, shapes::Shapes};

const VALUES: [&str; 3] = ["fact", "attribute", "metric"];

pub struct Tracer<'a> {
    project: &'a Project,
    paths: &'a HashMap<&'a str, Path>,
    connection: &'a str,
    pub warehouse: &'a Setting,
    pub shapes: &'a Shapes,
    pub gathering: &'a mut Gathering,
    pub traced: Traced,
}

#[derive(Default)]
pub struct Traced {
    pub columns: Vec<Column>,
    pub sources: Sources<Slot>,
    pub sql: Option<SqlText>,
    /// What it uses that could not be followed.
    pub gaps: Vec<String>,
    /// Some of that may be there again next time.
    pub is_partial: bool,
}

impl<'a> Tracer<'a> {
    pub fn new(
        project: &'a Project,
        paths: &'a HashMap<&'a str, Path>,
        connection: &'a str,
        warehouse: &'a Setting,
        shapes: &'a Shapes,
        gathering: &'a mut Gathering,
    ) -> Self {
        Self { project, paths, connection, warehouse, shapes, gathering, traced: Traced::default() }
    }

    pub fn trace(mut self, object: &Object, definition: &'a Value) -> Traced {
        match object.class {
            Class::Dashboard | Class::Document => self.dashboard(definition),
            Class::Report | Class::Cube => self.dataset(definition),
            Class::Metric => self.metric(&object.name, definition),
            Class::Attribute => self.attribute(&object.name, definition),
            Class::Fact => self.mapped(&object.name, &definition["expressions"]),
            Class::Table => self.logical_view(&definition["physicalTable"]),
            Class::Filter => {}
        }
        self.traced
    }

    fn dashboard(&mut self, definition: &Value) {
        for dataset in list(&definition["datasets"]) {
            let source = id_of(dataset).and_then(|id| self.node(id));
            let offered = id_of(dataset).and_then(|id| self.definition(id)).map_or_default(dataset_units);
            self.traced.sources.nodes.extend(source);
            for (id, name) in units(&dataset["availableObjects"]) {
                self.column(name);
                // A dashboard may show a unit under a name of its own.
                let theirs =
                    offered.iter().find(|unit| unit.0 == id).or_else(|| offered.iter().find(|unit| unit.1 == name));
                match source.zip(theirs) {
                    Some((source, (_, column))) => self.edge(source, column, Some(name), Derivation::Identity, None),
                    None => self.traced.gaps.push(format!("{name} is not one of its dataset's attributes or metrics")),
                }
            }
        }
    }

    fn dataset(&mut self, definition: &'a Value) {
        let from = &definition["dataSource"];
        if definition["sourceType"] == "custom_sql_free_form" {
            return self.free_form(&from["table"]);
        }
        let cube = id_of(&from["cube"]).and_then(|id| self.node(id));
        self.traced.sources.nodes.extend(cube);
        for (id, name) in dataset_units(definition) {
            self.column(name);
            match cube {
                Some(cube) => self.edge(cube, name, Some(name), Derivation::Identity, None),
                None => self.made_from(id, Some(name), Derivation::Identity, None),
            }
        }
        [&definition["filter"], &from["filter"], &definition["grid"]["viewFilter"]]
            .into_iter()
            .for_each(|filter| self.filter(filter));
    }

    fn metric(&mut self, name: &str, definition: &'a Value) {
        self.column(name);
        let expression = &definition["expression"];
        let aggregates = !references(expression, &VALUES[..2]).is_empty();
        let how = if aggregates { Derivation::Aggregation } else { Derivation::Transformation };
        for id in references(expression, &VALUES) {
            self.made_from(id, Some(name), how, expression["text"].as_str());
        }
        self.filter(&definition["conditionality"]["filter"]);
    }

    fn attribute(&mut self, name: &str, definition: &Value) {
        list(&definition["forms"]).iter().for_each(|form| self.mapped(&form_column(name, form), &form["expressions"]));
    }

    /// Filters may be made of filters, and each is followed once.
    fn filter(&mut self, filter: &'a Value) {
        let (mut pending, mut seen) = (vec![filter], BTreeSet::new());
        while let Some(filter) = pending.pop() {
            references(filter, &VALUES).into_iter().for_each(|id| self.made_from(id, None, Derivation::Filter, None));
            let inner = references(filter, &["filter"]).into_iter().filter(|&id| seen.insert(id));
            pending.extend(inner.filter_map(|id| self.definition(id)));
        }
    }

    /// An edge from each column of a fact, an attribute or a metric.
    fn made_from(&mut self, id: &str, target: Option<&str>, how: Derivation, expression: Option<&str>) {
        let (Some(source), Some(object)) = (self.node(id), self.project.objects.get(id)) else { return };
        self.traced.sources.nodes.insert(source);
        let columns = match object.class {
            Class::Attribute => {
                let forms = self.definition(id).map_or_default(|attribute| list(&attribute["forms"]));
                forms.iter().map(|form| form_column(&object.name, form)).collect()
            }
            _ => vec![object.name.clone()],
        };
        columns.iter().for_each(|column| self.edge(source, column, target, how, expression));
    }

    pub fn column(&mut self, name: &str) {
        if self.traced.columns.iter().all(|column| column.name != name) {
            self.traced.columns.push(Column::untyped(name));
        }
    }

    pub fn edge(
        &mut self,
        source: Slot,
        column: &str,
        target: Option<&str>,
        how: Derivation,
        expression: Option<&str>,
    ) {
        self.traced.sources.nodes.insert(source);
        self.traced.sources.columns.insert(ColumnSource {
            source,
            source_column: column.to_owned(),
            target_column: target.map(String::from),
            how,
            expression: expression.filter(|_| how != Derivation::Identity).map(String::from),
        });
    }

    pub fn node(&mut self, id: &str) -> Option<Slot> {
        let slot = self.paths.get(id).and_then(|path| self.gathering.slot(self.connection, KIND, path.clone()));
        if slot.is_none() {
            self.traced.gaps.push(format!("it uses the object {id}, which the project does not list"));
        }
        slot
    }

    pub fn definition(&mut self, id: &str) -> Option<&'a Value> {
        let object = self.project.objects.get(id)?;
        if object.definition.is_err() {
            self.traced.is_partial = true;
            self.traced.gaps.push(format!("it uses {}, which could not be read", object.name));
        }
        object.definition.as_ref().ok()
    }
}

fn form_column(attribute: &str, form: &Value) -> String {
    format!("{attribute}@{}", form["name"].as_str().unwrap_or("ID"))
}

/// The attributes and metrics of a report or a cube.
fn dataset_units(definition: &Value) -> Vec<(&str, &str)> {
    let (from, mut all) = (&definition["dataSource"], Vec::new());
    let own = ["attributes", "metrics"].iter().flat_map(|kind| list(&from["table"][kind]));
    all.extend(own.filter_map(|unit| Some((id_of(unit).unwrap_or_default(), unit["name"].as_str()?))));
    for template in [&from["dataTemplate"], &definition["template"], &definition["grid"]["viewTemplate"]] {
        let unlisted = |(id, _): &(&str, &str)| all.iter().all(|(known, _)| known != id);
        let more: Vec<_> = units(template).into_iter().filter(unlisted).collect();
        all.extend(more);
    }
    all
}
