//! The store's tables.
//!
//! Times are microseconds since 1970. `began`, `ended`, `created_at` and `revised` are *moments*: commit times on the
//! catalog's own clock, which never repeats or goes back. A row held from `began` until just before `ended`.

/// Declares a SeaORM entity without relations.
#[macro_export]
macro_rules! table {
    ($(#[$doc:meta])* $module:ident, $name:literal, { $($fields:tt)* }) => {
        $(#[$doc])*
        pub mod $module {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $name)]
            pub struct Model { $($fields)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

table!(
    /// One row. Every commit locks it, so numbers and moments rise in commit order.
    head, "head", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i32,
        /// Random, so that a search index is never taken for another store's.
        pub store: String,
        pub moment: i64,
        /// The last commit that revised anything in the in-memory graph.
        pub graph_moment: i64,
        /// The last commit that changed a user, persona or credential.
        pub access_moment: i64,
        pub last_change: i64,
        /// The last number given to an edge, column edge, claim, link or rule.
        pub last_row: i64,
        /// The last change that `labels` and `dependents` reflect.
        pub labelled_change: i64,
        /// How far the labelling of every node has got, since the rules for owners last changed. `OPEN` when it is done.
        pub relabelled_nodes: i64,
    }
);

table!(
    /// The change log. It is only ever appended to, but that old calls are taken out.
    change, "changes", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i64,
        pub at: i64,
        pub kind: String,
        pub actor: String,
        pub node: Option<i32>,
        pub other: Option<i32>,
        pub writer_kind: Option<String>,
        pub writer_node: Option<i32>,
        /// A `history::Change` as JSON.
        pub detail: String,
    }
);

table!(
    persona, "personas", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        /// An `access::Persona` as JSON.
        pub rights: String,
    }
);

table!(
    user, "users", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        pub persona: String,
        /// A JSON list of names.
        pub owners: String,
        pub password_hash: Option<String>,
        pub email: Option<String>,
        /// With `subject`, who they are to an OpenID Connect provider.
        pub issuer: Option<String>,
        pub subject: Option<String>,
    }
);

table!(
    /// API tokens, sessions and the set-up link.
    credential, "credentials", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: String,
        pub secret_hash: String,
        pub kind: String,
        pub user_name: String,
        pub name: String,
        pub created_at: i64,
        pub expires_at: Option<i64>,
    }
);

table!(
    connection, "connections", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i32,
        pub name: String,
        pub kind: String,
        /// A JSON list of kinds and authorities.
        pub addresses: String,
        /// The connection that this one turned out to be.
        pub joined_to: Option<i32>,
        pub revised: i64,
        /// A `connection::SqlSettings` as JSON, if it runs SQL.
        pub sql: Option<String>,
    }
);

table!(
    /// One row for each name. Links say which names are one dataset.
    node, "nodes", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i32,
        pub connection: i32,
        pub kind: String,
        pub reference: String,
        /// Its key within its connection, which globs match.
        pub path: String,
        /// Its name, if that is not the one in its reference.
        pub title: Option<String>,
        pub created_at: i64,
        pub written_at: Option<i64>,
        pub written_by: Option<i32>,
        /// A JSON list of the latest hours, counted from 1970, in which it was written.
        pub write_hours: Option<String>,
        /// When a job's last run to end did so, and whether it failed.
        pub ran_at: Option<i64>,
        pub run_failed: bool,
        /// It has at some time failed a check or been deprecated.
        pub is_flagged: bool,
        /// When a source last showed that it exists.
        pub seen_at: Option<i64>,
        /// When it was last dropped or renamed.
        pub retired_at: Option<i64>,
        pub revised: i64,
    }
);

table!(
    /// That `node` is the same dataset as `other`, runs under it, or is one of its members.
    link, "links", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        pub kind: String,
        pub node: i32,
        pub other: i32,
        pub began: i64,
        pub ended: i64,
        pub revised: i64,
    }
);

table!(
    /// A drop, or with a successor a rename, at a time on the source's clock.
    retirement, "retirements", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub node: i32,
        #[sea_orm(primary_key, auto_increment = false)]
        pub at: i64,
        pub successor: Option<i32>,
        pub revised: i64,
    }
);

table!(
    /// That a job's runs name a retired node, where no edge may show it any more.
    retirement_watcher, "retirement_watchers", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub node: i32,
        #[sea_orm(primary_key, auto_increment = false)]
        pub job: i32,
    }
);

table!(
    /// One writer's statement of one aspect of a node: its columns, its description, and so on.
    claim, "claims", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        pub node: i32,
        pub aspect: String,
        pub writer: i64,
        pub authority: i32,
        /// A `facts::Fact` as JSON.
        pub value: String,
        /// When the writer first stated this value, on its own clock.
        pub since: i64,
        /// When it last did.
        pub stated_at: i64,
        /// It is the best open claim on its aspect at its authority, so readers need load no others.
        pub prevails: bool,
        pub began: i64,
        pub ended: i64,
    }
);

table!(
    edge, "edges", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        pub source: i32,
        pub target: i32,
        /// Made from the number of the node that wrote it, or else a hash of the writer's identity.
        pub writer: i64,
        pub writer_kind: String,
        pub writer_node: Option<i32>,
        /// Null when it is the reference of `writer_node`.
        pub writer_ref: Option<String>,
        pub written_by: String,
        pub written_at: i64,
        /// A hash of its open column edges, so that an unchanged run need not read them.
        pub columns_digest: i64,
        /// How often traces have shown it.
        pub calls: i64,
        pub began: i64,
        pub ended: i64,
        pub revised: i64,
    }
);

table!(
    column_edge, "column_edges", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        /// The edge that it refines.
        pub edge: i64,
        pub source: i32,
        pub source_key: String,
        pub source_column: String,
        pub target: i32,
        /// Empty for indirect influence.
        pub target_key: String,
        pub target_column: Option<String>,
        pub how: String,
        /// The hash of its expression.
        pub expression: Option<String>,
        pub began: i64,
        pub ended: i64,
    }
);

table!(
    expression, "expressions", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub hash: String,
        pub text: String,
    }
);

table!(
    /// All that was reported of one run. The empty id holds what the job declares outside any run.
    run, "runs", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub job: i32,
        /// Its latest event.
        pub at: i64,
        /// It shapes the job's current edges.
        pub live: bool,
        /// A `RunRecord` as JSON.
        pub record: String,
    }
);

table!(
    /// Something that a steward or an admin has laid down: a correction, a definition, an owner, a schema rule.
    rule, "rules", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: i64,
        /// A `RuleBody` as JSON.
        pub body: String,
        pub author: String,
        pub began: i64,
        pub ended: i64,
    }
);

table!(
    /// That a user acts for an owner. It is derived from the users and the owners, in the commit that changes either.
    binding, "bindings", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub user_name: String,
        /// The key of an owner's label.
        #[sea_orm(primary_key, auto_increment = false)]
        pub owner: String,
    }
);

table!(
    /// That a node or column carries a tag, term, domain, group or owner. It is derived, following the change log.
    label, "labels", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub kind: String,
        /// The name in lower case.
        #[sea_orm(primary_key, auto_increment = false)]
        pub key: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub node: i32,
        /// Empty for the node itself.
        #[sea_orm(primary_key, auto_increment = false)]
        pub column_name: String,
        pub name: String,
    }
);

table!(
    /// That `neighbour` is one hop from `anchor`, and that the owner owns the anchor only. It is derived like `labels`.
    dependent, "dependents", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub owner: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub is_upstream: bool,
        #[sea_orm(primary_key, auto_increment = false)]
        pub neighbour: i32,
        #[sea_orm(primary_key, auto_increment = false)]
        pub anchor: i32,
        /// The two nodes as one number, the smaller first.
        pub pair: i64,
    }
);

table!(
    /// SQL that was sent to a connection. A row is written before the statement runs, with its outcome unknown.
    call, "calls", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub reference: String,
        pub user_name: String,
        /// As the caller named it. There may be none of that name.
        pub connection: String,
        pub mode: String,
        pub sql: String,
        /// A moment.
        pub started_at: i64,
        pub finished_at: Option<i64>,
        pub outcome: String,
        pub rows: Option<i64>,
        pub problem: Option<String>,
    }
);

table!(
    /// A data source, as an ODD collector registers it.
    odd_source, "odd_sources", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub oddrn: String,
        pub id: i64,
        pub name: String,
        pub description: Option<String>,
        pub namespace: Option<String>,
    }
);
