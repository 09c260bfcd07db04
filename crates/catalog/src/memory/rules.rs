//! What stewards and admins have laid down. There is little of it, so it is all held, ended rules included.

use std::collections::BTreeMap;

use catchment_graph::NodeId;
use catchment_model::{
    Result, Text, Timestamp,
    access::SingleSignOn,
    corrections::{Correction, CorrectionAction, SchemaRule},
    labels::{Definition, LabelKind},
    ownership::OwnerSettings,
};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    fault,
    store::{OPEN, tables::rule},
};

/// A source's column and a target's, or None for the edge between two whole nodes.
pub type Columns = Option<(String, String)>;

#[derive(Clone)]
pub struct Rule {
    pub id: i64,
    pub body: RuleBody,
    pub author: Text,
    pub began: Timestamp,
    pub ended: Timestamp,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleBody {
    Correction {
        source: NodeId,
        target: NodeId,
        columns: Columns,
        correction: Correction,
    },
    /// Two names that look alike are two tables.
    Distinct(NodeId, NodeId),
    Schemas(SchemaRule),
    Definition {
        kind: LabelKind,
        name: String,
        definition: Definition,
    },
    Owner {
        name: String,
        settings: OwnerSettings,
    },
    SingleSignOn(SingleSignOn),
}

#[derive(Default)]
pub struct Rules {
    all: Vec<Rule>,
    /// The places of the corrections that hide an edge, by its target.
    hiding: HashMap<NodeId, Vec<usize>>,
    pub owners: BTreeMap<String, OwnerSettings>,
    /// Each owner's name, by the folded forms of its name, its email and the owners merged into it.
    owner_names: HashMap<String, String>,
    schemas: Vec<usize>,
}

impl Rules {
    pub fn new(mut all: Vec<Rule>) -> Self {
        all.sort_by_key(|rule| rule.id);
        let mut rules = Self::default();
        for (place, rule) in all.iter().enumerate() {
            match &rule.body {
                RuleBody::Correction { target, correction, .. } if correction.action == CorrectionAction::Hide => {
                    rules.hiding.entry(*target).or_default().push(place);
                }
                RuleBody::Owner { name, settings } if rule.holds(None) => {
                    let known_as = [name].into_iter().chain(&settings.email).chain(&settings.also_known_as);
                    rules.owner_names.extend(known_as.map(|alias| (fold_owner(alias), name.clone())));
                    rules.owners.insert(name.clone(), settings.clone());
                }
                RuleBody::Schemas(_) if rule.holds(None) => rules.schemas.push(place),
                _ => {}
            }
        }
        Self { all, ..rules }
    }

    pub fn all(&self) -> &[Rule] {
        &self.all
    }

    pub fn standing(&self) -> impl Iterator<Item = &Rule> {
        self.all.iter().filter(|rule| rule.holds(None))
    }

    pub fn hides_any(&self) -> bool {
        !self.hiding.is_empty()
    }

    /// The sources and columns whose edges into `target` are hidden.
    pub fn hidden_into(&self, target: NodeId, as_of: Option<Timestamp>) -> impl Iterator<Item = (NodeId, &Columns)> {
        let rules = self.hiding.get(&target).into_iter().flatten().map(|&place| &self.all[place]);
        rules.filter(move |rule| rule.holds(as_of)).filter_map(|rule| match &rule.body {
            RuleBody::Correction { source, columns, .. } => Some((*source, columns)),
            _ => None,
        })
    }

    pub fn schema_rules(&self) -> impl Iterator<Item = (&Rule, &SchemaRule)> {
        self.schemas.iter().map(|&place| &self.all[place]).filter_map(|rule| match &rule.body {
            RuleBody::Schemas(schemas) => Some((rule, schemas)),
            _ => None,
        })
    }

    pub fn definitions(&self, of: LabelKind) -> impl Iterator<Item = (&String, &Definition)> {
        self.standing().filter_map(move |rule| match &rule.body {
            RuleBody::Definition { kind, name, definition } if *kind == of => Some((name, definition)),
            _ => None,
        })
    }

    /// The owner that an admin has set up under this name, address or former name.
    pub fn known_owner(&self, name: &str) -> Option<&String> {
        self.owner_names.get(&fold_owner(name))
    }

    /// What identifies an owner, whichever of its names a source or a user has.
    pub fn owner_key(&self, name: &str) -> String {
        fold_owner(self.known_owner(name).map_or(name, String::as_str))
    }
}

/// Sources write a person as `ann@example.com` or `user:ann@example.com`, in any case.
fn fold_owner(name: &str) -> String {
    let name = name.to_lowercase().replace('\0', "");
    name.strip_prefix("user:").filter(|address| address.contains('@')).unwrap_or(&name).to_owned()
}

impl Rule {
    pub fn holds(&self, as_of: Option<Timestamp>) -> bool {
        as_of.map_or(self.ended.0 == OPEN, |moment| (self.began..self.ended).contains(&moment))
    }

    pub fn from_row(row: rule::Model) -> Result<Self> {
        let (began, ended) = (Timestamp(row.began), Timestamp(row.ended));
        Ok(Self { id: row.id, body: fault::from_json(&row.body)?, author: row.author.into(), began, ended })
    }

    pub fn row(&self) -> rule::Model {
        let (body, author) = (fault::to_json(&self.body), self.author.to_string());
        rule::Model { id: self.id, body, author, began: self.began.0, ended: self.ended.0 }
    }
}
