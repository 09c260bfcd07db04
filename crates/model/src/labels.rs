//! Tags, glossary terms, domains, groups and owners: names that many nodes carry.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::{IntoParams, ToSchema};

use crate::{NodeLink, curation::Aspect};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LabelKind {
    #[default]
    Term,
    Tag,
    Domain,
    Group,
    Owner,
}

impl LabelKind {
    pub const ALL: [Self; 5] = [Self::Term, Self::Tag, Self::Domain, Self::Group, Self::Owner];

    pub fn aspect(self) -> Aspect {
        match self {
            Self::Term => Aspect::GlossaryTerms,
            Self::Tag => Aspect::Tags,
            Self::Domain => Aspect::Domain,
            Self::Group => Aspect::Groups,
            Self::Owner => Aspect::Owners,
        }
    }
}

/// What a label means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Definition {
    /// Markdown.
    pub description: String,
    /// The label of the same kind that it is part of.
    pub parent: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DefinitionEdit {
    pub kind: LabelKind,
    pub name: String,
    /// Null removes the definition. What carries the label keeps it.
    pub value: Option<Definition>,
    /// The definition that the editor last saw. If it has changed since, the edit is refused with 409.
    #[serde(default, deserialize_with = "crate::curation::given", skip_serializing_if = "Option::is_none")]
    pub expect: Option<Option<Definition>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LabelsQuery {
    #[param(inline)]
    pub kind: LabelKind,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Labels {
    /// By name.
    pub labels: Vec<Label>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Label {
    pub name: String,
    pub definition: Option<Definition>,
    /// How many nodes and columns within the reader's reach carry it.
    pub carriers: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct CarriersQuery {
    #[param(inline)]
    pub kind: LabelKind,
    pub name: String,
    pub offset: Option<u32>,
    pub limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Carriers {
    pub label: Label,
    /// The labels that are part of this one.
    pub children: Vec<String>,
    pub carriers: Vec<Carrier>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Carrier {
    #[serde(flatten)]
    pub link: NodeLink,
    /// Set when it is a column of the node that carries the label.
    pub column: Option<String>,
}
