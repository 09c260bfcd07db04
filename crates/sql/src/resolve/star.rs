//! `*`, and the clauses that edit what it stands for.

use std::rc::Rc;

use catchment_model::{
    lineage::Derivation::Transformation,
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::{
    ExcludeSelectItem, Ident, IdentWithAlias, ObjectName, RenameSelectItem, WildcardAdditionalOptions,
};
use wildmatch::WildMatchPattern;

use super::{
    Resolver,
    expression::idents_of,
    last_ident,
    origins::{Origins, Step},
    scope::{Field, Name, Relation, Rest, Scope, Source, is_open},
};

/// The fields of a struct, or the columns of a function: unknown in name, and all made from the same value.
pub fn fields_of(origins: Origins) -> Relation {
    vec![Field::Rest(Rc::new(Rest { origins, ..Rest::default() }))]
}

impl<'a> Resolver<'a> {
    pub(super) fn star(&mut self, qualifier: Option<&ObjectName>, scope: &Scope<'_, 'a>) -> Relation<'a> {
        let Some(qualifier) = qualifier else {
            // In Hive's `FROM t INSERT ... SELECT *`, the tables are one level out.
            let level = scope.levels().find(|level| !level.fields.is_empty() || !level.sources.is_empty());
            return self.copy(&level.unwrap_or(scope).fields);
        };
        match self.source(&self.path(qualifier), scope) {
            Some(Source { element: Some(element), .. }) if self.dialect == Dialect::BigQuery => {
                fields_of(element.clone())
            }
            Some(source) => self.copy(&source.fields),
            None => {
                let (origins, _) = self.reference(&idents_of(qualifier), scope);
                fields_of(self.merge([&origins], Step::implied(Transformation)))
            }
        }
    }

    pub(super) fn star_with(
        &mut self,
        qualifier: Option<&ObjectName>,
        options: &'a WildcardAdditionalOptions,
        scope: &Scope<'_, 'a>,
    ) -> Relation<'a> {
        let fields = self.star(qualifier, scope);
        self.apply_options(fields, options, scope)
    }

    pub(super) fn apply_options(
        &mut self,
        mut fields: Relation<'a>,
        options: &'a WildcardAdditionalOptions,
        scope: &Scope<'_, 'a>,
    ) -> Relation<'a> {
        if let Some(ilike) = &options.opt_ilike {
            self.keep_like(&mut fields, &ilike.pattern);
        }
        if let Some(excluded) = &options.opt_exclude {
            self.exclude(&mut fields, excluded);
        }
        if let Some(except) = &options.opt_except {
            [&except.first_element]
                .into_iter()
                .chain(&except.additional_elements)
                .for_each(|ident| self.drop_column(&mut fields, ident));
        }
        for replacement in options.opt_replace.iter().flat_map(|replace| &replace.items) {
            let (name, origins) = (self.name(&replacement.column_name), self.value(&replacement.expr, scope));
            self.replace(&mut fields, &name, Field::named(name.clone(), origins));
        }
        match &options.opt_rename {
            Some(RenameSelectItem::Single(rename)) => self.rename(&mut fields, rename),
            Some(RenameSelectItem::Multiple(renames)) => {
                renames.iter().for_each(|rename| self.rename(&mut fields, rename))
            }
            None => {}
        }
        fields
    }

    fn keep_like(&mut self, fields: &mut Relation<'a>, pattern: &str) {
        if is_open(fields) {
            self.report_open(fields, None, "ILIKE cannot choose among them");
        }
        let matcher = WildMatchPattern::<'%', '_'>::new_case_insensitive(pattern);
        let is_like =
            |name: &Name| self.budget.spend(1 + name.text.len() * pattern.len() / 256) && matcher.matches(&name.text);
        fields.retain(|field| field.column().and_then(|column| column.name.as_ref()).is_some_and(is_like));
    }

    pub(super) fn exclude(&mut self, fields: &mut Relation<'a>, excluded: &ExcludeSelectItem) {
        let names = match excluded {
            ExcludeSelectItem::Single(name) => std::slice::from_ref(name),
            ExcludeSelectItem::Multiple(names) => names,
        };
        names.iter().filter_map(last_ident).for_each(|ident| self.drop_column(fields, ident));
    }

    pub(super) fn drop_column(&mut self, fields: &mut Relation<'a>, ident: &Ident) {
        let name = self.name(ident);
        if !is_open(fields) && !fields.iter().any(|field| field.is_named(&name)) {
            self.report(DiagnosticKind::UnknownColumn, Some(ident), format!("there is no column {ident} to leave out"));
        }
        self.remove(fields, &name);
    }

    /// Takes a column out of a relation, whether it is known or among the unknown ones.
    pub(super) fn remove(&self, fields: &mut Relation<'a>, name: &Name) {
        if !self.budget.spend(fields.len() / 16) {
            return fields.clear();
        }
        fields.retain(|field| !field.is_named(name));
        for field in fields {
            if let Field::Rest(rest) = field
                && self.budget.spend(1 + rest.except.len() + rest.tables.len())
            {
                Rc::make_mut(rest).except.push(name.clone());
            }
        }
    }

    /// Puts `new` where the column called `name` was. If that is not known, it goes last.
    pub(super) fn replace(&self, fields: &mut Relation<'a>, name: &Name, new: Field<'a>) {
        let place = fields.iter().position(|field| field.is_named(name));
        self.remove(fields, name);
        fields.insert(place.unwrap_or(fields.len()).min(fields.len()), new);
    }

    pub(super) fn rename(&mut self, fields: &mut Relation<'a>, rename: &IdentWithAlias) {
        let origins = self.column_of(fields, &rename.ident);
        self.replace(fields, &self.name(&rename.ident), Field::named(self.name(&rename.alias), origins));
    }
}
