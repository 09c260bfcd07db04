//! Follows the columns of a table that the script made through `ALTER TABLE`.

use std::collections::BTreeMap;

use catchment_model::sql::{DiagnosticKind, StatementKind};
use sqlparser::ast::{Ident, ObjectName};

use super::{
    Resolver, last_ident,
    origins::Origins,
    scope::{Field, Relation, Scope, is_open},
};
use crate::syntax::{Alteration, Place};

impl<'a> Resolver<'a> {
    /// The output moves no data: it lists the table's new columns, each with edges from the old ones.
    pub(super) fn alter(&mut self, name: &ObjectName, alterations: &'a [Alteration]) {
        let table = self.session.table(name);
        if !self.shape(&table).is_made_here {
            return;
        }
        let (_, mut fields) = self.table_fields(&table);
        let mut types = BTreeMap::new();
        for alteration in alterations {
            if !self.budget.spend(1 + fields.len() / 16) {
                return;
            }
            match alteration {
                Alteration::Add(name, _) if self.place_of(&fields, name).is_some() => {}
                Alteration::Add(name, place) => {
                    self.put(&mut fields, Field::named(self.name(name), Origins::default()), place, None);
                }
                Alteration::Drop(name) => drop(self.take(&mut fields, name)),
                Alteration::Change(old, new, place) => {
                    let renamed = Field::named(self.name(new), self.column_of(&fields, old));
                    let former = self.take(&mut fields, old);
                    self.put(&mut fields, renamed, place, former);
                }
                Alteration::Compute(name, formula) => {
                    let origins = self.value(formula, &Scope::over(self.copy(&fields), None));
                    let former = self.take(&mut fields, name);
                    self.put(&mut fields, Field::named(self.name(name), origins), &None, former);
                }
                Alteration::Type(name, data_type) => drop(types.insert(self.name(name).text, data_type.clone())),
                Alteration::Unknown => {
                    let message = format!("the columns of {table} are not followed through this change");
                    return self.report(DiagnosticKind::Opaque, last_ident(name), message);
                }
            }
        }
        let open = is_open(&fields);
        fields.retain(|field| field.column().is_some());
        let output = self.emit(StatementKind::Other, Some(table), &fields);
        output.open = open;
        output.types.extend(types);
    }

    fn place_of(&self, fields: &[Field<'a>], column: &Ident) -> Option<usize> {
        let name = self.name(column);
        fields
            .iter()
            .position(|field| field.column().and_then(|own| own.name.as_ref()).is_some_and(|own| self.same(own, &name)))
    }

    /// Removes a column, and gives where it was.
    fn take(&self, fields: &mut Relation<'a>, column: &Ident) -> Option<usize> {
        self.place_of(fields, column).inspect(|&place| drop(fields.remove(place)))
    }

    fn put(&self, fields: &mut Relation<'a>, field: Field<'a>, place: &Option<Place>, former: Option<usize>) {
        let place = match place {
            Some(Place::First) => Some(0),
            Some(Place::After(other)) => self.place_of(fields, other).map(|other| other + 1),
            None => former,
        };
        fields.insert(place.unwrap_or(fields.len()), field);
    }
}
