//! Owners, and what a user owns and depends on.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::ToSchema;

use crate::odd::Entity;

/// What an admin says of an owner. Owners that sources report need none of this to count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct OwnerSettings {
    pub is_team: bool,
    /// Sources that report this address mean this owner, and a user who has it is bound to this owner.
    pub email: Option<String>,
    /// Other owners that are merged into this one.
    pub also_known_as: Vec<String>,
    /// Globs over `connection` or `connection/path`. What they cover and has no owner belongs to this one.
    pub default_for: Vec<String>,
}

/// One list of the my-objects triplet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MyList {
    /// What the user's owners own.
    #[default]
    Owned,
    /// What is one hop upstream of that, and not the user's.
    Upstream,
    Downstream,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EmptyReason {
    NoOwner,
    OwnsNothing,
    NoNeighbours,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MyObjects {
    /// The most recently discovered first.
    pub nodes: Vec<Entity>,
    pub has_more: bool,
    /// Set when the whole list is empty.
    pub empty_reason: Option<EmptyReason>,
}
