//! A subquery or a window can bear on every row, so listing its rows beside each would take quadratic space. Instead a row
//! carries only the values that it depends on. A *sequel*, run afterwards, finds the rows for the values that were wanted.

use std::{rc::Rc, sync::Arc};

use datafusion::{
    arrow::{
        array::{ArrayRef, RecordBatch, UInt32Array},
        compute::cast,
        datatypes::{DataType, Field, Schema},
    },
    catalog::TableProvider,
    common::{Result, TableReference},
    datasource::{MemTable, provider_as_source},
    logical_expr::{ExprSchemable, LogicalPlan, LogicalPlanBuilder},
    prelude::{Expr, lit, r#struct},
};

use super::marking::{Mark, Marked, Marker, Meaning, with_column};

pub struct Sequel {
    pub bindings: Bindings,
    /// Joined to the bindings.
    pub rows: Marked,
}

/// A table of the values that a sequel is run for. It is empty until they are known.
pub struct Bindings {
    table: Arc<MemTable>,
    pub plan: LogicalPlan,
    /// The column that numbers its rows, and then one for each value.
    pub columns: Vec<String>,
    /// There are no values, so the sequel finds the same for every row.
    pub is_constant: bool,
}

impl Bindings {
    pub async fn fill(&self, values: Vec<ArrayRef>) -> Result<()> {
        let schema = self.table.schema();
        let numbers: ArrayRef = Arc::new(UInt32Array::from_iter_values(0..values[0].len() as u32));
        let columns = [numbers].into_iter().chain(values).zip(schema.fields());
        let columns = columns.map(|(values, field)| cast(&values, field.data_type())).collect::<Result<_, _>>()?;
        *self.table.batches[0].write().await = vec![RecordBatch::try_new(schema, columns)?];
        Ok(())
    }

    pub fn beside(&self, rows: LogicalPlan) -> Result<LogicalPlan> {
        if self.is_constant {
            return with_column(rows, lit(0_u32).alias(&self.columns[0]));
        }
        LogicalPlanBuilder::from(self.plan.clone()).cross_join(rows)?.build()
    }
}

impl Marker {
    /// Has the rows carry `values`, for a sequel that `find` makes from the table of them.
    pub fn with_sequel(
        &self,
        mut rows: Marked,
        mut values: Vec<Expr>,
        find: impl FnOnce(&Bindings) -> Result<Marked>,
    ) -> Result<Marked> {
        let is_constant = values.is_empty();
        if is_constant {
            values.push(lit(true));
        }
        let mut fields = vec![Field::new(self.fresh_name(), DataType::UInt32, true)];
        for value in &values {
            fields.push(Field::new(self.fresh_name(), value.get_type(rows.plan.schema())?, true));
        }
        let columns = fields.iter().map(|field| field.name().clone()).collect();
        let table = Arc::new(MemTable::try_new(Arc::new(Schema::new(fields)), vec![Vec::new()])?);
        let name = TableReference::bare(self.fresh_name());
        let plan = LogicalPlanBuilder::scan(name, provider_as_source(table.clone()), None)?.build()?;
        let bindings = Bindings { table, plan, columns, is_constant };
        let found = find(&bindings)?;
        if found.marks.is_empty() {
            return Ok(rows);
        }
        let column = self.fresh_name();
        let plan = with_column(rows.plan, r#struct(values).alias(&column))?;
        rows.marks.push(Mark { column, meaning: Meaning::Sequel(Rc::new(Sequel { bindings, rows: found })) });
        Ok(Marked { plan, marks: rows.marks })
    }
}
