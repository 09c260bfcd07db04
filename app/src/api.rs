//! The server functions. Each only hands its question to the catalog, the engine or the harvester, with the signed-in viewer.

use std::collections::BTreeMap;

use catchment_model::{
    Error,
    access::{NewToken, Persona, SingleSignOn, Token, User, UserSettings},
    browse::{BrowseQuery, Listing},
    calls::{Calls, CallsQuery},
    connection::{ConnectionSettings, ConnectionSummary, Queryable},
    corrections::{CorrectionEdit, Duplicates, SchemaRule, StandingRule, Verdict},
    curation::{BulkEdit, Edit},
    diagram::{Diagram, DiagramQuery, Neighbours, NeighboursQuery},
    facts::Column,
    files::{FileQuery, FileRecord, Preview, ReadOptions, Register, Registration, VersionQuery},
    harvest::{
        Diff, DiffQuery, HarvestRequest, Life, LifeQuery, Source, SourceSettings, Target, TargetSettings, Versions,
        VersionsQuery,
    },
    health::{Health, HealthQuery},
    history::{Audit, AuditQuery, History, HistoryEntry, HistoryQuery},
    impact::{Impact, ImpactQuery},
    labels::{Carriers, CarriersQuery, DefinitionEdit, Labels, LabelsQuery},
    ownership::{MyList, MyObjects, OwnerSettings},
    query::{QueryRequest, QueryResult, Tables},
    record::{Contents, FetchQuery, Record, Summary},
    records::FlowRows,
    run::{Runs, RunsQuery},
    scripts::{PageQuery, Publication, RunRequest, Script, ScriptEdit, ScriptQuery, ScriptRun, ScriptRuns, Scripts},
    search::{Hits, SearchQuery},
    sql::{CatalogAnalysis, CatalogRequest, TableName},
};
use leptos::{
    prelude::*,
    server_fn::codec::{Json, JsonEncoding},
};
use serde::{Deserialize, Serialize};

pub type Answer<T> = Result<T, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure(pub Error);

impl FromServerFnError for Failure {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Self {
        // The guard answers for the function once a session has ended, and its problem is not a `Failure`.
        Self(match error {
            ServerFnErrorErr::Request(_) => {
                Error::Unavailable("the server cannot be reached; check your connection".into())
            }
            ServerFnErrorErr::Deserialization(_) => {
                Error::Unauthenticated("your session may have ended; reload the page".into())
            }
            other => Error::Invalid(other.to_string()),
        })
    }
}

/// Declares server functions whose bodies see `catalog`, `engine`, `harvester` and `viewer`.
macro_rules! ask_catalog {
    (|$catalog:ident, $engine:ident, $harvester:ident, $viewer:ident| $($endpoint:literal => fn $name:ident($($argument:ident: $type:ty),*) -> $answer:ty $body:block)*) => {
        $(
            #[server(prefix = "/portal", endpoint = $endpoint, input = Json)]
            pub async fn $name($($argument: $type),*) -> Result<$answer, Failure> {
                $crate::api::on_server(async move |$harvester, $viewer| {
                    #[allow(unused_variables, reason = "each body needs only one")]
                    let ($catalog, $engine) = (&$harvester.engine.catalog, &$harvester.engine);
                    $body
                })
                .await
            }
        )*
    };
}

ask_catalog! { |catalog, engine, harvester, viewer|
    "connection-names" => fn list_connection_names() -> Vec<String> { Ok(catalog.connection_names(&viewer)) }
    "connections" => fn list_connections() -> Vec<ConnectionSummary> { catalog.connections(&viewer).await }
    "browse" => fn browse(query: BrowseQuery) -> Listing { catalog.browse(&viewer, &query).await }
    "search" => fn search(query: SearchQuery) -> Hits { catalog.search(&viewer, &query).await }
    "fetch" => fn fetch(query: FetchQuery) -> Record { catalog.fetch(&viewer, &query).await }
    "history" => fn read_history(query: HistoryQuery) -> History { catalog.history(&viewer, &query).await }
    "runs" => fn list_runs(query: RunsQuery) -> Runs { catalog.runs(&viewer, &query).await }
    "summary" => fn summarise(query: FetchQuery) -> Summary { catalog.summary(&viewer, &query).await }
    "contents" => fn read_contents(query: FetchQuery) -> Contents { catalog.contents(&viewer, &query).await }
    "health" => fn read_health(query: HealthQuery) -> Health { catalog.health(&viewer, &query).await }
    "diagram" => fn draw(query: DiagramQuery) -> Diagram { engine.diagram(&viewer, query).await }
    "neighbours" => fn list_neighbours(query: NeighboursQuery) -> Neighbours { catalog.neighbours(&viewer, query).await }
    "impact" => fn find_impact(query: ImpactQuery) -> Impact { catalog.impact(&viewer, query).await }
    "sql" => fn analyse_sql(question: CatalogRequest) -> CatalogAnalysis { catalog.analyse_sql(&viewer, question).await }
    "my-objects" => fn list_my_objects(list: MyList, page: u32, size: u32) -> MyObjects { catalog.my_objects(&viewer, list, page, size).await }
    "my-changes" => fn my_changes() -> Vec<HistoryEntry> { catalog.my_changes(&viewer).await }
    "labels" => fn list_labels(query: LabelsQuery) -> Labels { catalog.labels(&viewer, &query).await }
    "carriers" => fn list_carriers(query: CarriersQuery) -> Carriers { catalog.carriers(&viewer, &query).await }

    "queryable" => fn list_queryable() -> Vec<Queryable> { engine.queryable(&viewer) }
    "tables" => fn list_tables(connection: String) -> Tables { engine.tables(&viewer, &connection).await }
    "table-columns" => fn list_columns(connection: String, table: TableName) -> Vec<Column> { engine.columns(&viewer, &connection, &table).await }
    "query" => fn query(request: QueryRequest) -> QueryResult { engine.query(&viewer, request).await }
    "execute" => fn execute(request: QueryRequest) -> QueryResult { engine.execute(&viewer, request).await }
    "sample" => fn sample(reference: String) -> (QueryRequest, QueryResult) { engine.sample(&viewer, reference).await }
    "calls" => fn list_calls(query: CallsQuery) -> Calls { catalog.calls(&viewer, &query).await }

    "table-connections" => fn list_table_connections() -> Vec<String> { Ok(engine.table_connections(&viewer)) }
    "file" => fn read_file(query: FileQuery) -> FileRecord { engine.file(&viewer, &query).await }
    "preview-file" => fn preview_file(query: VersionQuery, options: ReadOptions) -> Preview { engine.preview(&viewer, &query, options).await }
    "delete-file" => fn delete_file(reference: String) -> () { engine.delete_file(&viewer, &reference).await }
    "registration" => fn read_registration(reference: String) -> Registration { engine.registration(&viewer, &reference).await }
    "register" => fn register_table(request: Register) -> Registration { engine.register(&viewer, request).await }
    "unregister" => fn unregister(reference: String) -> () { engine.unregister(&viewer, &reference).await }

    "scripts" => fn list_scripts(page: PageQuery) -> Scripts { engine.scripts(&viewer, &page).await }
    "script" => fn read_script(query: ScriptQuery) -> Script { engine.script(&viewer, &query).await }
    "save-script" => fn save_script(edit: ScriptEdit) -> Script { engine.save_script(&viewer, edit).await }
    "publish-script" => fn publish_script(publication: Publication) -> () { engine.publish_script(&viewer, &publication).await }
    "delete-script" => fn delete_script(reference: String) -> () { engine.delete_script(&viewer, &reference).await }
    "script-runs" => fn list_script_runs(reference: String, page: PageQuery) -> ScriptRuns { engine.script_runs(&viewer, &reference, &page).await }
    "flow-rows" => fn read_flow_rows(flow: String, table: String) -> FlowRows { engine.flow_rows(&viewer, &flow, Some(&table)).await }
    "run-script" => fn run_script(request: RunRequest) -> ScriptRun { engine.run_script(&viewer, request).await }
    "cancel-script-run" => fn cancel_script_run(id: String) -> () { engine.cancel_run(&viewer, &id).await }

    "sources" => fn list_sources() -> Vec<Source> { harvester.sources(&viewer).await }
    "source" => fn read_source(name: String) -> Source { harvester.source(&viewer, &name).await }
    "put-source" => fn put_source(name: String, settings: SourceSettings) -> Source { harvester.put_source(&viewer, &name, settings).await }
    "test-source" => fn test_source(settings: SourceSettings) -> String { harvester.test_source(&viewer, settings).await }
    "delete-source" => fn delete_source(name: String) -> () { catalog.delete_source(&viewer, &name).await }
    "harvest" => fn harvest(request: HarvestRequest) -> () { harvester.harvest(&viewer, request).await.map(drop) }
    "versions" => fn list_versions(query: VersionsQuery) -> Versions { catalog.versions(&viewer, &query).await }
    "diff" => fn compare_versions(query: DiffQuery) -> Diff { catalog.diff(&viewer, query).await }
    "life" => fn read_life(query: LifeQuery) -> Life { catalog.life(&viewer, &query).await }
    "targets" => fn list_targets() -> Vec<Target> { harvester.targets(&viewer).await }
    "put-target" => fn put_target(name: String, settings: TargetSettings) -> () { harvester.put_target(&viewer, &name, settings).await }
    "delete-target" => fn delete_target(name: String) -> () { harvester.delete_target(&viewer, &name).await }

    "curate" => fn curate(edit: Edit) -> () { catalog.curate(&viewer, edit).await.map(drop) }
    "curate-many" => fn curate_many(edit: BulkEdit) -> u32 { catalog.curate_many(&viewer, &edit).await }
    "roll-back" => fn roll_back(number: i64) -> () { catalog.roll_back(&viewer, number).await }
    "define" => fn define(edit: DefinitionEdit) -> () { catalog.define(&viewer, edit).await }
    "correct" => fn correct(edit: CorrectionEdit) -> () { catalog.correct(&viewer, edit).await }
    "duplicates" => fn list_duplicates() -> Duplicates { catalog.duplicates(&viewer).await }
    "judge" => fn judge(verdict: Verdict) -> () { catalog.judge(&viewer, &verdict).await }
    "rules" => fn list_schema_rules() -> Vec<StandingRule> { catalog.schema_rules(&viewer) }
    "add-rule" => fn add_schema_rule(rule: SchemaRule) -> i64 { catalog.add_schema_rule(&viewer, rule).await }
    "delete-rule" => fn delete_schema_rule(id: i64) -> () { catalog.delete_schema_rule(&viewer, id).await }

    "tokens" => fn list_tokens(user: String) -> Vec<Token> { catalog.tokens(&viewer, &user) }
    "create-token" => fn create_token(user: String, name: String) -> NewToken { catalog.create_token(&viewer, &user, &name).await }
    "revoke-token" => fn revoke_token(user: String, id: String) -> () { catalog.revoke_token(&viewer, &user, &id).await }
    "users" => fn list_users() -> Vec<User> { catalog.users(&viewer) }
    "put-user" => fn put_user(name: String, settings: UserSettings) -> User { catalog.put_user(&viewer, &name, settings).await }
    "delete-user" => fn delete_user(name: String) -> () { catalog.delete_user(&viewer, &name).await }
    "personas" => fn list_personas() -> BTreeMap<String, Persona> { catalog.personas(&viewer) }
    "put-persona" => fn put_persona(name: String, rights: Persona) -> () { catalog.put_persona(&viewer, &name, &rights).await }
    "delete-persona" => fn delete_persona(name: String) -> () { catalog.delete_persona(&viewer, &name).await }
    "preview-persona" => fn preview_persona(rights: Persona) -> Vec<ConnectionSummary> { catalog.preview_persona(&viewer, rights).await }
    "owners" => fn list_owners() -> BTreeMap<String, OwnerSettings> { catalog.owners(&viewer) }
    "put-owner" => fn put_owner(name: String, settings: Option<OwnerSettings>) -> () { catalog.put_owner(&viewer, &name, settings).await }
    "put-connection" => fn put_connection(name: String, settings: ConnectionSettings) -> () { engine.put_connection(&viewer, &name, settings).await }
    "single-sign-on" => fn get_single_sign_on() -> Option<SingleSignOn> { catalog.single_sign_on_settings(&viewer) }
    "put-single-sign-on" => fn put_single_sign_on(settings: Option<SingleSignOn>) -> () { catalog.put_single_sign_on(&viewer, settings).await }
    "audit" => fn read_audit(query: AuditQuery) -> Audit { catalog.audit(&viewer, &query).await }
}

#[cfg(feature = "ssr")]
pub async fn on_server<T>(
    ask: impl AsyncFnOnce(catchment_harvest::Harvester, catchment_catalog::Viewer) -> catchment_model::Result<T>,
) -> Answer<T> {
    let response = use_context::<leptos_axum::ResponseOptions>();
    let viewer = use_context::<axum::http::request::Parts>().and_then(|mut request| request.extensions.remove());
    let answer = match use_context().zip(viewer) {
        Some((harvester, viewer)) => ask(harvester, viewer).await,
        None => Err(Error::Unauthenticated("sign in first".into())),
    };
    if let (Err(error), Some(response)) = (&answer, response) {
        response.set_status(error.status().try_into().unwrap_or_default());
    }
    answer.map_err(Failure)
}
