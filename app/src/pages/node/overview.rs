use catchment_model::{
    NodeKind, Timestamp,
    access::Action,
    curation::Aspect,
    facts::{Check, SqlText},
    naming::{Reference, Shelf},
    record::{Record, Retired},
};
use icondata_lu::{LuCircleCheck, LuCircleX};
use leptos::prelude::*;

use super::{
    columns::Columns, health::HealthNotices, history::HistoryCard, lineage::LineageCard, runs::RunsCard, side::Side,
};
use crate::{
    curation::{CorrectionDialog, Editor},
    files::{FileCards, RegistrationNotice},
    harvests::LifeCard,
    scripts::ScriptCards,
    shell::may,
    ui::{Badge, Card, CopyButton, Markdown, NodeName, Notice, Sql, Table, Time, Tone, exact},
    urls,
};

#[component]
pub fn Overview(record: Record, as_of: Option<Timestamp>) -> impl IntoView {
    let past = as_of.map(|moment| {
        let now = urls::node(&record.link.reference);
        view! { <Notice tone=Tone::Accent>{format!("This is as the catalog knew it at {}. ", exact(moment))}<a class="link" href=now>"Back to now"</a></Notice> }
    });
    let (reference, is_job) = (record.link.reference.to_string(), record.link.kind.is_process());
    let (notes, correcting) = (StoredValue::new(record.notes.clone()), RwSignal::new(None));
    let [description, documents] =
        [Aspect::Description, Aspect::Documents].map(|aspect| Editor::new(&reference, aspect, notes));
    let exists = record.retired.is_none();
    let is_registered = exists && record.link.kind == NodeKind::RegisteredTable;
    let file_cards = match reference.parse() {
        Ok(Reference::Titled { shelf, .. }) if exists && !is_job && !shelf.is_topology() => {
            Some(view! { <FileCards reference=reference.clone() is_upload=shelf == Shelf::Uploads /> })
        }
        _ => None,
    };
    let has_documents_card = !record.notes.documents.is_empty() || may(Action::Curate);
    view! {
                    <div class="grid w-full max-w-[88rem] grid-cols-1 items-start gap-4 p-4 md:p-6 lg:grid-cols-[minmax(0,1fr)_18rem]">
                        <div class="flex min-w-0 flex-col gap-4">
                            {past}
                            {record.retired.clone().map(|retired| view! { <Retirement retired /> })}
                            {record
                                .notes
                                .deprecation
                                .clone()
                                .map(|text| {
                                    view! {
                                        <Notice tone=Tone::Warn>
                                            <p class="font-medium">"This is deprecated."</p>
                                            <Markdown text />
                                        </Notice>
                                    }
                                })}
                            {as_of.is_none().then(|| view! { <HealthNotices reference=reference.clone() /> })}
        {is_registered.then(|| view! { <RegistrationNotice reference=reference.clone() /> })}
            <Card title="Description" action=move || description.button()>
                                <div class="px-4 py-3">
                                    {description.view("Nobody has described this yet. A steward or a pipeline can.")}
                                </div>
                            </Card>
                            {file_cards}
        {match is_job {
    true if exists && matches!(record.link.kind, NodeKind::Script | NodeKind::Flow) => view! { <ScriptCards reference=reference.clone() is_flow=record.link.kind == NodeKind::Flow /> }.into_any(),
    true => view! { <RunsCard job=reference.clone() /> }.into_any(),
    false if record.link.kind == NodeKind::QualityTest => view! { <RunsCard job=reference.clone() /> }.into_any(),
    false if record.columns.is_empty() && !record.link.kind.has_columns() => ().into_any(),
                                false => {
                                    view! {
                                        <Columns dataset=record.link.reference.clone() columns=record.columns.clone() correcting />
                                    }
                                        .into_any()
                                }
                            }} {(!record.checks.is_empty()).then(|| view! { <Checks checks=record.checks.clone() /> })}
                            {record.sql.clone().map(|sql| view! { <SqlCard sql /> })}
                            {record
                                .sql_withheld
                                .then(|| {
                                    view! {
                                        <Notice>
                                            "Its SQL is withheld, because it may name things outside your persona's reach."
                                        </Notice>
                                    }
                                })}
                            {has_documents_card
                                .then(|| {
                                    view! {
                                        <Card title="Context documents" action=move || documents.button()>
                                            <div class="px-4 py-3">
                                                {documents.view("There are none. Add a runbook, a caveat, or how to query it.")}
                                            </div>
                                        </Card>
                                    }
                                })} <LineageCard record=record.clone() correcting />
                            <LifeCard reference=reference.clone() />
                            <HistoryCard subject=record.link.clone() />
                        </div>
                        <Side record notes />
                    </div>
                    <CorrectionDialog request=correcting />
                }
}

#[component]
fn Retirement(retired: Retired) -> impl IntoView {
    let fate = match retired.renamed_to {
        Some(link) => view! {
            "This was renamed to "
            <NodeName link bare=true />
            " "
        }
        .into_any(),
        None => "This was dropped ".into_any(),
    };
    view! { <Notice tone=Tone::Warn>{fate}<Time at=retired.at />". What is shown is how it was left."</Notice> }
}

#[component]
fn SqlCard(sql: SqlText) -> impl IntoView {
    let (SqlText { text, problems, .. }, copied) = (sql.clone(), sql.text);
    let problems = (!problems.is_empty()).then(|| {
        view! {
            <div class="px-4 pt-4">
                <Notice tone=Tone::Warn>
                    "Parts of this SQL were not understood, so its lineage may be incomplete."
                    <ul class="list-disc pl-5">
                        {problems.into_iter().map(|problem| view! { <li>{problem}</li> }).collect_view()}
                    </ul>
                </Notice>
            </div>
        }
    });
    view! {
        <Card title="SQL" action=move || view! { <CopyButton what="SQL" text=copied.clone() /> }>
            {problems}
            <Sql text />
        </Card>
    }
}

#[component]
fn Checks(mut checks: Vec<Check>) -> impl IntoView {
    checks.sort_by_key(|check| check.passed);
    let count = format!("{} of {} passing", checks.iter().filter(|check| check.passed).count(), checks.len());
    let row = |check: Check| {
        let (tone, glyph, outcome) = match (check.passed, check.severity.as_deref()) {
            (true, _) => (Tone::Good, LuCircleCheck, "Passed"),
            (false, Some(severity)) if severity.to_lowercase().starts_with("warn") => {
                (Tone::Warn, LuCircleX, "Warning")
            }
            (false, _) => (Tone::Bad, LuCircleX, "Failed"),
        };
        let detail = [("expected", check.expected), ("found", check.actual)].into_iter();
        let detail: Vec<String> = detail.filter_map(|(label, value)| Some(format!("{label} {}", value?))).collect();
        view! {
            <tr>
                <td>
                    <Badge tone glyph>
                        {outcome}
                    </Badge>
                </td>
                <td class="wrap-anywhere">{check.name}</td>
                <td class="name">{check.column}</td>
                <td class="text-muted">{detail.join(", ")}</td>
            </tr>
        }
    };
    view! {
        <Card title="Quality checks" count>
            <Table headings=&[
                "Outcome",
                "Check",
                "Column",
                "Detail",
            ]>{checks.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
}
