//! A flow as it is written, and all that can be checked without looking at a table.

use std::{collections::BTreeMap, fmt::Display};

use catchment_model::{
    Error, Result,
    files::ReadOptions,
    limits::{FLOW_NODES, SCRIPT_BYTES},
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// Each node comes after its inputs.
pub struct Graph {
    pub nodes: Vec<Node>,
}

#[derive(Deserialize)]
pub struct Node {
    pub id: String,
    #[serde(flatten)]
    pub step: Step,
    /// Where it is in the flow's text, and that part of the text.
    #[serde(skip)]
    pub line: usize,
    #[serde(skip)]
    pub text: String,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Step {
    Source {
        connection: Option<String>,
        table: Option<String>,
        file: Option<String>,
        #[serde(default)]
        options: ReadOptions,
    },
    Transform {
        input: String,
        ops: Vec<Op>,
    },
    Join {
        left: String,
        right: String,
        /// Columns of the left, and the columns of the right that they equal.
        on: BTreeMap<String, String>,
        #[serde(default, rename = "type")]
        kind: JoinKind,
    },
    Validate {
        input: String,
        /// Conditions, by name.
        rules: BTreeMap<String, String>,
        connection: Option<String>,
        /// The table that gains the rows which fail a rule.
        rejects: String,
    },
    Target {
        input: String,
        connection: Option<String>,
        table: String,
        #[serde(default)]
        load_mode: LoadMode,
        #[serde(default)]
        upsert_key: Vec<String>,
        #[serde(default)]
        allow_empty: bool,
    },
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Op {
    Filter { condition: String },
    Expression { column: String, sql: String },
    Cast { column: String, to: String },
    Rename { column: String, to: String },
    Drop { columns: Vec<String> },
    Deduplicate {},
    Aggregate { group_by: Vec<String>, values: BTreeMap<String, String> },
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JoinKind {
    #[default]
    Inner,
    Left,
    Right,
    Full,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoadMode {
    #[default]
    Append,
    Truncate,
    Upsert,
}

/// Where a node puts rows, and how.
pub struct Sink<'a> {
    pub connection: Option<&'a str>,
    pub table: &'a str,
    pub mode: LoadMode,
    pub key: &'a [String],
    pub may_be_empty: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a> {
    #[serde(borrow)]
    nodes: Vec<&'a RawValue>,
}

impl Graph {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > SCRIPT_BYTES {
            return Err(Error::TooLarge(format!("a flow is at most {} KiB", SCRIPT_BYTES >> 10)));
        }
        let Document { nodes } = serde_json::from_str(text).map_err(|cause| malformed(1, &cause))?;
        if nodes.len() > FLOW_NODES {
            return Err(Error::TooLarge(format!("a flow has at most {FLOW_NODES} nodes")));
        }
        let read = |raw: &RawValue| {
            let line = text[..raw.get().as_ptr().addr() - text.as_ptr().addr()].matches('\n').count() + 1;
            let node: Node = serde_json::from_str(raw.get()).map_err(|cause| malformed(line, &cause))?;
            Ok(Node { line, text: raw.get().to_owned(), ..node })
        };
        let mut waiting = nodes.into_iter().map(read).collect::<Result<Vec<Node>>>()?;
        if !waiting.iter().any(|node| matches!(node.step, Step::Target { .. })) {
            return Err(Error::Invalid("a flow needs a node of kind target".into()));
        }
        waiting.iter().try_for_each(|node| node.check(&waiting).map_err(|why| node.fault(why)))?;
        let mut graph = Self { nodes: Vec::new() };
        while let Some(first) = waiting.first() {
            let is_ready = |node: &Node| node.inputs().iter().all(|input| graph.find(input).is_some());
            let next =
                waiting.iter().position(is_ready).ok_or_else(|| first.fault("its inputs go round in a circle"))?;
            graph.nodes.push(waiting.remove(next));
        }
        Ok(graph)
    }

    /// A flow that came on one line gets a line for each node, so that errors can point at one.
    pub fn laid_out(text: &str) -> String {
        match serde_json::from_str::<Document>(text) {
            Ok(Document { nodes }) if !text.contains('\n') => {
                format!(
                    "{{\"nodes\": [\n  {}\n]}}\n",
                    Vec::from_iter(nodes.iter().map(|node| node.get())).join(",\n  ")
                )
            }
            _ => text.to_owned(),
        }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.nodes.iter().position(|node| node.id == id)
    }

    /// The ways from any of these sources to a node, up to a number that can be read.
    pub fn chains(&self, sources: &[String], to: usize) -> Vec<Vec<String>> {
        let mut chains: Vec<Vec<Vec<String>>> = Vec::new();
        for node in &self.nodes[..=to] {
            let earlier =
                node.inputs().into_iter().filter_map(|input| self.find(input)).flat_map(|input| chains[input].clone());
            let begun = sources.contains(&node.id).then(Vec::new).into_iter().chain(earlier).take(FLOW_NODES);
            chains.push(begun.map(|chain| [chain, vec![node.id.clone()]].concat()).collect());
        }
        chains.pop().unwrap_or_default()
    }
}

impl Node {
    pub fn inputs(&self) -> Vec<&str> {
        match &self.step {
            Step::Source { .. } => Vec::new(),
            Step::Join { left, right, .. } => vec![left, right],
            Step::Transform { input, .. } | Step::Validate { input, .. } | Step::Target { input, .. } => vec![input],
        }
    }

    pub fn sink(&self) -> Option<Sink<'_>> {
        let (connection, table, mode, key, may_be_empty) = match &self.step {
            Step::Target { connection, table, load_mode, upsert_key, allow_empty, .. } => {
                (connection, table, *load_mode, &upsert_key[..], *allow_empty)
            }
            Step::Validate { connection, rejects, .. } => (connection, rejects, LoadMode::Append, &[][..], true),
            _ => return None,
        };
        Some(Sink { connection: connection.as_deref(), table, mode, key, may_be_empty })
    }

    pub fn fault(&self, why: impl Display) -> Error {
        Error::Invalid(format!("line {}: node {:?}: {why}", self.line, self.id))
    }

    /// Says where it went wrong, unless the fault is not the flow's.
    pub fn blame(&self, error: Error) -> Error {
        match error {
            Error::Invalid(_) | Error::NotFound(_) | Error::Forbidden(_) | Error::Conflict(_) => self.fault(error),
            other => other,
        }
    }

    fn check(&self, all: &[Node]) -> Result<(), String> {
        let is_target = |node: &Node| matches!(node.step, Step::Target { .. });
        let is_plain = self.id.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
        if let Some(input) =
            self.inputs().into_iter().find(|&id| all.iter().all(|node| node.id != id || is_target(node)))
        {
            return Err(format!("its input {input:?} is not a node that gives rows"));
        }
        Err(match &self.step {
            _ if !is_plain || !(1..=64).contains(&self.id.len()) => "an id is up to 64 letters, digits, _ and -",
            _ if all.iter().filter(|node| node.id == self.id).count() > 1 => "another node has the same id",
            _ if !is_target(self) && all.iter().all(|node| !node.inputs().contains(&&*self.id)) => {
                "no node takes its rows"
            }
            Step::Source { table, file, .. } if table.is_some() == file.is_some() => {
                "a source has either a table or a file"
            }
            Step::Join { on, .. } if on.is_empty() => "on needs a pair of columns",
            Step::Validate { rules, .. } if rules.is_empty() => "it has no rules",
            Step::Target { load_mode, upsert_key, .. } if (*load_mode == LoadMode::Upsert) == upsert_key.is_empty() => {
                "loadMode upsert and upsertKey go together"
            }
            _ => return Ok(()),
        }
        .to_owned())
    }
}

fn malformed(first_line: usize, cause: &serde_json::Error) -> Error {
    let message = cause.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    Error::Invalid(format!("line {}: {message}", first_line + cause.line().saturating_sub(1)))
}
