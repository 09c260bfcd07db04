use catchment_model::harvest::{Login, Target, TargetKind, TargetSettings};
use icondata_lu::{LuCircleCheck, LuCircleX, LuLoaderCircle, LuSend};
use leptos::prelude::*;

use super::{Editing, dialog, name_cell, new_button};
use crate::{
    api,
    ui::{
        Badge, Card, Choice, DeleteButton, Dialog, Empty, LoginFields, NamesField, Table, Task, TextField, Time, Tone,
        capitalised, counted, exact, given, loaded, poll, trimmed, watch,
    },
};

#[component]
pub fn Targets() -> impl IntoView {
    let (task, looks, editing) = (Task::new(), RwSignal::new(0), Editing::<TargetSettings>::default());
    let targets = watch(move || looks.get(), |_| api::list_targets());
    poll(looks, move || {
        targets.get().and_then(Result::ok).is_some_and(|all| all.iter().any(|target| !target.is_up_to_date))
    });
    let row = move |target: Target| {
        let Target { name, settings, is_up_to_date, delivered_at, failures, error, next_try_at } = target;
        let (tone, glyph, state) = match () {
            () if is_up_to_date => (Tone::Good, LuCircleCheck, "Up to date"),
            () if failures > 0 => (Tone::Bad, LuCircleX, "Failing"),
            () => (Tone::Accent, LuLoaderCircle, "Sending"),
        };
        let (own, same) = (name.clone(), settings.clone());
        let retry = move |_| task.press("Trying again", api::put_target(own.clone(), same.clone()));
        let trouble = error.zip(next_try_at).filter(|_| !is_up_to_date).map(|(error, next)| {
            let words = format!("{}, after {}. The next is at {}. ", capitalised(&error), counted(failures, "attempt"), exact(next));
            view! { <p class="mt-1 text-xs text-muted wrap-anywhere">{words}<button class="link" on:click=retry>"Try now"</button></p> }
        });
        view! {
            <tr>
                {name_cell(name, settings.clone(), editing)}
                <td class="whitespace-nowrap">{settings.kind.label()}</td>
                <td>{settings.persona}</td>
                <td class="whitespace-nowrap text-muted">{delivered_at.map(|at| view! { <Time at /> })}</td>
                <td class="w-full min-w-48"><Badge tone glyph>{state}</Badge>{trouble}</td>
            </tr>
        }
    };
    let table = move |all: Vec<Target>| {
        match all.is_empty() {
        true => view! {
            <Empty glyph=LuSend title="There is no target">
                "After each harvest, Catchment can call a webhook, send OpenLineage events or write a lineage mart. An owner can be told of trouble upstream."
            </Empty>
        }
        .into_any(),
        false => view! { <Table headings=&["Name", "Kind", "Persona", "Last sent", "State"]>{all.into_iter().map(row).collect_view()}</Table> }.into_any(),
    }
    };
    view! {
        <Card title="Push targets" action=new_button("New target", editing)>{loaded(targets, table)}</Card>
        {dialog(editing, move |name, settings| view! { <TargetForm name settings editing /> })}
    }
}

#[component]
fn TargetForm(name: String, settings: TargetSettings, editing: Editing<TargetSettings>) -> impl IntoView {
    let (task, is_new, login, sources) =
        (Task::new(), name.is_empty(), LoginFields::new(settings.login), RwSignal::new(settings.sources));
    let [name, chosen, persona] = [name, <&str>::from(settings.kind).to_owned(), settings.persona].map(RwSignal::new);
    let [owner, connection, schema] =
        [settings.owner, settings.connection, settings.schema].map(|text| RwSignal::new(text.unwrap_or_default()));
    let kind = Memo::new(move |_| chosen.read().parse::<TargetKind>().unwrap_or_default());
    let save = move || {
        let (kind, is_mart) = (kind.get(), kind.get() == TargetKind::Mart);
        let settings = TargetSettings {
            kind,
            persona: trimmed(persona),
            login: if is_mart && given(connection).is_some() { Login::default() } else { login.value() },
            sources: sources.get(),
            owner: given(owner).filter(|_| kind == TargetKind::Alerts),
            connection: given(connection).filter(|_| is_mart),
            schema: given(schema).filter(|_| is_mart),
        };
        task.submit("Saved the target", api::put_target(trimmed(name), settings), move |()| editing.set(None));
    };
    let delete = move || task.submit("Deleted the target", api::delete_target(name.get()), move |()| editing.set(None));
    let particulars = move || {
        let place = match kind.get() {
            TargetKind::OpenLineage => {
                login.view("The whole endpoint, such as https://host/api/v1/lineage.", Some("Bearer token"))
            }
            TargetKind::Webhook | TargetKind::Alerts => {
                login.view("Each message is a signed POST.", Some("Signing secret"))
            }
            TargetKind::Mart => view! {
                <div class="grid grid-cols-2 gap-3">
                    <TextField label="Connection" value=connection hint="PostgreSQL or embedded." />
                    <TextField label="Schema" value=schema hint="lineage_mart, by default." />
                </div>
                {login.view("Or, with no connection, an Exasol server: exasol://host:8563.", None)}
            }
            .into_any(),
        };
        let subject = match kind.get() {
            TargetKind::Alerts => view! { <TextField label="Owner" value=owner required=true /> }.into_any(),
            _ => view! { <NamesField label="Sources" value=sources hint="With none, all of them." /> }.into_any(),
        };
        (place, subject)
    };
    let options: Vec<_> =
        TargetKind::ALL.iter().map(|&kind| (<&str>::from(kind).to_owned(), kind.label().to_owned())).collect();
    let aside = move || (!is_new).then(|| view! { <DeleteButton on_delete=delete /> });
    view! {
        <Dialog title=if is_new { "New target" } else { "Edit target" } task on_submit=save on_close=move || editing.set(None) aside>
            <div class="grid grid-cols-2 gap-3">
                <TextField label="Name" value=name required=true fixed=!is_new />
                <Choice label="Kind" value=chosen options />
            </div>
            <TextField label="Persona" value=persona required=true hint="It is sent only what this persona reaches." />
            {particulars}
        </Dialog>
    }
}
