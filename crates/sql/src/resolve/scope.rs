//! Relations, and the scopes in which their names can be seen.

use std::rc::Rc;

use catchment_model::Text;
use sqlparser::ast::NamedWindowDefinition;

use super::origins::{Origins, TableId};

/// An identifier in its stored case.
#[derive(Clone)]
pub struct Name {
    pub text: Text,
    /// Of the lower-cased text, so that most comparisons stop here.
    hash: u64,
}

impl Name {
    pub fn new(text: impl Into<Text>) -> Self {
        let text = text.into();
        let mix = |hash: u64, code: u64| (hash ^ code).wrapping_mul(0x100_0000_01b3);
        let hash = match text.is_ascii() {
            true => text.bytes().map(|byte| u64::from(byte.to_ascii_lowercase())).fold(0, mix),
            false => lower(&text).map(u64::from).fold(0, mix),
        };
        Self { text, hash }
    }

    /// Equal but for case.
    pub fn resembles(&self, other: &Self) -> bool {
        self.hash == other.hash
            && (self.text.eq_ignore_ascii_case(&other.text) || lower(&self.text).eq(lower(&other.text)))
    }
}

fn lower(text: &str) -> impl Iterator<Item = char> {
    text.chars().flat_map(char::to_lowercase)
}

#[derive(Clone)]
pub struct Column<'a> {
    /// None for an expression with no alias.
    pub name: Option<Name>,
    pub origins: Origins<'a>,
}

impl Column<'_> {
    pub fn is_named(&self, name: &Name) -> bool {
        self.name.as_ref().is_some_and(|own| own.resembles(name))
    }
}

/// Columns whose names are not known, such as those of `SELECT * FROM t` with no schema for `t`.
#[derive(Clone, Default)]
pub struct Rest<'a> {
    /// Each column is a copy of its namesake in these tables,
    pub tables: Vec<TableId>,
    /// and is made from these, as the columns of a table function are made from its arguments.
    pub origins: Origins<'a>,
    /// Names that are known not to be among them.
    pub except: Vec<Name>,
}

#[derive(Clone)]
pub enum Field<'a> {
    Column(Column<'a>),
    Rest(Rc<Rest<'a>>),
}

/// The columns of a table or query, in order.
pub type Relation<'a> = Vec<Field<'a>>;

impl<'a> Field<'a> {
    pub fn named(name: Name, origins: Origins<'a>) -> Self {
        Self::Column(Column { name: Some(name), origins })
    }

    pub fn column(&self) -> Option<&Column<'a>> {
        match self {
            Self::Column(column) => Some(column),
            Self::Rest(_) => None,
        }
    }

    pub fn rest(&self) -> Option<&Rc<Rest<'a>>> {
        match self {
            Self::Column(_) => None,
            Self::Rest(rest) => Some(rest),
        }
    }

    pub fn is_named(&self, name: &Name) -> bool {
        self.column().is_some_and(|column| column.is_named(name))
    }

    pub fn origins(&self) -> &Origins<'a> {
        match self {
            Self::Column(column) => &column.origins,
            Self::Rest(rest) => &rest.origins,
        }
    }
}

/// The columns whose positions are known: those before any [`Rest`].
pub fn leading<'r, 'a>(fields: &'r [Field<'a>]) -> impl Iterator<Item = &'r Column<'a>> {
    fields.iter().map_while(Field::column)
}

pub fn is_open(fields: &[Field]) -> bool {
    fields.iter().any(|field| field.rest().is_some())
}

/// One item of a `FROM` clause.
#[derive(Clone, Default)]
pub struct Source<'a> {
    pub alias: Option<Name>,
    /// The full name of a real table, or the name of a CTE.
    pub path: Vec<Name>,
    pub fields: Relation<'a>,
    /// What was unnested. Its elements may be structs, so it answers for any name that nothing else has.
    pub element: Option<Origins<'a>>,
}

/// The names that an expression can see. For `SELECT a AS x, x + 1 FROM t JOIN u USING (k)`:
#[derive(Default)]
pub struct Scope<'s, 'a> {
    /// `t` and `u`.
    pub sources: Vec<Source<'a>>,
    /// What `*` means: `k`, then the other columns of `t` and `u`.
    pub fields: Relation<'a>,
    /// The select list so far: `x`.
    pub outputs: Relation<'a>,
    pub outputs_visible: Visibility,
    /// ClickHouse's `WITH a * 2 AS twice`.
    pub constants: Relation<'a>,
    pub windows: &'a [NamedWindowDefinition],
    /// The query has a `CONNECT BY`, and so the columns that come with it.
    pub is_hierarchical: bool,
    /// The enclosing query's, for correlated and lateral subqueries.
    pub parent: Option<&'s Scope<'s, 'a>>,
}

/// Whether a bare name can mean an item of the select list.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Visibility {
    #[default]
    Hidden,
    AfterColumns,
    BeforeColumns,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn within(parent: Option<&'s Scope<'s, 'a>>) -> Self {
        Self { parent, ..Self::default() }
    }

    /// A scope that holds one nameless relation.
    pub fn over(fields: Relation<'a>, parent: Option<&'s Scope<'s, 'a>>) -> Self {
        Self { fields, ..Self::within(parent) }
    }

    pub fn add(&mut self, source: Source<'a>) {
        self.fields.extend(source.fields.iter().cloned());
        self.sources.push(source);
    }

    /// This scope and those around it, from the inside out.
    pub fn levels(&self) -> impl Iterator<Item = &Scope<'s, 'a>> {
        std::iter::successors(Some(self), |scope| scope.parent)
    }
}
