//! An entity is a view whose rows are records, each known by a key.

use catchment_model::NodeKind;
use datafusion::{
    arrow::datatypes::DataType,
    common::ScalarValue,
    datasource::provider_as_source,
    logical_expr::LogicalPlanBuilder,
    prelude::{cast, ident},
    sql::parser::Statement as Parsed,
};
use sqlparser::ast::{ObjectName, Statement};

use super::super::{
    Attempt, Change, Outcome, Question, Run, aliasing::spelt_out, reading::table_of_texts, refusal, tracing::is_among,
};
use crate::tables::{Definition, Entity, Role, StoredTable};

impl Run<'_> {
    pub async fn create_entity(
        &self,
        name: &ObjectName,
        or_replace: bool,
        entity: Entity,
        body: &str,
    ) -> Attempt<Outcome> {
        let sql = format!("CREATE VIEW {} AS {body}", self.scope().name(name)?.to_sql());
        let sql = spelt_out(&sql, &self.job.default_schema).unwrap_or(sql);
        let Parsed::Statement(statement) = self.parse(&sql)? else {
            return Err(refusal("an entity's body is a query"));
        };
        let Statement::CreateView(create) = *statement else { return Err(refusal("an entity's body is a query")) };
        self.makes_way(name, NodeKind::Entity, or_replace, false)?;
        let view = self.define_view(create, &sql).await?;
        for column in [&entity.key].into_iter().chain(&entity.title).chain(&entity.time) {
            if view.schema()?.field_with_name(column).is_err() {
                return Err(refusal(format!("the query of {} gives no column called {column:?}", entity.name)));
            }
        }
        if view.schema()?.field_with_name(&entity.key)?.data_type().is_nested() {
            return Err(refusal(format!("the key {:?} is a list or a struct; make it one value", entity.key)));
        }
        let definition = Definition { kind: NodeKind::Entity, role: Some(Role::Entity(entity)), ..view };
        Ok(Outcome { plain_sql: Some(sql), ..Outcome::of(Change::Replace(definition), None) })
    }

    /// The key and title of the record that has this key, if there is one.
    pub async fn record(
        &self,
        table: &StoredTable,
        entity: &Entity,
        key: &str,
    ) -> Attempt<Option<(String, Option<String>)>> {
        let rows = self.provider(table, 0).await?;
        let wanted =
            ScalarValue::try_from_string(key.to_owned(), rows.schema().field_with_name(&entity.key)?.data_type());
        let columns = [&entity.key].into_iter().chain(&entity.title).enumerate();
        let plan = LogicalPlanBuilder::scan("records", provider_as_source(rows), None)?
            .filter(is_among(ident(&entity.key), wanted.into_iter().collect()))?
            .project(columns.map(|(place, name)| cast(ident(name), DataType::Utf8).alias(format!("\0{place}"))))?;
        let found = self.rows_of(&self.scope(), plan.limit(0, Some(1))?.build()?).await?.values;
        let mut found = found.iter().flatten().map(|value| value.map(str::to_owned));
        Ok(found.next().flatten().map(|key| (key, found.next().flatten())))
    }

    pub fn show_model(&self) -> Attempt<Outcome> {
        let tables = self.ask(Question::Listing)?.into_iter().flatten();
        let rows = tables.filter_map(|table| {
            let Entity { kind, key, time, description, .. } = table.definition.entity()?.clone();
            let time = Some(time.join(", ")).filter(|time| !time.is_empty());
            Some([Some(self.short_name(&table)), kind, Some(key), time, Some("view".into()), description])
        });
        let rows = table_of_texts(["name", "is", "key", "time", "stored", "description"], rows, self.job.limit);
        Ok(Outcome { rows, ..Outcome::default() })
    }
}
