use catchment_model::{
    access::{User, UserSettings},
    labels::LabelKind,
};
use leptos::prelude::*;

use super::{Editing, dialog, list_cell, name_cell, new_button};
use crate::{
    api,
    pages::account::Tokens,
    ui::{Card, Choice, DeleteButton, Dialog, NamesField, Table, Task, TextField, load, loaded, trimmed, watch},
    urls::Here,
};

#[component]
pub fn Users() -> impl IntoView {
    let (users, editing) = (watch(|| (), |()| api::list_users()), Editing::<UserSettings>::default());
    let here = Here::new();
    let holder = here.text("tokens");
    let row = move |User { name, persona, owners, email, issuer }: User| {
        let settings = UserSettings {
            persona: persona.clone(),
            owners: Some(owners.clone()),
            email: email.clone(),
            password: None,
        };
        let tokens = here.but(&[("tokens", &name)]);
        view! {
            <tr>
                {name_cell(name.clone(), settings, editing)} <td>{persona}</td> {list_cell(owners)}
                <td class="text-muted">{email}</td> <td class="text-muted" title=issuer.clone()>
                    {issuer.is_some().then_some("Single sign-on")}
                </td> <td>
                    <a class="link" href=tokens aria-label=format!("Tokens of {name}")>
                        "Tokens"
                    </a>
                </td>
            </tr>
        }
    };
    view! {
        {move || {
            Some(holder.get())
                .filter(|user| !user.is_empty())
                .map(|user| {
                    view! {
                        <h2 class="font-semibold">{format!("Tokens of {user}")}</h2>
                        <Tokens user />
                    }
                })
        }}
        <Card title="Users" action=new_button("New user", editing)>
            {loaded(
                users,
                move |users| {
                    view! {
                        <Table headings=&[
                            "Name",
                            "Persona",
                            "Owners",
                            "Email",
                            "Signs in by",
                            "API",
                        ]>{users.into_iter().map(row).collect_view()}</Table>
                    }
                },
            )}
        </Card>
        {dialog(editing, move |name, settings| view! { <UserDialog name settings editing /> })}
    }
}

#[component]
fn UserDialog(name: String, settings: UserSettings, editing: Editing<UserSettings>) -> impl IntoView {
    let (task, is_new, owners) = (Task::new(), name.is_empty(), RwSignal::new(settings.owners.unwrap_or_default()));
    let [name, persona, email, password] =
        [name, settings.persona, settings.email.unwrap_or_default(), String::new()].map(RwSignal::new);
    let close = move || editing.set(None);
    let save = move || {
        let password = Some(password.get()).filter(|password| !password.is_empty());
        let settings =
            UserSettings { persona: persona.get(), owners: Some(owners.get()), email: Some(trimmed(email)), password };
        task.submit("Saved the user", api::put_user(trimmed(name), settings), move |_| close());
    };
    let delete = move || task.submit("Deleted the user", api::delete_user(name.get()), move |()| close());
    view! {
        <Dialog
            title=if is_new { "New user" } else { "Edit user" }
            task
            on_submit=save
            on_close=close
            aside=move || (!is_new).then(|| view! { <DeleteButton on_delete=delete /> })
        >
            <TextField label="Name" value=name required=true fixed=!is_new />
            <PersonaChoice value=persona />
            <NamesField
                label="Owners"
                value=owners
                suggest=LabelKind::Owner
                hint="What these people and teams own is this user's."
            />
            <TextField label="Email" value=email kind="email" hint="Binds them to any owner with this address." />
            <TextField label="Password" value=password kind="password" hint="Leave it empty to keep what they have." />
        </Dialog>
    }
}

#[component]
pub fn PersonaChoice(value: RwSignal<String>) -> impl IntoView {
    loaded(load(|| (), |()| api::list_personas()), move |personas| {
        let options = [(String::new(), "None".to_owned())]
            .into_iter()
            .chain(personas.into_keys().map(|name| (name.clone(), name)))
            .collect();
        view! { <Choice label="Persona" value options /> }
    })
}
