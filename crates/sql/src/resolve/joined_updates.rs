//! MySQL's `UPDATE a JOIN b SET ...`, which changes every table that it assigns to.

use catchment_model::{
    lineage::Derivation::Filter,
    sql::{DiagnosticKind, StatementKind},
};
use sqlparser::ast::{Assignment, AssignmentTarget, ObjectName, TableFactor, TableWithJoins, Update};

use super::{
    Resolver,
    expression::idents_of,
    last_ident,
    lookup::Found,
    origins::TableId,
    scope::{Scope, Source},
};

/// A real table in the join.
struct Member<'s, 'a> {
    table: TableId,
    source: &'s Source<'a>,
    assignments: Vec<&'a Assignment>,
}

impl<'a> Resolver<'a> {
    pub(super) fn joined_update(
        &mut self,
        update: &'a Update,
        items: &[&'a TableWithJoins],
        outer: Option<&Scope<'_, 'a>>,
    ) {
        // Which tables are only read is not known until the assignments have been placed.
        let factors = factors(&update.table);
        let tables: Vec<_> = factors.iter().copied().filter(|factor| self.real_table(factor).is_some()).collect();
        let mut scope = Scope::within(outer);
        self.with_targets(&tables, |this| this.from(items.iter().copied(), &mut scope));
        self.influences(Filter, &update.selection, &scope);
        let member = |(factor, source)| {
            let table = self.session.table(self.real_table(factor)?);
            Some(Member { table: self.register.table(&table), source, assignments: Vec::new() })
        };
        let mut members: Vec<_> = factors.into_iter().zip(&scope.sources).filter_map(member).collect();
        for assignment in &update.assignments {
            match self.owner(assignment, &members, &scope) {
                Some(place) => members[place].assignments.push(assignment),
                None => drop(self.apart(|this| this.value(&assignment.value, &scope))),
            }
        }
        let (written, unchanged): (Vec<_>, Vec<_>) = members.iter().partition(|member| !member.assignments.is_empty());
        unchanged.iter().for_each(|member| self.read(member.table));
        let shared = std::mem::take(&mut self.influence);
        for target in &written {
            if self.budget.spend(shared.len() + written.len()) {
                self.influence.clone_from(&shared);
                let others = written.iter().filter(|other| !std::ptr::eq(**other, *target));
                others.for_each(|other| self.read(other.table));
            }
            let values = |assignment: &&'a Assignment| self.assignments(std::slice::from_ref(*assignment), &scope);
            let fields = target.assignments.iter().flat_map(values).collect();
            self.finish_change(StatementKind::Update, target.table, fields, Scope::default(), (&None, &None));
            self.influence.clear();
        }
    }

    fn real_table(&self, factor: &'a TableFactor) -> Option<&'a ObjectName> {
        let TableFactor::Table { name, args: None, .. } = factor else { return None };
        let is_cte = matches!(&self.path(name)[..], [only] if self.ctes.get(&self.key(only)).is_some_and(|ctes| !ctes.is_empty()));
        (!is_cte).then_some(name)
    }

    /// Which member has the column that is assigned to.
    fn owner(&mut self, assignment: &Assignment, members: &[Member<'_, 'a>], scope: &Scope<'_, 'a>) -> Option<usize> {
        let name = match &assignment.target {
            AssignmentTarget::ColumnName(name) => name,
            AssignmentTarget::Tuple(names) => names.first()?,
        };
        let parts: Vec<_> = idents_of(name).into_iter().map(|ident| self.name(ident)).collect();
        let (column, qualifier) = parts.split_last()?;
        self.budget.spend(members.len()).then_some(())?;
        let those = |fits: &dyn Fn(&Source<'a>) -> bool| -> Vec<_> {
            (0..members.len()).filter(|&place| fits(members[place].source)).collect()
        };
        let owners = if qualifier.is_empty() {
            Some(those(&|source| matches!(self.find(&source.fields, column), Found::Column(_))))
                .filter(|known| !known.is_empty())
                .unwrap_or_else(|| those(&|source| !matches!(self.find(&source.fields, column), Found::Nothing)))
        } else {
            let named = self.source(qualifier, scope);
            those(&|source| named.is_some_and(|named| std::ptr::eq(named, source)))
        };
        let (kind, subject) = match owners[..] {
            [only] => return Some(only),
            [] => (DiagnosticKind::UnknownColumn, "no table that can be updated has"),
            _ => (DiagnosticKind::AmbiguousColumn, "more than one table could have"),
        };
        self.report(kind, last_ident(name), format!("{subject} the column {name}"));
        None
    }
}

/// The items of a join, one for each source that it adds to a scope.
pub fn factors(item: &TableWithJoins) -> Vec<&TableFactor> {
    let own = [&item.relation].into_iter().chain(item.joins.iter().map(|join| &join.relation));
    own.flat_map(|factor| match factor {
        TableFactor::NestedJoin { table_with_joins, alias: None } => factors(table_with_joins),
        _ => vec![factor],
    })
    .collect()
}
