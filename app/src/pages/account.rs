use catchment_model::{
    access::{Identity, Token},
    limits::LABEL_CHARS,
};
use icondata_lu::LuKeyRound;
use leptos::{ev::SubmitEvent, prelude::*};

use super::sign_in::{NewPassword, Refused};
use crate::{
    api,
    shell::CurrentVisit,
    ui::{Badge, Card, CopyButton, Empty, Field, Notice, Page, Table, Time, Toasts, Tone, describe, loaded},
    urls::Here,
};

#[component]
pub fn AccountPage() -> impl IntoView {
    let changed = Here::new().text("changed");
    view! {
        <Page title="Account">
            {loaded(expect_context::<CurrentVisit>().0, |visit| view! { <Rights identity=visit.identity /> })}
            <Tokens />
            <Card title="Password">
                <form method="post" action="/account/password" class="flex max-w-sm flex-col gap-4 p-4">
                    <Refused />
                    <Show when=move || !changed.read().is_empty()>
                        <Notice tone=Tone::Good>"Your password is changed, and your other sessions have ended."</Notice>
                    </Show>
                    <Field label="Current password"><input class="field" type="password" name="current" autocomplete="current-password" required /></Field>
                    <NewPassword label="New password" />
                    <button class="button self-start">"Change password"</button>
                </form>
            </Card>
        </Page>
    }
}

#[component]
fn Rights(identity: Identity) -> impl IntoView {
    let Identity { user, rights } = identity;
    let row = |label: &'static str, values: Vec<String>| {
        let none = values.is_empty().then_some("Nothing");
        view! {
            <dt class="text-muted">{label}</dt>
            <dd class="flex min-w-0 flex-wrap gap-1">{none}{values.into_iter().map(|value| view! { <Badge>{value}</Badge> }).collect_view()}</dd>
        }
    };
    view! {
        <Card title="Access">
            <dl class="grid grid-cols-[6rem_1fr] gap-2 p-4">
                <dt class="text-muted">"User"</dt>
                <dd>{user.name}</dd>
                <dt class="text-muted">"Persona"</dt>
                <dd>{user.persona}</dd>
                {row("Reaches", rights.connections)}
                {row("May", rights.can.into_iter().map(|action| <&str>::from(action).to_owned()).collect())}
            </dl>
        </Card>
    }
}

#[component]
fn Tokens() -> impl IntoView {
    let toasts = expect_context::<Toasts>();
    let name = RwSignal::new(String::new());
    let create = Action::new(move |asked: &String| {
        let asked = asked.trim().to_owned();
        async move { api::create_token(asked).await.inspect(|_| name.set(String::new())) }
    });
    let revoke = Action::new(move |id: &String| {
        let id = id.clone();
        async move {
            toasts.show(
                api::revoke_token(id).await.map_or_else(|failure| describe(&failure), |()| "Revoked the token".into()),
            );
            create.clear();
        }
    });
    let tokens = Resource::new(move || (create.version().get(), revoke.version().get()), |_| api::list_tokens());
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        create.dispatch(name.get());
    };
    let outcome = move || {
        create.value().get().map(|created| match created {
            Ok(created) => view! {
                <Notice tone=Tone::Good>
                    "Copy this token now. It will not be shown again."
                    <span class="flex items-center gap-1"><code class="name">{created.token.clone()}</code><CopyButton what="token" text=created.token.clone() /></span>
                </Notice>
            }
            .into_any(),
            Err(failure) => view! { <Notice tone=Tone::Bad>{describe(&failure)}</Notice> }.into_any(),
        })
    };
    let row = move |Token { id, name, created_at }: Token| {
        view! {
            <tr>
                <td class="w-full">{name.clone()}</td>
                <td class="text-muted"><Time at=created_at /></td>
                <td><button class="button h-7" aria-label=format!("Revoke {name}") on:click=move |_| { revoke.dispatch(id.clone()); }>"Revoke"</button></td>
            </tr>
        }
    };
    view! {
        <Card title="API tokens">
            <form class="flex flex-col gap-3 border-b p-4" on:submit=submit>
                <div class="flex max-w-lg items-end gap-2 *:first:flex-1">
                    <Field label="What is it for?"><input class="field" bind:value=name placeholder="Airflow" maxlength=LABEL_CHARS required /></Field>
                    <button class="button button-primary" disabled=create.pending()>"Create token"</button>
                </div>
                {outcome}
            </form>
            {loaded(tokens, move |tokens| match tokens.is_empty() {
                true => view! { <Empty glyph=LuKeyRound title="You have no tokens">"A token lets a pipeline or a script act with your rights."</Empty> }.into_any(),
                false => view! { <Table headings=&["Name", "Created", "Action"]>{tokens.into_iter().map(row).collect_view()}</Table> }.into_any(),
            })}
        </Card>
    }
}
