//! An entity as it is sent. Whatever may be left out may also be null.

use std::{collections::BTreeMap, sync::LazyLock};

use catchment_model::{
    Error, NodeKind, Timestamp,
    naming::{Name, Oddrn},
};
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

static LOGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(/host/|/endpoint/)[^/]*@").expect("the pattern is valid"));

/// An ODDRN, and the node that it means.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Named {
    pub oddrn: String,
    pub name: Name,
}

impl TryFrom<String> for Named {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let oddrn = LOGIN.replace(&text, "$1").into_owned();
        Ok(Self { name: Oddrn::parse(&oddrn)?.name(), oddrn })
    }
}

#[derive(Deserialize)]
pub struct Entity {
    pub oddrn: Named,
    pub name: String,
    #[serde(rename = "type")]
    pub entity_type: EntityType,
    pub description: Option<String>,
    pub owner: Option<String>,
    pub tags: Option<Vec<Tag>>,
    pub metadata: Option<Vec<Metadata>>,
    pub dataset: Option<Dataset>,
    pub data_transformer: Option<Process>,
    pub data_consumer: Option<Process>,
    pub data_input: Option<Process>,
    pub data_entity_group: Option<Group>,
    pub data_quality_test: Option<Test>,
    pub data_relationship: Option<Relationship>,
    pub data_transformer_run: Option<Run>,
    pub data_quality_test_run: Option<Run>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EntityType {
    Table,
    LookupTable,
    FeatureGroup,
    GraphNode,
    VectorStore,
    View,
    File,
    KafkaTopic,
    Job,
    JobRun,
    MlModel,
    MlModelTraining,
    MlModelInstance,
    MlModelArtifact,
    MlExperiment,
    Microservice,
    Dashboard,
    ApiCall,
    Dag,
    DatabaseService,
    ApiService,
    KafkaService,
    Domain,
    EntityRelationship,
    GraphRelationship,
    Unknown,
}

#[derive(Deserialize)]
pub struct Tag {
    pub name: String,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub metadata: Option<BTreeMap<String, Value>>,
}

#[derive(Deserialize)]
pub struct Dataset {
    pub parent_oddrn: Option<Named>,
    pub rows_number: Option<i64>,
    pub field_list: Option<Vec<Field>>,
}

#[derive(Deserialize)]
pub struct Field {
    pub oddrn: String,
    pub name: String,
    #[serde(rename = "type")]
    pub field_type: Option<FieldType>,
    pub parent_field_oddrn: Option<String>,
    pub description: Option<String>,
    pub tags: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
pub struct FieldType {
    #[serde(rename = "type")]
    pub family: Option<String>,
    pub logical_type: Option<String>,
}

/// A transformer, a consumer or an input.
#[derive(Deserialize)]
pub struct Process {
    pub inputs: Option<Vec<Named>>,
    pub outputs: Option<Vec<Named>>,
    pub sql: Option<String>,
    pub source_code_url: Option<String>,
}

#[derive(Deserialize)]
pub struct Group {
    pub entities_list: Option<Vec<Named>>,
    pub group_oddrn: Option<Named>,
}

#[derive(Deserialize)]
pub struct Test {
    pub suite_name: Option<String>,
    pub suite_url: Option<String>,
    pub dataset_list: Option<Vec<Named>>,
    pub expectation: Option<BTreeMap<String, Value>>,
}

#[derive(Deserialize)]
pub struct Relationship {
    pub source_dataset_oddrn: Named,
    pub target_dataset_oddrn: Named,
    pub details: Option<RelationshipDetails>,
}

#[derive(Deserialize)]
pub struct RelationshipDetails {
    pub source_dataset_field_oddrns_list: Option<Vec<String>>,
    pub target_dataset_field_oddrns_list: Option<Vec<String>>,
    pub cardinality: Option<String>,
}

#[derive(Deserialize)]
pub struct Run {
    #[serde(rename = "transformer_oddrn", alias = "data_quality_test_oddrn")]
    pub of: Named,
    pub start_time: Timestamp,
    pub end_time: Option<Timestamp>,
    pub status: Status,
    pub status_reason: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Success,
    Failed,
    Broken,
    Skipped,
    Aborted,
    Running,
    Unknown,
}

impl Entity {
    /// None for a run, which is no node.
    pub fn kind(&self) -> Result<Option<NodeKind>, String> {
        use EntityType::*;
        let (dataset, transformer) =
            (("dataset", self.dataset.is_some()), ("data_transformer", self.data_transformer.is_some()));
        let consumer = ("data_consumer", self.data_consumer.is_some());
        let group = ("data_entity_group", self.data_entity_group.is_some());
        let is_run = self.data_transformer_run.is_some() || self.data_quality_test_run.is_some();
        let (kind, (block, is_there)) = match self.entity_type {
            JobRun | Unknown if is_run => return Ok(None),
            JobRun => return Err("a JOB_RUN needs data_transformer_run or data_quality_test_run".into()),
            Job | Unknown if self.data_quality_test.is_some() => return Ok(Some(NodeKind::QualityTest)),
            MlModel | Unknown if group.1 => (NodeKind::Group, group),
            Unknown if transformer.1 && !dataset.1 => (NodeKind::Job, transformer),
            Unknown if consumer.1 => (NodeKind::Dashboard, consumer),
            Table | LookupTable | FeatureGroup | GraphNode | VectorStore | Unknown => (NodeKind::Table, dataset),
            View => (NodeKind::View, if transformer.1 { transformer } else { dataset }),
            File => (NodeKind::File, dataset),
            KafkaTopic => (NodeKind::Topic, dataset),
            Job | MlModelTraining => (NodeKind::Job, transformer),
            MlModel | MlModelInstance | MlModelArtifact => {
                (NodeKind::MlModel, if transformer.1 { transformer } else { consumer })
            }
            Microservice => (NodeKind::Service, transformer),
            Dashboard => (NodeKind::Dashboard, consumer),
            ApiCall => (NodeKind::Endpoint, ("data_input", self.data_input.is_some())),
            MlExperiment | Dag | DatabaseService | ApiService | KafkaService | Domain => (NodeKind::Group, group),
            EntityRelationship | GraphRelationship => {
                (NodeKind::Relationship, ("data_relationship", self.data_relationship.is_some()))
            }
        };
        if is_there { Ok(Some(kind)) } else { Err(format!("an entity of the type {} needs {block}", self.type_name())) }
    }

    pub fn type_name(&self) -> String {
        serde_json::json!(self.entity_type).as_str().unwrap_or_default().to_owned()
    }

    pub fn sql(&self) -> Option<&str> {
        self.data_transformer.as_ref()?.sql.as_deref().filter(|sql| !sql.trim().is_empty())
    }

    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        [&self.data_transformer, &self.data_consumer, &self.data_input].into_iter().flatten()
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Named> {
        self.processes().flat_map(|process| process.inputs.iter().flatten())
    }

    pub fn outputs(&self) -> impl Iterator<Item = &Named> {
        self.processes().flat_map(|process| process.outputs.iter().flatten())
    }
}
