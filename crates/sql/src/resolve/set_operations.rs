//! `UNION`, `INTERSECT` and `EXCEPT`. Each column comes from every arm.

use std::rc::Rc;

use catchment_model::{lineage::Derivation::Identity, sql::DiagnosticKind};
use sqlparser::ast::{SetExpr, SetQuantifier};

use super::{
    Resolver,
    lookup::Found,
    origins::{Origin, Step, settle},
    scope::{Column, Field, Relation, Rest, Scope, is_open, leading},
};

pub type Arm<'a> = (SetQuantifier, &'a SetExpr);

/// The first arm of a chain, and the others in order.
pub fn arms(mut body: &SetExpr) -> (&SetExpr, Vec<Arm<'_>>) {
    let mut others = Vec::new();
    while let SetExpr::SetOperation { left, set_quantifier, right, .. } = body {
        others.push((*set_quantifier, &**right));
        body = left;
    }
    others.reverse();
    (body, others)
}

/// The arms so far. Origins are settled once at the end, so that a long chain takes linear time.
pub struct Union<'a> {
    fields: Relation<'a>,
    gained: Vec<Vec<Origin<'a>>>,
}

impl<'a> Union<'a> {
    pub fn new(fields: Relation<'a>) -> Self {
        Self { gained: vec![Vec::new(); fields.len()], fields }
    }

    pub fn finish(self) -> Relation<'a> {
        let settled = |(field, mut gained): (Field<'a>, Vec<_>)| {
            gained.extend(field.origins().iter());
            match field {
                Field::Column(column) => Field::Column(Column { origins: settle(gained), ..column }),
                Field::Rest(rest) => {
                    let mut rest = Rest { origins: settle(gained), ..Rc::unwrap_or_clone(rest) };
                    rest.tables.sort_unstable();
                    rest.tables.dedup();
                    Field::Rest(Rc::new(rest))
                }
            }
        };
        self.fields.into_iter().zip(self.gained).map(settled).collect()
    }
}

impl<'a> Resolver<'a> {
    pub(super) fn set_operation(&mut self, body: &'a SetExpr, outer: Option<&Scope<'_, 'a>>) -> Relation<'a> {
        let (first, others) = arms(body);
        let fields = self.body(first, &[], outer);
        self.combine(fields, &others, outer)
    }

    pub(super) fn combine(
        &mut self,
        first: Relation<'a>,
        others: &[Arm<'a>],
        outer: Option<&Scope<'_, 'a>>,
    ) -> Relation<'a> {
        let mut union = Union::new(first);
        for &(quantifier, arm) in others {
            let fields = self.body(arm, &[], outer);
            self.add_arm(&mut union, quantifier, fields);
        }
        union.finish()
    }

    pub(super) fn add_arm(&mut self, union: &mut Union<'a>, quantifier: SetQuantifier, arm: Relation<'a>) {
        let weight = |fields: &Relation| {
            fields.iter().map(|field| field.rest().map_or(1, |rest| 1 + rest.except.len())).sum::<usize>()
        };
        if !self.budget.spend(
            weight(&union.fields) + arm.iter().filter_map(Field::rest).map(|rest| rest.tables.len()).sum::<usize>(),
        ) {
            return;
        }
        match quantifier {
            SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName => {
                self.add_by_name(union, arm)
            }
            _ => self.add_by_position(union, &arm),
        }
    }

    fn add_by_position(&mut self, union: &mut Union<'a>, arm: &[Field<'a>]) {
        let copy = Step::implied(Identity);
        let is_alike =
            |(a, b): (&Field, &Field)| a.rest().map(|rest| &rest.tables) == b.rest().map(|rest| &rest.tables);
        if union.fields.len() == arm.len() && union.fields.iter().zip(arm).all(is_alike) {
            return union
                .gained
                .iter_mut()
                .zip(arm)
                .for_each(|(gained, field)| self.pass(field.origins(), copy, gained));
        }
        // Both arms are equally wide, so columns pair up from each end as far as the first unknown ones.
        let front = leading(&union.fields).count().min(leading(arm).count());
        let trailing = |fields: &[Field]| fields[front..].iter().rev().map_while(Field::column).count();
        let has_unknown = is_open(&union.fields) || is_open(arm);
        let back = if has_unknown { trailing(&union.fields).min(trailing(arm)) } else { 0 };
        union
            .gained
            .iter_mut()
            .zip(arm)
            .take(front)
            .for_each(|(gained, field)| self.pass(field.origins(), copy, gained));
        union
            .gained
            .iter_mut()
            .rev()
            .zip(arm.iter().rev())
            .take(back)
            .for_each(|(gained, field)| self.pass(field.origins(), copy, gained));
        if has_unknown {
            let open = if is_open(arm) { arm } else { &union.fields };
            self.report_open(open, None, "the arms of a set operation cannot be matched by position");
        } else {
            let message = format!("the arms of a set operation have {} and {} columns", union.fields.len(), arm.len());
            self.report(DiagnosticKind::ColumnCount, None, message);
        }
    }

    fn add_by_name(&mut self, union: &mut Union<'a>, arm: Relation<'a>) {
        for column in arm.iter().filter_map(Field::column) {
            let Some(name) = &column.name else { continue };
            let origins = match self.find(&union.fields, name) {
                Found::Column(_) | Found::Ambiguous if union.fields.iter().any(|field| field.is_named(name)) => {
                    continue;
                }
                Found::Inferred(rest) => self.infer(&rest, name),
                _ => Default::default(),
            };
            union.fields.push(Field::named(name.clone(), origins));
            union.gained.push(Vec::new());
        }
        for (field, gained) in union.fields.iter().zip(&mut union.gained) {
            let Some(name) = field.column().and_then(|column| column.name.as_ref()) else { continue };
            let found = self.find(&arm, name);
            if !matches!(found, Found::Nothing) {
                let origins = self.accept(found, name, None, || name.text.to_string());
                self.pass(&origins, Step::implied(Identity), gained);
            }
        }
        for added in arm.iter().filter_map(Field::rest) {
            match union.fields.iter_mut().find(|field| field.rest().is_some()) {
                Some(Field::Rest(rest)) => Rc::make_mut(rest).tables.extend(&added.tables),
                _ => {
                    union.fields.push(Field::Rest(added.clone()));
                    union.gained.push(Vec::new());
                }
            }
        }
    }
}
