//! An entity, in ODD's shape.

use catchment_model::{NodeKind, Text, odd::Entity};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct EntityRef {
    id: i64,
    /// As a collector gave it, or else `//catchment/` and the reference.
    oddrn: String,
    /// What `/api/v1/fetch` takes.
    reference: Text,
    entity_classes: Vec<EntityClass>,
    internal_name: Option<String>,
    external_name: Text,
    url: &'static str,
    /// It has failing quality checks.
    has_alerts: bool,
    manually_created: bool,
    status: Status,
    is_stale: bool,
}

#[derive(Serialize, ToSchema)]
struct Status {
    status: &'static str,
    status_switch_time: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct EntityClass {
    id: u8,
    name: &'static str,
    /// Every type of the class, as ODD gives them.
    types: Vec<EntityType>,
}

#[derive(Serialize, ToSchema)]
struct EntityType {
    id: u8,
    name: &'static str,
}

impl From<Entity> for EntityRef {
    fn from(entity: Entity) -> Self {
        Self {
            id: entity.id,
            oddrn: entity.identity.oddrn,
            reference: entity.link.reference,
            entity_classes: classes(entity.link.kind, entity.identity.entity_type.as_deref()),
            internal_name: None,
            external_name: entity.link.name,
            url: "",
            has_alerts: entity.has_failing_checks,
            manually_created: false,
            status: Status {
                status: if entity.is_deprecated { "DEPRECATED" } else { "UNASSIGNED" },
                status_switch_time: None,
            },
            is_stale: entity.is_stale,
        }
    }
}

fn classes(kind: NodeKind, entity_type: Option<&str>) -> Vec<EntityClass> {
    type Class = (u8, &'static str, &'static [(u8, &'static str)]);
    const DATA_SET: Class = (
        1,
        "DATA_SET",
        &[
            (1, "TABLE"),
            (2, "FILE"),
            (3, "FEATURE_GROUP"),
            (4, "KAFKA_TOPIC"),
            (11, "VIEW"),
            (18, "GRAPH_NODE"),
            (23, "VECTOR_STORE"),
            (24, "LOOKUP_TABLE"),
        ],
    );
    const TRANSFORMER: Class = (
        2,
        "DATA_TRANSFORMER",
        &[(5, "JOB"), (7, "ML_MODEL_TRAINING"), (8, "ML_MODEL_INSTANCE"), (11, "VIEW"), (13, "MICROSERVICE")],
    );
    const CONSUMER: Class = (6, "DATA_CONSUMER", &[(9, "DASHBOARD"), (10, "ML_MODEL_ARTIFACT")]);
    const TEST: Class = (4, "DATA_QUALITY_TEST", &[(5, "JOB")]);
    const INPUT: Class = (7, "DATA_INPUT", &[(16, "API_CALL")]);
    const GROUP: Class = (
        8,
        "DATA_ENTITY_GROUP",
        &[
            (6, "ML_EXPERIMENT"),
            (17, "DAG"),
            (19, "DATABASE_SERVICE"),
            (20, "API_SERVICE"),
            (21, "KAFKA_SERVICE"),
            (22, "DOMAIN"),
            (27, "ML_MODEL"),
        ],
    );
    const RELATIONSHIP: Class = (9, "DATA_RELATIONSHIP", &[(25, "ENTITY_RELATIONSHIP"), (26, "GRAPH_RELATIONSHIP")]);
    let classes: &[Class] = match kind {
        NodeKind::QualityTest => &[TEST],
        NodeKind::Endpoint => &[INPUT],
        NodeKind::Group => &[GROUP],
        NodeKind::Relationship => &[RELATIONSHIP],
        NodeKind::MlModel if entity_type == Some("ML_MODEL_INSTANCE") => &[TRANSFORMER],
        NodeKind::View => &[DATA_SET, TRANSFORMER],
        NodeKind::Job | NodeKind::Script | NodeKind::Flow | NodeKind::Service => &[TRANSFORMER],
        NodeKind::Dashboard
        | NodeKind::Report
        | NodeKind::Metric
        | NodeKind::Attribute
        | NodeKind::Fact
        | NodeKind::MlModel => &[CONSUMER],
        _ => &[DATA_SET],
    };
    let class = |&(id, name, types): &Class| EntityClass {
        id,
        name,
        types: types.iter().map(|&(id, name)| EntityType { id, name }).collect(),
    };
    classes.iter().map(class).collect()
}

/// The type that a collector gave it, or else the nearest.
pub fn type_of(entity: &Entity) -> &str {
    entity.identity.entity_type.as_deref().unwrap_or(match entity.link.kind {
        NodeKind::View => "VIEW",
        NodeKind::File => "FILE",
        NodeKind::Topic => "KAFKA_TOPIC",
        NodeKind::Service => "MICROSERVICE",
        NodeKind::Endpoint => "API_CALL",
        NodeKind::Dashboard | NodeKind::Report => "DASHBOARD",
        NodeKind::Table | NodeKind::RegisteredTable | NodeKind::Entity => "TABLE",
        NodeKind::Job | NodeKind::Script | NodeKind::Flow => "JOB",
        _ => "UNKNOWN",
    })
}
