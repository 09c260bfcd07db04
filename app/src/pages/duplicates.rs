//! Possible duplicates, and the rules that merge or link whole schemas.

use catchment_model::{
    NodeLink,
    corrections::{Duplicate, Duplicates, Prefix, SchemaRule, SchemaRuleKind, StandingRule, Verdict},
};
use icondata_lu::{LuCircleCheck, LuMerge};
use leptos::prelude::*;

use crate::{
    api,
    curation::NodePicker,
    ui::{
        Card, Checkbox, Choice, DeleteButton, Dialog, Empty, NodeName, Notice, Page, Pager, Table, Task, TextField,
        Time, loaded, watch,
    },
    urls::Here,
};

const PROPOSALS_A_PAGE: u32 = 20;

#[component]
pub fn DuplicatesPage() -> impl IntoView {
    let (duplicates, rules) = (watch(|| (), |()| api::list_duplicates()), watch(|| (), |()| api::list_schema_rules()));
    let (is_merging, is_ruling) = (RwSignal::new(false), RwSignal::new(false));
    view! {
        <Page
            title="Possible duplicates"
            lead="Sources spell one table differently, which splits its lineage. A merge can be rolled back from the table's History."
        >
            <Card
                title="Proposals"
                action=move || {
                    view! {
                        <button class="button h-7" on:click=move |_| is_merging.set(true)>
                            "Merge two others"
                        </button>
                    }
                }
            >
                {loaded(duplicates, |duplicates| view! { <Proposals duplicates /> })}
            </Card>
            <Card
                title="Rules"
                action=move || {
                    view! {
                        <button class="button h-7" on:click=move |_| is_ruling.set(true)>
                            "New rule"
                        </button>
                    }
                }
            >
                {loaded(rules, |rules| view! { <Rules rules /> })}
            </Card>
        </Page>
        <Show when=move || is_merging.get()>
            <MergeDialog is_open=is_merging />
        </Show>
        <Show when=move || is_ruling.get()>
            <RuleDialog is_open=is_ruling />
        </Show>
    }
}

fn verdict(keep: &NodeLink, other: &NodeLink, same: bool, with_siblings: bool) -> Verdict {
    Verdict { keep: keep.reference.to_string(), other: other.reference.to_string(), same, with_siblings }
}

#[component]
fn Proposals(duplicates: Duplicates) -> impl IntoView {
    let Duplicates { duplicates, truncated } = duplicates;
    let (task, total, offset) = (Task::new(), duplicates.len() as u64, Here::new().parsed::<usize>("offset"));
    let row = move |Duplicate { keep, other, evidence, rule }: Duplicate| {
        let (with_siblings, pair) = (RwSignal::new(false), StoredValue::new((keep.clone(), other.clone())));
        let judge = move |done, same| {
            task.press(
                done,
                api::judge(pair.with_value(|(keep, other)| verdict(keep, other, same, with_siblings.get()))),
            )
        };
        view! {
            <li class="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
                <div class="flex min-w-0 flex-1 basis-80 flex-col gap-1">
                    <NodeName link=keep />
                    <NodeName link=other />
                    <p class="text-xs text-muted">{evidence.join(" ")}</p>
                    <div class="text-xs wrap-anywhere">
                        <Checkbox
                            label=format!("Also merge its siblings: everything in {} is in {}", rule.from, rule.to)
                            value=with_siblings
                        />
                    </div>
                </div>
                <div class="flex gap-2">
                    <button class="button" on:click=move |_| judge("It will not be proposed again", false)>
                        "Not the same"
                    </button>
                    <button class="button button-primary" on:click=move |_| judge("Merged", true)>
                        "Merge"
                    </button>
                </div>
            </li>
        }
    };
    view! {
        {(total == 0)
            .then(|| {
                view! {
                    <Empty glyph=LuCircleCheck title="No names look alike">
                        "Proposals come from paths that end alike, shared columns and source URIs."
                    </Empty>
                }
            })}
        {truncated
            .then(|| {
                view! {
                    <div class="p-4">
                        <Notice>"More names look alike than were weighed. Settle these to see the rest."</Notice>
                    </div>
                }
            })}
        <ul class="divide-y">
            {move || {
                duplicates
                    .iter()
                    .skip(offset.get().unwrap_or(0))
                    .take(PROPOSALS_A_PAGE as usize)
                    .cloned()
                    .map(row)
                    .collect_view()
            }}
        </ul>
        <Pager total size=PROPOSALS_A_PAGE />
    }
}

#[component]
fn Rules(rules: Vec<StandingRule>) -> impl IntoView {
    if rules.is_empty() {
        return view! {
            <Empty glyph=LuMerge title="There are no rules">
                "A prefix rule merges the same-named tables of two schemas. A replication rule links them, column by column."
            </Empty>
        }.into_any();
    }
    let task = Task::new();
    let row = move |StandingRule { id, rule, by, at }: StandingRule| {
        view! {
            <tr>
                <td class="name">{rule.from.to_string()}</td>
                <td class="whitespace-nowrap text-muted">
                    {if rule.kind == SchemaRuleKind::Prefix { "is the same as" } else { "is copied to" }}
                </td>
                <td class="name">{rule.to.to_string()}</td>
                <td class="whitespace-nowrap text-muted">{format!("{by}, ")}<Time at /></td>
                <td class="text-right">
                    <DeleteButton on_delete=move || {
                        task.press("Deleted the rule, and undid what it did", api::delete_schema_rule(id))
                    } />
                </td>
            </tr>
        }
    };
    view! { <Table headings=&["From", "Rule", "To", "Made", "Action"]>{rules.into_iter().map(row).collect_view()}</Table> }.into_any()
}

#[component]
fn MergeDialog(is_open: RwSignal<bool>) -> impl IntoView {
    let (task, keep, other) = (Task::new(), RwSignal::new(None), RwSignal::new(None));
    let merge = move || {
        if let Some((keep, other)) = keep.get().zip(other.get()) {
            task.submit("Merged", api::judge(verdict(&keep, &other, true, false)), move |()| is_open.set(false));
        }
    };
    view! {
        <Dialog title="Merge two names" submit="Merge" task on_submit=merge on_close=move || is_open.set(false)>
            <NodePicker label="The name to keep" chosen=keep />
            <NodePicker label="Its other name" chosen=other />
        </Dialog>
    }
}

#[component]
fn RuleDialog(is_open: RwSignal<bool>) -> impl IntoView {
    let task = Task::new();
    let [kind, from, from_path, to, to_path] =
        ["replication", "", "", "", ""].map(|text| RwSignal::new(text.to_owned()));
    let save = move || {
        let prefix = |connection: RwSignal<String>, path: RwSignal<String>| Prefix {
            connection: connection.get().trim().into(),
            path: path.get().trim().into(),
        };
        let kind = if *kind.read() == "prefix" { SchemaRuleKind::Prefix } else { SchemaRuleKind::Replication };
        let rule = SchemaRule { kind, from: prefix(from, from_path), to: prefix(to, to_path) };
        task.submit("Added the rule", api::add_schema_rule(rule), move |_| is_open.set(false));
    };
    let kinds =
        [("replication", "Replication: the second schema holds copies"), ("prefix", "Prefix: the two schemas are one")];
    view! {
        <Dialog title="New rule" task on_submit=save on_close=move || is_open.set(false)>
            <Choice label="Kind" value=kind options=kinds.map(|(value, label)| (value.into(), label.into())).into() />
            <div class="grid grid-cols-2 gap-3">
                <TextField label="From connection" value=from required=true />
                <TextField label="From schema" value=from_path hint="Such as shop.public" />
                <TextField label="To connection" value=to required=true />
                <TextField label="To schema" value=to_path hint="Such as dw.raw" />
            </div>
        </Dialog>
    }
}
