//! What the store keeps of scripts.

use catchment_catalog::{fault, table};
use catchment_model::{
    Result,
    naming::{Reference, Shelf, Titled},
    scripts::{Schedule, ScriptState, Trigger},
};

table!(
    script, "scripts", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub reference: String,
        pub connection: String,
        pub name: String,
        pub owner: String,
        /// Its newest.
        pub version: i32,
        /// A `Schedule` as JSON.
        pub schedule: Option<String>,
        /// Whichever server moves this on makes the run.
        pub next_run_at: Option<i64>,
        pub is_published: bool,
        /// Its versions and runs are kept, and it returns with them if its name is used again.
        pub is_deleted: bool,
    }
);

table!(
    version, "script_versions", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub script: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub number: i32,
        pub source: String,
        pub saved_by: String,
        pub saved_at: i64,
    }
);

table!(
    run, "script_runs", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: String,
        pub script: String,
        pub version: Option<i32>,
        pub trigger: String,
        pub ran_as: String,
        pub state: String,
        pub started_at: i64,
        /// When its server last said that it was still at it.
        pub alive_at: i64,
        pub ended_at: Option<i64>,
        /// A `RunReport` as JSON.
        pub report: String,
        /// A JSON list of the references on which a reader of what it made needs `query`.
        pub needs: String,
    }
);

impl script::Model {
    pub fn titled(&self) -> Titled {
        Titled::new(if self.is_flow() { Shelf::Flows } else { Shelf::Scripts }, &self.connection, &self.name)
    }

    pub fn is_flow(&self) -> bool {
        matches!(self.reference.parse(), Ok(Reference::Titled { shelf: Shelf::Flows, .. }))
    }

    pub fn schedule(&self) -> Result<Option<Schedule>> {
        self.schedule.as_deref().map(fault::from_json).transpose()
    }
}

impl run::Model {
    pub fn is(&self, state: ScriptState) -> bool {
        self.state == <&str>::from(state)
    }

    pub fn is_dry(&self) -> bool {
        self.trigger == <&str>::from(Trigger::DryRun)
    }
}
