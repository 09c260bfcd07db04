//! What a column reference means.

use std::rc::Rc;

use catchment_model::{
    lineage::Derivation::{Identity, Transformation},
    sql::{DiagnosticKind, Dialect},
};
use sqlparser::ast::Ident;

use super::{
    Resolver,
    origins::{Origins, Step, settle},
    scope::{Field, Name, Rest, Scope, Source, Visibility, is_open},
    vocabulary,
};
use crate::rules::Rules;

pub enum Found<'a> {
    Column(Origins<'a>),
    /// No known column has the name, and the unknown ones of just one relation could.
    Inferred(Rc<Rest<'a>>),
    Ambiguous,
    Nothing,
}

impl<'a> Resolver<'a> {
    /// The origins of `a`, `t.a` or `t.a.field`, and whether the reference is to a whole column.
    pub(super) fn reference(&mut self, idents: &[&Ident], scope: &Scope<'_, 'a>) -> (Origins<'a>, bool) {
        let parts: Vec<_> = idents.iter().map(|ident| self.name(ident)).collect();
        let Some(first) = parts.first() else { return Default::default() };
        let is_variable = idents[0].quote_style.is_none() && vocabulary::is_never_a_column(&first.text);
        if is_variable || !self.budget.spend(1 + self.lambda_parameters.len() / 16) {
            return Default::default();
        }
        if self.lambda_parameters.iter().any(|parameter| parameter.resembles(first)) {
            return Default::default();
        }
        let (found, used) = match self.qualified(&parts, scope) {
            Some(qualified) => qualified,
            None if parts.len() > 1 && self.is_not_a_column(idents) => return Default::default(),
            None => (self.bare(idents[0], first, parts.len() > 1, scope), 1),
        };
        let written = || idents.iter().map(ToString::to_string).collect::<Vec<_>>().join(".");
        let origins = self.accept(found, &parts[used - 1], Some(idents[0]), written);
        (origins, used == parts.len())
    }

    /// A column of one relation, which must have it.
    pub(super) fn column_of(&mut self, fields: &[Field<'a>], ident: &Ident) -> Origins<'a> {
        let name = self.name(ident);
        self.accept(self.find(fields, &name), &name, Some(ident), || ident.to_string())
    }

    pub(super) fn accept(
        &mut self,
        found: Found<'a>,
        name: &Name,
        at: Option<&Ident>,
        written: impl Fn() -> String,
    ) -> Origins<'a> {
        match found {
            Found::Column(origins) => return origins,
            Found::Inferred(rest) => return self.infer(&rest, name),
            Found::Ambiguous => {
                self.report(
                    DiagnosticKind::AmbiguousColumn,
                    at,
                    format!("more than one table could have the column {}", written()),
                );
            }
            Found::Nothing => self.report(
                DiagnosticKind::UnknownColumn,
                at,
                format!("no table in scope has the column {}", written()),
            ),
        }
        Origins::default()
    }

    pub(super) fn infer(&mut self, rest: &Rest<'a>, name: &Name) -> Origins<'a> {
        let (key, mut origins) = (self.key(name), Vec::new());
        self.pass(&rest.origins, Step::implied(Identity), &mut origins);
        let tables = rest.tables.iter().take_while(|_| self.budget.spend_on_text(&key));
        origins.extend(tables.map(|&table| self.register.infer(table, key.clone(), &name.text)));
        settle(origins)
    }

    pub(super) fn key(&self, name: &Name) -> String {
        if self.dialect.minds_case() { name.text.to_string() } else { name.text.to_lowercase() }
    }

    /// Looks among the columns of one relation. An exact spelling comes first, but tools that list columns often lose
    /// their case, so any will do.
    pub(super) fn find(&self, fields: &[Field<'a>], name: &Name) -> Found<'a> {
        if !self.budget.spend(fields.len() / 32) {
            return Found::Nothing;
        }
        let mut namesakes: Vec<_> =
            fields.iter().filter_map(Field::column).filter(|column| column.is_named(name)).collect();
        let is_exact = |own: &Option<Name>| own.as_ref().is_some_and(|own| self.same(own, name));
        if namesakes.len() > 1 && namesakes.iter().any(|column| is_exact(&column.name)) {
            namesakes.retain(|column| is_exact(&column.name));
        }
        let Some((first, others)) = namesakes.split_first() else { return self.find_unknown(fields, name) };
        let columns = |origins: &Origins| origins.iter().map(|origin| origin.column).collect::<Vec<_>>();
        let agrees = |other: &Origins| self.budget.spend(other.len()) && columns(other) == columns(&first.origins);
        if others.iter().all(|other| agrees(&other.origins)) {
            Found::Column(first.origins.clone())
        } else {
            Found::Ambiguous
        }
    }

    fn find_unknown(&self, fields: &[Field<'a>], name: &Name) -> Found<'a> {
        let could_hold = |rest: &&Rc<Rest>| {
            self.budget.spend(1 + rest.except.len() / 32) && !rest.except.iter().any(|absent| absent.resembles(name))
        };
        let mut candidates: Vec<_> = fields.iter().filter_map(Field::rest).filter(could_hold).collect();
        if candidates.len() > 1 {
            // If `t.a` was seen, then in valid SQL a bare `a` can only be that column.
            candidates.retain(|rest| self.is_seen_in(rest, name));
            if candidates.len() != 1 {
                return Found::Ambiguous;
            }
        }
        candidates.pop().map_or(Found::Nothing, |rest| Found::Inferred(rest.clone()))
    }

    fn is_seen_in(&self, rest: &Rest, name: &Name) -> bool {
        rest.tables.first().is_some_and(|&table| self.register.has_inferred(table, self.key(name)))
    }

    /// The source that a qualifier names, in the nearest scope that has one.
    pub(super) fn source<'s>(&self, qualifier: &[Name], scope: &'s Scope<'_, 'a>) -> Option<&'s Source<'a>> {
        let has_path = |source: &&Source| {
            let is_long_enough = source.path.len() >= qualifier.len() || source.path.len() > 1;
            is_long_enough && source.path.iter().rev().zip(qualifier.iter().rev()).all(|(a, b)| self.same(a, b))
        };
        let has_name = |source: &&Source| match (&source.alias, qualifier) {
            (Some(alias), [name]) => self.same(alias, name),
            (Some(_), _) => false,
            (None, _) => has_path(source),
        };
        let sources = || {
            scope
                .levels()
                .take_while(|level| self.budget.spend(level.sources.len() / 16))
                .flat_map(|level| &level.sources)
        };
        // An alias hides its table's name, so that name is a last resort.
        let is_hidden_name = |source: &&Source| qualifier.len() > 1 && has_path(source);
        sources().find(has_name).or_else(|| sources().find(is_hidden_name))
    }

    /// The column that a dotted name finds through a source, and how many of its parts that took.
    fn qualified(&self, parts: &[Name], scope: &Scope<'_, 'a>) -> Option<(Found<'a>, usize)> {
        if let (Dialect::Exasol, [qualifier, name, ..]) = (self.dialect, parts)
            && &*qualifier.text == "LOCAL"
        {
            return Some((self.output(scope, name).map_or(Found::Nothing, Found::Column), 2));
        }
        (1..parts.len().min(5)).rev().find_map(|length| {
            let source = self.source(&parts[..length], scope)?;
            Some(match (self.find(&source.fields, &parts[length]), &source.element) {
                (Found::Nothing, Some(element)) => (Found::Column(element.clone()), length + 1),
                // `address.city`, where a table and its column are both called `address`.
                (Found::Nothing, None)
                    if length == 1
                        && self.dialect.has_dotted_fields()
                        && source.fields.iter().any(|field| field.is_named(&parts[0])) =>
                {
                    return None;
                }
                (found, _) => (found, length + 1),
            })
        })
    }

    fn is_not_a_column(&self, idents: &[&Ident]) -> bool {
        idents.last().is_some_and(|last| vocabulary::is_sequence_value(&last.value))
            || self.session.is_variable(&idents[0].value)
    }

    fn bare(&mut self, ident: &Ident, name: &Name, has_fields: bool, scope: &Scope<'_, 'a>) -> Found<'a> {
        let (dialect, session) = (self.dialect, self.session);
        let is_builtin = || {
            ident.quote_style.is_none()
                && (vocabulary::is_pseudo_column(&ident.value, dialect, scope.is_hierarchical)
                    || session.is_variable(&ident.value))
        };
        for level in scope.levels() {
            if let Found::Column(constant) = self.find(&level.constants, name) {
                return Found::Column(constant);
            }
            let output = (level.outputs_visible != Visibility::Hidden).then(|| self.output(level, name)).flatten();
            let found = match (self.find(&level.fields, name), output) {
                (_, Some(output)) if level.outputs_visible == Visibility::BeforeColumns => {
                    return Found::Column(output);
                }
                (found @ Found::Column(_), _) => return found,
                (Found::Inferred(rest), _) if self.is_seen_in(&rest, name) && !has_fields => {
                    return Found::Inferred(rest);
                }
                (_, Some(output)) => return Found::Column(output),
                _ if is_builtin() => continue,
                _ if has_fields && !self.dialect.has_dotted_fields() => continue,
                (found, None) => found,
            };
            match (found, self.whole_row(name, level)) {
                (_, Some(row)) => return Found::Column(row),
                (Found::Nothing, None) => {}
                (found, None) => return found,
            }
            let mut elements = level.sources.iter().filter_map(|source| source.element.clone());
            match (elements.next(), elements.next()) {
                (Some(only), None) if self.dialect.has_dotted_fields() => return Found::Column(only),
                (Some(_), Some(_)) if self.dialect.has_dotted_fields() => return Found::Ambiguous,
                _ => {}
            }
        }
        if is_builtin() { Found::Column(Origins::default()) } else { Found::Nothing }
    }

    /// Whether a bare name is sure to mean a value, whatever columns the unknown tables have.
    pub(super) fn is_known_column(&self, name: &Name, scope: &Scope<'_, 'a>) -> bool {
        let has_it = |level: &Scope<'_, 'a>| match self.find(&level.fields, name) {
            Found::Column(_) => true,
            Found::Inferred(rest) if self.is_seen_in(&rest, name) => true,
            _ => level.outputs_visible != Visibility::Hidden && self.output(level, name).is_some(),
        };
        self.budget.spend(self.lambda_parameters.len() / 16)
            && (self.lambda_parameters.iter().any(|parameter| parameter.resembles(name)) || scope.levels().any(has_it))
    }

    fn output(&self, scope: &Scope<'_, 'a>, name: &Name) -> Option<Origins<'a>> {
        self.budget.spend(scope.outputs.len() / 32).then_some(())?;
        scope.outputs.iter().rfind(|field| field.is_named(name)).map(|field| field.origins().clone())
    }

    /// `to_json(t)`, where `t` is a table's alias.
    fn whole_row(&mut self, name: &Name, scope: &Scope<'_, 'a>) -> Option<Origins<'a>> {
        self.dialect.has_row_values().then_some(())?;
        let source = self.source(std::slice::from_ref(name), scope)?;

        // With no schema, `SELECT status FROM status` is a column. Where a row would fit, `trace_row_or_value` decides.
        (source.alias.is_some() || !is_open(&source.fields))
            .then(|| self.row(&source.fields, Step::implied(Transformation)))
    }

    /// Every column of a relation, as one value.
    pub(super) fn row(&mut self, fields: &[Field<'a>], step: Step<'a>) -> Origins<'a> {
        if fields.iter().filter_map(Field::rest).any(|rest| !rest.tables.is_empty()) {
            self.report_open(fields, None, "a value made from all of them has no edges from them");
        }
        self.merge(fields.iter().map(Field::origins), step)
    }
}
