//! Standing rules between the same-named tables of two schemas: that they are the same, or that one copies the other.

use std::collections::{BTreeMap, BTreeSet};

use catchment_graph::NodeId;
use catchment_model::{
    Error, Result,
    access::Action,
    corrections::{Prefix, SchemaRule, SchemaRuleKind, StandingRule},
    lineage::{Derivation, WriterKind},
    naming::{Path, Platform},
    observation::{ColumnSource, Scope, Sources},
};
use foldhash::HashMap;

use crate::{
    Catalog, Viewer,
    commit::{Author, Commit},
    draft::Draft,
    memory::{ConnectionId, Connections, Link, LinkKind, NodeKey, RuleBody},
    recording::{Writer, profiles_in},
};

/// One side of a rule, resolved.
struct Schema {
    connection: ConnectionId,
    platform: Platform,
    /// The start of its tables' keys.
    start: String,
}

impl Catalog {
    /// The rules whose two connections are wholly within reach.
    pub fn schema_rules(&self, viewer: &Viewer) -> Result<Vec<StandingRule>> {
        viewer.require(Action::Curate)?;
        let memory = self.memory.read();
        let visible =
            memory.rules.schema_rules().filter(|(_, rule)| check_reach(viewer, &memory.connections, rule).is_ok());
        Ok(visible
            .map(|(laid, rule)| StandingRule {
                id: laid.id,
                rule: rule.clone(),
                by: laid.author.clone(),
                at: laid.began,
            })
            .collect())
    }

    pub async fn add_schema_rule(&self, viewer: &Viewer, rule: SchemaRule) -> Result<i64> {
        let mut commit = self.begin_curating(viewer).await?;
        let id = commit.add_schema_rule(viewer, rule).await?;
        commit.finish().await.map(|()| id)
    }

    /// What the rule merged is parted again, and what it linked ends.
    pub async fn delete_schema_rule(&self, viewer: &Viewer, id: i64) -> Result<()> {
        let mut commit = self.begin_curating(viewer).await?;
        let rule = self
            .schema_rules(viewer)?
            .into_iter()
            .find(|rule| rule.id == id)
            .ok_or(Error::NotFound(format!("rule {id}")))?
            .rule;
        match rule.kind {
            SchemaRuleKind::Replication => {
                commit.state_edges(&replicator(id, &rule, viewer.name()), BTreeMap::new(), Scope::Everything).await?
            }
            SchemaRuleKind::Prefix => {
                viewer.require(Action::Ingest)?;
                let pairs = all_pairs(&commit.draft, &rule);
                let is_made = |link: &&Link| link.kind == LinkKind::Prefix && pairs.contains(&(link.other, link.node));
                let links = commit.draft.memory.read().links.open().filter(is_made).copied().collect();
                commit.part(&Author::person(viewer), links);
            }
        }
        commit.repeal(|standing| standing.id == id);
        commit.log_administration(viewer.name(), format!("deleted the {}", describe(&rule)));
        commit.finish().await
    }
}

impl Commit<'_> {
    pub(super) async fn add_schema_rule(&mut self, viewer: &Viewer, rule: SchemaRule) -> Result<i64> {
        check_reach(viewer, &self.draft.connections, &rule)?;
        if rule.kind == SchemaRuleKind::Prefix {
            viewer.require(Action::Ingest)?;
        }
        if rule.from == rule.to {
            return Err(Error::Invalid("a rule needs two different schemas".into()));
        }
        if let Some((standing, _)) = self.draft.rules.schema_rules().find(|(_, standing)| **standing == rule) {
            return Ok(standing.id);
        }
        let id = self.lay_down(viewer, RuleBody::Schemas(rule.clone()));
        self.log_administration(viewer.name(), format!("added the {}", describe(&rule)));
        self.apply_rule(id, &rule, viewer.name(), all_pairs(&self.draft, &rule)).await.map(|()| id)
    }

    /// Applies every rule to the tables that this commit has heard of.
    pub async fn apply_schema_rules(&mut self, named: &BTreeSet<NodeId>) -> Result<()> {
        let rules = self.draft.rules.clone();
        for (laid, rule) in rules.schema_rules() {
            let mut pairs = pairs(&self.draft, rule, named.iter().copied());
            // Older pairs are merged already, or were parted by a person.
            pairs.retain(|&(from, to)| {
                rule.kind == SchemaRuleKind::Replication || self.draft.is_new(from) || self.draft.is_new(to)
            });
            self.apply_rule(laid.id, rule, &laid.author, pairs).await?;
        }
        Ok(())
    }

    async fn apply_rule(
        &mut self,
        id: i64,
        rule: &SchemaRule,
        author: &str,
        pairs: BTreeSet<(NodeId, NodeId)>,
    ) -> Result<()> {
        let writer = replicator(id, rule, author);
        if rule.kind == SchemaRuleKind::Prefix || pairs.is_empty() {
            for (from, to) in pairs {
                self.link(&writer.author(), LinkKind::Prefix, to, from);
            }
            return Ok(());
        }
        let nodes: Vec<NodeId> = pairs.iter().flat_map(|&(from, to)| [from, to]).collect();
        let profiles: HashMap<NodeId, _> =
            nodes.iter().copied().zip(profiles_in(self, &nodes).load(&self.txn).await?).collect();
        let copy = |(source, target): (NodeId, NodeId)| {
            let columns = profiles[&target].columns.iter().filter_map(|column| {
                let source_column = profiles[&source].column(&column.name)?.name.clone();
                Some(ColumnSource {
                    source,
                    source_column,
                    target_column: Some(column.name.clone()),
                    how: Derivation::Identity,
                    expression: None,
                })
            });
            let sources = Sources { nodes: [source].into(), columns: columns.collect() };
            (target, if self.draft.is_retired(target) { Sources::default() } else { sources })
        };
        let into = pairs.into_iter().map(copy).collect();
        self.state_edges(&writer, into, Scope::Targets).await
    }
}

fn replicator(id: i64, rule: &SchemaRule, author: &str) -> Writer {
    // Its readers see both ends of an edge, and so may know both schemas.
    Writer::named(WriterKind::Manual, &id.to_string(), describe(rule), Viewer::acting_for(author))
}

fn describe(rule: &SchemaRule) -> String {
    let kind = if rule.kind == SchemaRuleKind::Prefix { "prefix" } else { "replication" };
    format!("{kind} rule from {} to {}", rule.from, rule.to)
}

fn check_reach(viewer: &Viewer, connections: &Connections, rule: &SchemaRule) -> Result<()> {
    let is_whole = |name: &str| {
        connections.named(name).is_some_and(|known| viewer.coverage(connections.principal(known.id)).is_whole())
    };
    match [&rule.from, &rule.to].into_iter().find(|prefix| !is_whole(&prefix.connection)) {
        Some(prefix) => {
            Err(Error::NotFound(format!("a connection {:?} that is wholly within your reach", prefix.connection)))
        }
        None if (rule.from.path.clone() + &rule.to.path).contains('\0') => {
            Err(Error::Invalid("a path must not hold a NUL character".into()))
        }
        None => Ok(()),
    }
}

fn all_pairs(draft: &Draft, rule: &SchemaRule) -> BTreeSet<(NodeId, NodeId)> {
    let connections =
        [&rule.from, &rule.to].into_iter().filter_map(|prefix| draft.connections.named(&prefix.connection));
    let nodes: Vec<NodeId> =
        connections.flat_map(|connection| Vec::from_iter(draft.memory.read().nodes_of(connection.id))).collect();
    pairs(draft, rule, nodes.into_iter())
}

/// Each of these nodes that is on one side of the rule, with its namesake on the other, as `from` and `to`.
fn pairs(draft: &Draft, rule: &SchemaRule, nodes: impl Iterator<Item = NodeId>) -> BTreeSet<(NodeId, NodeId)> {
    let Some((from, to)) = Schema::new(draft, &rule.from).zip(Schema::new(draft, &rule.to)) else {
        return BTreeSet::new();
    };
    let both_ways = |id| {
        [from.namesake(draft, id, &to).map(|other| (id, other)), to.namesake(draft, id, &from).map(|other| (other, id))]
    };
    nodes.flat_map(both_ways).flatten().filter(|(from, to)| from != to).collect()
}

impl Schema {
    fn new(draft: &Draft, prefix: &Prefix) -> Option<Self> {
        let connection = draft.connections.named(&prefix.connection)?;
        let platform = connection.platform();
        let start = if prefix.path.is_empty() {
            String::new()
        } else {
            format!("{}.", platform.key(&Path::parse(&prefix.path)))
        };
        Some(Self { connection: connection.id, platform, start })
    }

    fn namesake(&self, draft: &Draft, id: NodeId, there: &Self) -> Option<NodeId> {
        let key = draft.with_node(id, |node| {
            (node.connection == self.connection && node.key.is_dataset()).then(|| node.key.path.clone())
        })?;
        let rest = key.strip_prefix(&self.start)?;
        let rest = if there.platform.ignores_case { rest.to_lowercase() } else { rest.to_owned() };
        draft.find(there.connection, NodeKey::dataset(format!("{}{rest}", there.start)))
    }
}
