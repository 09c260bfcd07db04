//! Where MicroStrategy meets the warehouse: the expressions of facts and attribute forms, and SQL of its own.

use catchment_model::{
    lineage::Derivation,
    naming::{Layout, Path, Platform, column_key},
    observation::Slot,
    sql::{Output, StatementKind},
};
use serde_json::Value;

use super::{
    definitions::{column_names, id_of, list, objects, sql_of},
    tracing::Tracer,
};
use crate::{harvest::gathering::identified, sql_lineage};

impl Tracer<'_> {
    /// Each expression may be read from any of its tables, so each of those is a source.
    pub fn mapped(&mut self, column: &str, expressions: &Value) {
        self.column(column);
        for mapping in list(expressions) {
            let expression = &mapping["expression"];
            let is_copy = expression["tree"]["type"] == "column_reference";
            let how = if is_copy { Derivation::Identity } else { Derivation::Transformation };
            for table in list(&mapping["tables"]).iter().filter_map(id_of) {
                let Some((source, known)) = self.table(table) else { continue };
                for name in column_names(expression) {
                    let name =
                        known.iter().find(|own| column_key(own) == column_key(name)).map_or(name, String::as_str);
                    self.edge(source, name, Some(column), how, expression["text"].as_str());
                }
            }
        }
    }

    pub fn logical_view(&mut self, physical: &Value) {
        let names = physical_columns(physical);
        names.iter().for_each(|name| self.column(name));
        self.query(physical, |result| vec![result.to_owned()]);
    }

    pub fn free_form(&mut self, table: &Value) {
        let units: Vec<&Value> = ["attributes", "metrics"].iter().flat_map(|kind| list(&table[kind])).collect();
        if units.is_empty() {
            return self.logical_view(&table["physicalTable"]);
        }
        units.iter().filter_map(|unit| unit["name"].as_str()).for_each(|name| self.column(name));
        self.query(&table["physicalTable"], |result| {
            let is_result = |name: &str| column_key(name) == column_key(result);
            let texts = |unit| objects(unit).filter_map(|object| object["expression"]["text"].as_str());
            let readers = units.iter().filter(|unit| column_names(unit).into_iter().chain(texts(unit)).any(is_result));
            readers.filter_map(|unit| Some(unit["name"].as_str()?.to_owned())).collect()
        });
    }

    /// `readers` gives the columns that take a column of the statement's result, which is named by its place.
    fn query(&mut self, physical: &Value, readers: impl Fn(&str) -> Vec<String>) {
        let (sql, analyser) = (sql_of(physical).unwrap_or_default(), self.shapes.analyser(self.warehouse));
        let analysis = analyser.analyse(&sql);
        self.traced.sql = Some(identified(sql_lineage::text(sql.trim(), &analysis), analyser.dialect));
        let result: Option<Output> = analysis.lineage.into_iter().rfind(|output| output.kind == StatementKind::Query);
        self.traced.is_partial |= result.is_none();
        let Some(result) = result else { return };
        let declared = physical_columns(physical);
        let sources = sql_lineage::sources(&result, |table| self.gathering.table(self.warehouse, table.path()));
        self.traced.sources.nodes.extend(sources.nodes);
        for edge in sources.columns {
            let Some(parsed) = &edge.target_column else {
                self.traced.sources.columns.insert(edge);
                continue;
            };
            let by_name = declared.iter().find(|name| column_key(name) == column_key(parsed));
            let by_place = || declared.get(result.columns.iter().position(|name| &**name == parsed)?);
            for reader in readers(by_name.or_else(by_place).copied().unwrap_or(parsed)) {
                self.edge(edge.source, &edge.source_column, Some(&reader), edge.how, edge.expression.as_deref());
            }
        }
    }

    /// The node behind a logical table, and its columns as the warehouse spells them.
    fn table(&mut self, id: &str) -> Option<(Slot, Vec<String>)> {
        let physical = &self.definition(id)?["physicalTable"];
        if sql_of(physical).is_some() {
            return Some((self.node(id)?, Vec::new()));
        }
        let Some(path) = self.physical_path(physical) else {
            self.traced.gaps.push(format!("its table {id} names no physical table"));
            return None;
        };
        let known = self.shapes.get(&path).unwrap_or_default().iter().map(|column| column.name.clone()).collect();
        Some((self.gathering.table(self.warehouse, path)?, known))
    }

    fn physical_path(&self, physical: &Value) -> Option<Path> {
        let given = |field: &str| Some(physical[field].as_str()?.trim_matches('.')).filter(|text| !text.is_empty());
        let (name, warehouse) = (given("tableName")?, self.warehouse);
        let schema = given("tablePrefix").or(given("namespace")).or(warehouse.default_schema.as_deref());
        let mut segments = schema.map_or_default(|schema| Path::parse(schema).segments().to_vec());
        if (Platform::of(&warehouse.kind).layout, segments.len()) == (Layout::Tables(3), 1) {
            segments.splice(..0, warehouse.default_catalog.clone());
        }
        segments.push(name.to_owned());
        // MicroStrategy does not quote names, so a warehouse that folds them may hold another case.
        let spellings =
            [str::to_owned, str::to_lowercase].map(|spell| Path::new(segments.iter().map(|segment| spell(segment))));
        let found = spellings.iter().flatten().find(|path| self.shapes.get(path).is_some());
        found.or(spellings[0].as_ref()).cloned()
    }
}

fn physical_columns(physical: &Value) -> Vec<&str> {
    let name = |column| -> Option<&str> {
        let column: &Value = column;
        column["columnName"].as_str().or(column["name"].as_str()).or(column["information"]["name"].as_str())
    };
    list(&physical["columns"]).iter().filter_map(name).collect()
}
