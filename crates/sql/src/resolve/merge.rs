//! `MERGE`.

use catchment_model::{
    lineage::Derivation::{Filter, Join},
    sql::StatementKind,
};
use sqlparser::ast::{Merge, MergeAction, MergeInsertKind, MergeUpdateKind, TableFactor};

use super::{
    Resolver, last_ident,
    scope::{Field, Name, Relation, Scope, Source, is_open},
};

impl<'a> Resolver<'a> {
    pub(super) fn merge_into(&mut self, merge: &'a Merge, outer: Option<&Scope<'_, 'a>>) -> Option<Relation<'a>> {
        let TableFactor::Table { name, .. } = &merge.table else { return None };
        // The values of an insert can see only the source.
        let (mut incoming, mut both) = (Scope::within(outer), Scope::within(outer));
        self.add_factor(&merge.source, false, &mut incoming);
        let table = self.with_targets(&[&merge.table], |this| this.add_factor(&merge.table, false, &mut both)).pop()?;
        incoming.sources.iter().for_each(|source| both.add(source.clone()));
        self.influences(Join, [&*merge.on], &both);
        let mut fields = Vec::new();
        for clause in &merge.clauses {
            match &clause.action {
                MergeAction::Insert(insert) => {
                    self.influences(Filter, clause.predicate.iter().chain(&insert.insert_predicate), &incoming);
                    let given = match &insert.kind {
                        MergeInsertKind::Values(values) => self.values(values, Some(&incoming)),
                        MergeInsertKind::Row => self.copy(&incoming.fields),
                        MergeInsertKind::Wildcard => {
                            fields.extend(self.namesakes_in(&both.sources[0], &incoming.fields));
                            continue;
                        }
                    };
                    fields.extend(self.place(given, insert.columns.iter().filter_map(last_ident).collect(), name));
                }
                MergeAction::Update(update) => {
                    let conditions = [&clause.predicate, &update.update_predicate, &update.delete_predicate];
                    self.influences(Filter, conditions.into_iter().flatten(), &both);
                    fields.extend(match &update.kind {
                        MergeUpdateKind::Set(assignments) => self.assignments(assignments, &both),
                        MergeUpdateKind::Wildcard => self.namesakes_in(&both.sources[0], &incoming.fields),
                    });
                }
                MergeAction::Delete { .. } | MergeAction::DoNothing { .. } => {
                    self.influences(Filter, &clause.predicate, &both)
                }
            }
        }
        Some(self.finish_change(StatementKind::Merge, table, fields, both, (&None, &merge.output)))
    }

    /// Spark's `SET *` and `INSERT *` fill each column from its namesake.
    fn namesakes_in(&mut self, target: &Source<'a>, incoming: &[Field<'a>]) -> Relation<'a> {
        if is_open(&target.fields) {
            return self.copy(incoming);
        }
        let names: Vec<_> = self.copy(&target.fields).iter().filter_map(|field| field.column()?.name.clone()).collect();
        let column = |name: Name| {
            let origins = self.accept(self.find(incoming, &name), &name, None, || name.text.to_string());
            Field::named(name, origins)
        };
        names.into_iter().map(column).collect()
    }
}
