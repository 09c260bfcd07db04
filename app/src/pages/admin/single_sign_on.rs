use catchment_model::{
    access::{GroupMapping, SingleSignOn},
    labels::LabelKind,
};
use icondata_lu::LuTrash2;
use leptos::{ev::SubmitEvent, prelude::*};

use super::users::PersonaChoice;
use crate::{
    api,
    shell::visit,
    ui::{Card, CopyButton, IconButton, NamesField, Task, TextField, loaded, trimmed, watch},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MappingRow {
    group: RwSignal<String>,
    persona: RwSignal<String>,
    owners: RwSignal<Vec<String>>,
}

impl MappingRow {
    fn new(mapping: GroupMapping) -> Self {
        Self {
            group: RwSignal::new(mapping.group),
            persona: RwSignal::new(mapping.persona.unwrap_or_default()),
            owners: RwSignal::new(mapping.owners),
        }
    }

    fn mapping(self) -> GroupMapping {
        GroupMapping {
            group: trimmed(self.group),
            persona: Some(self.persona.get()).filter(|name| !name.is_empty()),
            owners: self.owners.get(),
        }
    }
}

#[component]
pub fn SignOn() -> impl IntoView {
    let settings = watch(|| (), |()| api::get_single_sign_on());
    view! { <Card title="OpenID Connect">{loaded(settings, |settings| view! { <SignOnForm settings /> })}</Card> }
}

#[component]
fn SignOnForm(settings: Option<SingleSignOn>) -> impl IntoView {
    let (task, is_on) = (Task::new(), settings.is_some());
    let settings = settings.unwrap_or_else(|| SingleSignOn {
        scopes: vec!["profile".into(), "email".into()],
        groups: vec![GroupMapping::default()],
        ..SingleSignOn::default()
    });
    let [issuer, id, secret, claim] =
        [settings.issuer, settings.client_id, settings.client_secret, settings.groups_claim].map(RwSignal::new);
    let (scopes, rows) = (
        RwSignal::new(settings.scopes),
        RwSignal::new(Vec::from_iter(settings.groups.into_iter().map(MappingRow::new))),
    );
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let groups = rows.get().into_iter().map(MappingRow::mapping).collect();
        let settings = SingleSignOn {
            issuer: trimmed(issuer),
            client_id: trimmed(id),
            client_secret: trimmed(secret),
            scopes: scopes.get(),
            groups_claim: trimmed(claim),
            groups,
        };
        task.submit("Saved single sign-on", api::put_single_sign_on(Some(settings)), drop);
    };
    // Rows belong to the form, not to the click that adds them.
    let owner = Owner::current().unwrap_or_default();
    let add = move |_| rows.write().push(owner.with(|| MappingRow::new(GroupMapping::default())));
    let callback = format!("{}/sign-in/oidc/callback", visit().server_url);
    view! {
        <form class="flex max-w-3xl flex-col gap-4 p-4" on:submit=save>
            <p class="flex flex-wrap items-center gap-1 text-muted">
                "Register this redirect address with your provider:"
                <code class="name text-ink wrap-anywhere">{callback.clone()}</code>
                <CopyButton what="address" text=callback />
            </p>
            <div class="grid gap-4 sm:grid-cols-2">
                <TextField label="Issuer" value=issuer required=true hint="Such as https://login.example.com" />
                <TextField label="Client ID" value=id required=true />
                <TextField
                    label="Client secret"
                    value=secret
                    hint="Where it is: env:NAME or file:PATH. It is never stored."
                />
                <TextField label="Groups claim" value=claim hint="groups, if left empty." />
            </div>
            <NamesField label="Scopes" value=scopes />
            <p class="text-muted">
                "The first matching group with a persona gives the persona, and every matching group its owners. * matches everyone. People who match no persona cannot sign in."
            </p>
            <For each=move || rows.get() key=|row| *row let:row>
                <div class="grid items-start gap-2 rounded-md border p-3 sm:grid-cols-[1fr_1fr_1.5fr_auto]">
                    <TextField label="Group" value=row.group required=true />
                    <PersonaChoice value=row.persona />
                    <NamesField label="Owners" value=row.owners suggest=LabelKind::Owner />
                    <IconButton
                        glyph=LuTrash2
                        label="Remove this group"
                        on_click=move |_| rows.write().retain(|other| *other != row)
                    />
                </div>
            </For>
            {task.notice()}
            <div class="flex flex-wrap gap-2">
                <button type="button" class="button mr-auto" on:click=add>
                    "Map another group"
                </button>
                {is_on
                    .then(|| {
                        view! {
                            <button
                                type="button"
                                class="button"
                                on:click=move |_| task.press("Turned single sign-on off", api::put_single_sign_on(None))
                            >
                                "Turn off"
                            </button>
                        }
                    })}
                <button class="button button-primary" disabled=task.is_pending>
                    "Save"
                </button>
            </div>
        </form>
    }
}
