use catchment_model::{
    access::{Identity, Token},
    limits::LABEL_CHARS,
};
use icondata_lu::LuKeyRound;
use leptos::{ev::SubmitEvent, prelude::*};

use super::sign_in::{NewPassword, Refused};
use crate::{
    api,
    shell::visit,
    ui::{Badge, Card, CopyButton, Empty, Field, Notice, Page, Table, Task, Time, Tone, loaded, watch},
    urls::Here,
};

#[component]
pub fn AccountPage() -> impl IntoView {
    let changed = Here::new().text("changed");
    view! {
        <Page title="Account">
            <Rights identity=visit().identity />
            <Tokens user=visit().identity.user.name />
            <Agent />
            <Card title="Password">
                <form method="post" action="/account/password" class="flex max-w-sm flex-col gap-4 p-4">
                    <Refused />
                    <Show when=move || !changed.read().is_empty()>
                        <Notice tone=Tone::Good>"Your password is changed, and your other sessions have ended."</Notice>
                    </Show>
                    <Field label="Current password">
                        <input class="field" type="password" name="current" autocomplete="current-password" required />
                    </Field>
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
            <dd class="flex min-w-0 flex-wrap gap-1">
                {none}{values.into_iter().map(|value| view! { <Badge>{value}</Badge> }).collect_view()}
            </dd>
        }
    };
    view! {
        <Card title="Access">
            <dl class="grid grid-cols-[6rem_1fr] gap-2 p-4">
                <dt class="text-muted">"User"</dt>
                <dd>{user.name}</dd>
                <dt class="text-muted">"Persona"</dt>
                <dd>{user.persona}</dd>
                {row("Acts for", user.owners)}
                {row("Reaches", rights.connections)}
                {row("May", rights.can.into_iter().map(|action| <&str>::from(action).to_owned()).collect())}
            </dl>
        </Card>
    }
}

#[component]
fn Agent() -> impl IntoView {
    let settings = format!(
        r#"{{
  "mcpServers": {{
    "catchment": {{
      "type": "http",
      "url": "{}/mcp",
      "headers": {{ "Authorization": "Bearer YOUR_TOKEN" }}
    }}
  }}
}}"#,
        visit().server_url
    );
    let copied = settings.clone();
    view! {
        <Card title="Connect an agent" action=move || view! { <CopyButton what="settings" text=copied.clone() /> }>
            <p class="px-4 pt-3 text-muted">
                "Create a token above, and give your MCP client these settings. The agent sees and does only what you may, and what it changes is recorded under your name."
            </p>
            <pre class="m-4 rounded-md bg-sunken p-3 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{settings}</pre>
        </Card>
    }
}

#[component]
pub fn Tokens(user: String) -> impl IntoView {
    let (task, user, name, created) =
        (Task::new(), StoredValue::new(user), RwSignal::new(String::new()), RwSignal::new(None));
    let tokens = watch(move || user.get_value(), api::list_tokens);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        task.submit(
            "Created the token",
            api::create_token(user.get_value(), name.get().trim().to_owned()),
            move |token| {
                created.try_set(Some(token.token));
                name.try_set(String::new());
            },
        );
    };
    let secret = move |token: String| {
        view! {
            <Notice tone=Tone::Good>
                "Copy this token now. It will not be shown again." <span class="flex items-center gap-1">
                    <code class="name">{token.clone()}</code>
                    <CopyButton what="token" text=token.clone() />
                </span>
            </Notice>
        }
    };
    let revoke = move |id: String| {
        created.set(None);
        task.press("Revoked the token", api::revoke_token(user.get_value(), id));
    };
    let row = move |Token { id, name, created_at }: Token| {
        view! {
            <tr>
                <td class="w-full">{name.clone()}</td>
                <td class="text-muted">
                    <Time at=created_at />
                </td>
                <td>
                    <button class="button h-7" aria-label=format!("Revoke {name}") on:click=move |_| revoke(id.clone())>
                        "Revoke"
                    </button>
                </td>
            </tr>
        }
    };
    view! {
        <Card title="API tokens">
            <form class="flex flex-col gap-3 border-b p-4" on:submit=submit>
                <div class="flex max-w-lg items-end gap-2 *:first:flex-1">
                    <Field label="What is it for?">
                        <input class="field" bind:value=name placeholder="Airflow" maxlength=LABEL_CHARS required />
                    </Field>
                    <button class="button button-primary" disabled=task.is_pending>
                        "Create token"
                    </button>
                </div>
                {move || created.get().map(secret)}
                {task.notice()}
            </form>
            {loaded(
                tokens,
                move |tokens| match tokens.is_empty() {
                    true => {
                        view! {
                            <Empty glyph=LuKeyRound title="There are no tokens">
                                "A token lets a pipeline or a script act with its user's rights."
                            </Empty>
                        }
                            .into_any()
                    }
                    false => {
                        view! {
                            <Table headings=&[
                                "Name",
                                "Created",
                                "Action",
                            ]>{tokens.into_iter().map(row).collect_view()}</Table>
                        }
                            .into_any()
                    }
                },
            )}
        </Card>
    }
}
