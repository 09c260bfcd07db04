//! `UPDATE` and `DELETE`. Their target is in scope, but is not read.

use catchment_model::{
    lineage::Derivation::Filter,
    sql::{DiagnosticKind, Dialect, StatementKind},
};
use sqlparser::ast::{Delete, FromTable, Statement, TableFactor, TableWithJoins, Update, UpdateTableFromKind};

use super::{
    Resolver,
    joined_updates::factors,
    origins::TableId,
    scope::{Name, Relation, Scope},
};

impl<'a> Resolver<'a> {
    /// Records the change, and gives the rows that it returns.
    pub(super) fn change(&mut self, statement: &'a Statement, outer: Option<&Scope<'_, 'a>>) -> Relation<'a> {
        match statement {
            Statement::Insert(insert) => Some(self.insert(insert, outer)),
            Statement::Update(update) => self.update(update, outer),
            Statement::Delete(delete) => self.delete(delete, outer),
            Statement::Merge(merge) => self.merge_into(merge, outer),
            _ => None,
        }
        .unwrap_or_else(|| {
            self.report(DiagnosticKind::Opaque, None, "the target of the statement is not a named table");
            Vec::new()
        })
    }

    fn update(&mut self, update: &'a Update, outer: Option<&Scope<'_, 'a>>) -> Option<Relation<'a>> {
        let from = update
            .from
            .iter()
            .flat_map(|(UpdateTableFromKind::BeforeSet(from) | UpdateTableFromKind::AfterSet(from))| from);
        let items: Vec<_> = [&update.table].into_iter().chain(from).collect();
        let own = &update.table.relation;
        if factors(&update.table).len() > 1 {
            self.joined_update(update, &items, outer);
            return Some(Vec::new());
        }
        let (target, items) =
            self.restated(own, &items[1..]).map_or((own, &items[..]), |restated| (restated, &items[1..]));
        let mut scope = Scope::within(outer);
        let table = self.with_targets(&[target], |this| this.from(items.iter().copied(), &mut scope)).pop()?;
        let fields = self.assignments(&update.assignments, &scope);
        self.influences(Filter, &update.selection, &scope);
        Some(self.finish_change(StatementKind::Update, table, fields, scope, (&update.returning, &update.output)))
    }

    fn delete(&mut self, delete: &'a Delete, outer: Option<&Scope<'_, 'a>>) -> Option<Relation<'a>> {
        let (FromTable::WithFromKeyword(from) | FromTable::WithoutKeyword(from)) = &delete.from;
        let using: Vec<_> = delete.using.iter().flatten().collect();
        let (mut items, mut targets) = (Vec::new(), Vec::new());
        for item in from {
            let restated = self.restated(&item.relation, &using);
            items.extend(restated.is_none().then_some(item));
            targets.push(restated.unwrap_or(&item.relation));
        }
        let mut scope = Scope::within(outer);
        let mut tables = self.with_targets(&targets, |this| this.from(items.into_iter().chain(using), &mut scope));
        self.influences(Filter, &delete.selection, &scope);
        let last = tables.pop()?;
        for table in tables {
            self.emit(StatementKind::Delete, Some(self.register.name(table).clone()), &[]);
        }
        Some(self.finish_change(StatementKind::Delete, last, Vec::new(), scope, (&delete.returning, &delete.output)))
    }

    /// Runs `work`, in which these items of `FROM` are not reads, and gives their tables.
    pub(super) fn with_targets(&mut self, targets: &[&'a TableFactor], work: impl FnOnce(&mut Self)) -> Vec<TableId> {
        let names = targets.iter().filter_map(|target| match target {
            TableFactor::Table { name, args: None, .. } => Some(name),
            _ => None,
        });
        let outer = std::mem::replace(&mut self.targets, names.map(|name| (std::ptr::from_ref(name), None)).collect());
        work(self);
        let mut tables: Vec<_> = std::mem::replace(&mut self.targets, outer).into_values().flatten().collect();
        tables.sort_unstable();
        tables
    }

    /// T-SQL's `UPDATE o SET ... FROM orders o` names its target by an item of `FROM`.
    fn restated(&self, target: &'a TableFactor, from: &[&'a TableWithJoins]) -> Option<&'a TableFactor> {
        let TableFactor::Table { name, alias, .. } = target else { return None };
        self.factor_called(&alias.as_ref().map_or_else(|| self.path(name), |alias| vec![self.name(&alias.name)]), from)
    }

    fn factor_called(&self, called: &[Name], from: &[&'a TableWithJoins]) -> Option<&'a TableFactor> {
        let is = |path: Vec<Name>| {
            path.len() >= called.len() && path.iter().rev().zip(called.iter().rev()).all(|(a, b)| self.same(a, b))
        };
        let has_name = |factor: &&TableFactor| match factor {
            _ if !self.budget.spend(1) => false,
            TableFactor::Table { alias: Some(alias), .. } if is(vec![self.name(&alias.name)]) => true,
            TableFactor::Table { name, alias, .. } => {
                (alias.is_none() || self.dialect == Dialect::TSql)
                    && self.path(name).len() == called.len()
                    && is(self.path(name))
            }
            _ => false,
        };
        from.iter().flat_map(|item| factors(item)).find(has_name)
    }
}
