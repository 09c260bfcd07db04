//! The two pages that are shown to anyone.

use catchment_model::limits::{LABEL_CHARS, PASSWORD_CHARS};
use leptos::prelude::*;
use leptos_meta::Title;

use crate::{
    ui::{Field, Logo, Notice, Tone},
    urls::{self, Here, Refusal},
};

#[component]
pub fn SignInPage() -> impl IntoView {
    let next = Here::new().text("next");
    let provider = move || urls::with("/sign-in/oidc", &[("next", &next.read())]);
    let has_provider = SharedValue::new(has_single_sign_on).into_inner();
    view! {
        <Door title="Sign in" action="/sign-in">
            <input type="hidden" name="next" value=next />
            <Field label="Password">
                <input class="field" type="password" name="password" autocomplete="current-password" required />
            </Field>
            <button class="button button-primary">"Sign in"</button>
            {has_provider
                .then(|| {
                    view! {
                        <a class="button" rel="external" href=provider>
                            "Continue with single sign-on"
                        </a>
                    }
                })}
        </Door>
    }
}

fn has_single_sign_on() -> bool {
    #[cfg(feature = "ssr")]
    if let Some(catalog) =
        use_context::<catchment_harvest::Harvester>().map(|harvester| harvester.engine.catalog.clone())
    {
        return catalog.single_sign_on().is_some();
    }
    false
}

#[component]
pub fn SetupPage() -> impl IntoView {
    let secret = Here::new().text("secret");
    view! {
        <Door title="Create the first admin" action="/setup">
            <input type="hidden" name="secret" value=secret />
            <NewPassword label="Password" />
            <button class="button button-primary">"Create admin"</button>
        </Door>
    }
}

#[component]
pub fn NewPassword(label: &'static str) -> impl IntoView {
    let fewest = *PASSWORD_CHARS.start();
    view! {
        <Field label hint=format!("At least {fewest} characters.")>
            <input
                class="field"
                type="password"
                name="password"
                autocomplete="new-password"
                minlength=fewest
                required
            />
        </Field>
    }
}

/// Why the form on this page came back, if it did.
#[component]
pub fn Refused() -> impl IntoView {
    let refusal = Here::new().parsed::<Refusal>("refused");
    move || refusal.get().map(|refusal| view! { <Notice tone=Tone::Bad>{refusal.message()}</Notice> })
}

#[component]
fn Door(title: &'static str, action: &'static str, children: Children) -> impl IntoView {
    let name = Here::new().text("name");
    view! {
        <Title text=title />
        <main class="flex min-h-dvh flex-col items-center justify-center gap-6 p-4 pb-24">
            <p class="flex items-center gap-2 text-lg font-semibold tracking-tight">
                <Logo />
                "Catchment"
            </p>
            <form method="post" action=action class="card flex w-full max-w-sm flex-col gap-4 p-6 shadow-xs">
                <h1 class="text-base font-semibold">{title}</h1>
                <Refused />
                <Field label="User name">
                    <input
                        class="field"
                        name="name"
                        value=name
                        autocomplete="username"
                        autocapitalize="none"
                        maxlength=LABEL_CHARS
                        required
                        autofocus
                    />
                </Field>
                {children()}
            </form>
        </main>
    }
}
