use std::collections::BTreeMap;

use catchment_model::{labels::LabelKind, ownership::OwnerSettings};
use icondata_lu::LuUsers;
use leptos::prelude::*;

use super::{Editing, dialog, list_cell, name_cell, new_button};
use crate::{
    api,
    ui::{Card, Checkbox, DeleteButton, Dialog, Empty, NamesField, Table, Task, TextField, loaded, trimmed, watch},
};

#[component]
pub fn Owners() -> impl IntoView {
    let (owners, editing) = (watch(|| (), |()| api::list_owners()), Editing::<OwnerSettings>::default());
    let row = move |(name, owner): (String, OwnerSettings)| {
        view! {
            <tr>
                {name_cell(name, owner.clone(), editing)} <td>{if owner.is_team { "Team" } else { "Person" }}</td>
                <td class="text-muted">{owner.email}</td> {list_cell(owner.also_known_as)}
                {list_cell(owner.default_for)}
            </tr>
        }
    };
    let show = move |owners: BTreeMap<String, OwnerSettings>| match owners.is_empty() {
        true => view! {
            <Empty glyph=LuUsers title="No owner has been set up">
                <a class="link" href="/glossary?kind=owner">
                    "Owners that sources report"
                </a>
                " count already. Set one up to give it an email, merge others into it, or make it a default."
            </Empty>
        }
        .into_any(),
        false => view! {
            <Table headings=&[
                "Name",
                "Kind",
                "Email",
                "Also known as",
                "Default for",
            ]>{owners.into_iter().map(row).collect_view()}</Table>
        }
        .into_any(),
    };
    view! {
        <Card title="Owners" action=new_button("Set up an owner", editing)>
            {loaded(owners, show)}
        </Card>
        {dialog(editing, move |name, owner| view! { <OwnerDialog name owner editing /> })}
    }
}

#[component]
fn OwnerDialog(name: String, owner: OwnerSettings, editing: Editing<OwnerSettings>) -> impl IntoView {
    let (task, is_new, is_team) = (Task::new(), name.is_empty(), RwSignal::new(owner.is_team));
    let [name, email] = [name, owner.email.unwrap_or_default()].map(RwSignal::new);
    let [merged, paths] = [owner.also_known_as, owner.default_for].map(RwSignal::new);
    let close = move || editing.set(None);
    let send = move |done, settings| task.submit(done, api::put_owner(trimmed(name), settings), move |()| close());
    let save = move || {
        send(
            "Saved the owner",
            Some(OwnerSettings {
                is_team: is_team.get(),
                email: Some(trimmed(email)),
                also_known_as: merged.get(),
                default_for: paths.get(),
            }),
        )
    };
    view! {
        <Dialog
            title=if is_new { "Set up an owner" } else { "Edit owner" }
            task
            on_submit=save
            on_close=close
            aside=move || {
                (!is_new)
                    .then(|| view! { <DeleteButton on_delete=move || send("Removed the owner's settings", None) /> })
            }
        >
            <TextField label="Name" value=name required=true fixed=!is_new />
            <Checkbox label="This is a team" value=is_team />
            <TextField
                label="Email"
                value=email
                kind="email"
                hint="Sources and users with this address mean this owner."
            />
            <NamesField
                label="Also known as"
                value=merged
                suggest=LabelKind::Owner
                hint="These owners are merged into this one, until you take them out again."
            />
            <NamesField
                label="Default for"
                value=paths
                hint="Globs such as warehouse/dw.finance.*. What they cover and nobody owns is this owner's."
            />
        </Dialog>
    }
}
