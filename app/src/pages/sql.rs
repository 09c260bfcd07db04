//! Pasted SQL, drawn without being run.

use catchment_model::diagram::Subject;
use catchment_model::sql::{CatalogAnalysis, CatalogRequest, ColumnEdge, DiagnosticKind, Dialect, Output, Request};
use icondata_lu::LuCode;
use leptos::prelude::*;
use leptos_router::components::Form;

use crate::{
    api,
    canvas::Canvas,
    ui::{Badge, Card, Choice, Empty, Field, Notice, Page, Pager, Table, Tone, grouped, load, loaded},
    urls::{self, Here},
};

const EDGES_A_PAGE: u32 = 100;
const EXAMPLE: &str = "CREATE VIEW daily AS\nSELECT o.day, sum(i.price * i.quantity) AS revenue\nFROM orders o\nJOIN order_items i ON i.order_id = o.id\nWHERE o.status = 'paid'\nGROUP BY o.day";

#[component]
pub fn SqlPage() -> impl IntoView {
    let here = Here::new();
    let [sql, dialect, connection, schema] = ["sql", "dialect", "connection", "schema"].map(|name| here.text(name));
    let question = move || {
        let schema = schema.get();
        let (catalog, schema) = schema.trim().rsplit_once('.').unwrap_or(("", schema.trim()));
        let [default_catalog, default_schema] =
            [catalog, schema].map(|name| Some(name.to_owned()).filter(|name| !name.is_empty()));
        let request = Request {
            sql: sql.get(),
            dialect: Dialect::of_kind(&dialect.read()),
            default_catalog,
            default_schema,
            ..Request::default()
        };
        CatalogRequest { request, connection: Some(connection.get()) }
    };
    let (analysis, connections) = (load(question, api::analyse_sql), load(|| (), |()| api::list_connections()));
    let dialects: Vec<_> =
        Dialect::ALL.iter().map(|dialect| (dialect.name().to_owned(), dialect.label().to_owned())).collect();
    let choose_connection = move |all: Vec<catchment_model::connection::ConnectionSummary>| {
        let named = all.into_iter().filter(|one| one.datasets > 0).map(|one| (one.name.clone(), one.name));
        let options = [(String::new(), "None".to_owned())].into_iter().chain(named).collect();
        view! { <Choice label="Known columns from" name="connection" value=RwSignal::new(connection.get()) options /> }
    };
    view! {
        <Page
            title="SQL lineage"
            lead="Paste a query or a script to see what it reads and writes. Nothing is run or recorded."
        >
            <Form action="/sql" noscroll=true attr:class="card flex flex-col gap-3 p-4">
                <textarea
                    name="sql"
                    aria-label="SQL"
                    rows="9"
                    spellcheck="false"
                    required
                    class="field h-auto py-2 font-mono text-[13px]"
                    prop:value=sql
                >
                    {sql.get_untracked()}
                </textarea>
                <div class="grid grid-cols-2 items-end gap-3 md:grid-cols-4">
                    {move || {
                        view! {
                            <Choice
                                label="Dialect"
                                name="dialect"
                                value=RwSignal::new(dialect.get())
                                options=dialects.clone()
                            />
                        }
                    }} {loaded(connections, choose_connection)} <Field label="Default schema">
                        <input class="field" name="schema" value=schema placeholder="catalog.schema" />
                    </Field> <button class="button button-primary">"Draw lineage"</button>
                </div>
            </Form>
            {loaded(analysis, move |found| view! { <Found found subject=Subject::Sql(question()) /> })}
        </Page>
    }
}

#[component]
fn Found(found: CatalogAnalysis, subject: Subject) -> impl IntoView {
    if found.analysis.statements.is_empty() {
        return view! {
            <div class="card">
                <Empty glyph=LuCode title="There is no SQL to draw yet">
                    "Paste some above, or "
                    <a class="link" href=urls::with("/sql", &[("sql", EXAMPLE)])>
                        "try an example"
                    </a>
                    "."
                </Empty>
            </div>
        }
        .into_any();
    }
    let problems: Vec<_> =
        found.analysis.diagnostics().map(|problem| view! { <li>{problem.to_string()}</li> }).collect();
    let tone = if found.analysis.diagnostics().any(|problem| problem.kind == DiagnosticKind::Syntax) {
        Tone::Bad
    } else {
        Tone::Warn
    };

    view! {
        {(!problems.is_empty())
            .then(|| {
                view! {
                    <Notice tone>
                        "Some of this was not understood. The rest is drawn."
                        <ul class="max-h-40 list-disc overflow-y-auto pl-5" tabindex="0">
                            {problems}
                        </ul>
                    </Notice>
                }
            })}
        <div class="card flex flex-col overflow-hidden">
            <Canvas subject />
        </div>
        <ColumnEdges outputs=found.analysis.lineage />
    }
    .into_any()
}

#[component]
fn ColumnEdges(outputs: Vec<Output>) -> impl IntoView {
    let mut edges: Vec<(String, ColumnEdge)> = Vec::new();
    for mut output in outputs {
        output.edges.sort_by_key(|edge| {
            output.columns.iter().position(|column| Some(column) == edge.target_column.as_ref()).unwrap_or(usize::MAX)
        });
        let name = output.table.map_or_else(|| "result".to_owned(), |table| table.path().last().to_owned());
        edges.extend(output.edges.into_iter().map(|edge| (name.clone(), edge)));
    }
    let (total, offset) = (edges.len() as u64, Here::new().parsed::<usize>("offset"));
    let row = |(target, edge): &(String, ColumnEdge)| {
        let (target, edge) = (target.clone(), edge.clone());
        let column = edge.target_column.map_or_else(|| " (its rows)".to_owned(), |column| format!(".{column}"));
        view! {
            <tr class="font-mono text-[13px]">
                <td class="whitespace-nowrap">
                    <span class="text-muted">{target}</span>
                    {column}
                </td>
                <td class="whitespace-nowrap">
                    <span class="text-muted">{format!("{}.", edge.source.path().last())}</span>
                    {edge.source_column.to_string()}
                </td>
                <td>
                    <Badge tone=if edge.how.is_direct() {
                        Tone::Accent
                    } else {
                        Tone::Neutral
                    }>{<&str>::from(edge.how)}</Badge>
                </td>
                <td class="w-full min-w-56 text-muted wrap-anywhere">{edge.expression.map(|text| text.to_string())}</td>
            </tr>
        }
    };
    (total > 0).then(|| {
        view! {
            <Card title="Column lineage" count=grouped(total)>
                <Table headings=&[
                    "Column",
                    "Made from",
                    "How",
                    "Expression",
                ]>
                    {move || {
                        edges.iter().skip(offset.get().unwrap_or(0)).take(EDGES_A_PAGE as usize).map(row).collect_view()
                    }}
                </Table>
                <Pager total size=EDGES_A_PAGE />
            </Card>
        }
    })
}
