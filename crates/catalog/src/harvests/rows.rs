crate::table!(
    source, "sources", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub name: String,
        /// A `SourceSettings` as JSON.
        pub settings: String,
        /// Its scheduled harvests run as this user.
        pub saved_by: String,
        pub next_run_at: Option<i64>,
        /// A `HarvestFailure` as JSON, until a harvest succeeds.
        pub failure: Option<String>,
    }
);

crate::table!(
    version, "versions", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub source: String,
        #[sea_orm(primary_key, auto_increment = false)]
        pub id: String,
        /// The moment of its commit.
        pub at: i64,
        pub change_number: i64,
        pub harvested_by: String,
        /// A hash of all that the source said.
        pub digest: String,
        pub is_unchanged: bool,
    }
);

crate::table!(
    /// Versions with the same content share one.
    report, "harvest_reports", {
        #[sea_orm(primary_key, auto_increment = false)]
        pub digest: String,
        /// A `harvest::Report` as JSON.
        pub report: String,
        /// A JSON list of the numbers of the connections that it may tell of.
        pub connections: String,
    }
);
