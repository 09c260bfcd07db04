//! Where the catalog sends what it learns.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};
use utoipa::{IntoParams, ToSchema};

use super::Login;
use crate::{NodeLink, Timestamp, history::Change};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TargetKind {
    /// Is told of each version.
    #[default]
    Webhook,
    OpenLineage,
    Mart,
    /// A webhook for trouble upstream of what an owner owns.
    Alerts,
}

impl TargetKind {
    pub const ALL: &[Self] = Self::VARIANTS;

    pub fn label(self) -> &'static str {
        match self {
            Self::Webhook => "Webhook",
            Self::OpenLineage => "OpenLineage",
            Self::Mart => "Lineage mart",
            Self::Alerts => "Owner's alerts",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TargetSettings {
    pub kind: TargetKind,
    /// It gets only what this persona reaches.
    pub persona: String,
    /// The password signs a webhook, and is an OpenLineage endpoint's bearer token. A mart has these only on Exasol.
    #[serde(flatten)]
    pub login: Login,
    /// With none, every source.
    #[serde(default)]
    pub sources: Vec<String>,
    /// Whose alerts.
    pub owner: Option<String>,
    /// The PostgreSQL or embedded connection that holds the mart.
    pub connection: Option<String>,
    /// The mart's schema: `lineage_mart` by default.
    pub schema: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub name: String,
    #[serde(flatten)]
    pub settings: TargetSettings,
    /// Whether it has been sent all that it is due.
    pub is_up_to_date: bool,
    pub delivered_at: Option<Timestamp>,
    /// Failed tries since the last success.
    pub failures: u32,
    pub error: Option<String>,
    pub next_try_at: Option<Timestamp>,
}

/// Trouble upstream of something that an owner owns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub number: i64,
    pub at: Timestamp,
    pub node: NodeLink,
    #[serde(flatten)]
    pub change: Change,
    /// The nearest thing downstream that the owner owns.
    pub affects: NodeLink,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MartQuery {
    /// `versions`, `items`, `bases`, `expressions`, `item_spans` or `base_spans`.
    pub table: String,
    /// `csv`, the default, or `parquet`.
    pub format: Option<String>,
    /// Every source in reach, by default.
    pub source: Option<String>,
    /// The version that `items` and `bases` show: each source's latest, by default.
    pub version_id: Option<String>,
}
