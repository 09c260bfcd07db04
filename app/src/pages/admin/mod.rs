//! Administration.

mod audit;
mod connections;
mod owners;
mod personas;
mod single_sign_on;
mod targets;
mod users;

use catchment_model::access::Action;
use icondata_lu::LuLock;
use leptos::prelude::*;

use crate::{
    shell::may,
    ui::{Badge, Empty, Page, Tabs},
    urls::{self, Here},
};

const TABS: [(&str, &str); 7] = [
    ("", "Users"),
    ("personas", "Personas"),
    ("owners", "Owners"),
    ("connections", "Connections"),
    ("targets", "Push targets"),
    ("sign-on", "Single sign-on"),
    ("audit", "Audit log"),
];

#[component]
pub fn AdminPage() -> impl IntoView {
    if !may(Action::Admin) {
        return view! {
            <Page title="Admin">
                <div class="card">
                    <Empty glyph=LuLock title="This is for admins">
                        "Your persona does not have the admin right."
                    </Empty>
                </div>
            </Page>
        }
        .into_any();
    }
    let tab = Here::new().text("tab");
    let content = move || match tab.read().as_str() {
        "personas" => view! { <personas::Personas /> }.into_any(),
        "owners" => view! { <owners::Owners /> }.into_any(),
        "connections" => view! { <connections::Connections /> }.into_any(),
        "targets" => view! { <targets::Targets /> }.into_any(),
        "sign-on" => view! { <single_sign_on::SignOn /> }.into_any(),
        "audit" => view! { <audit::AuditLog /> }.into_any(),
        _ => view! { <users::Users /> }.into_any(),
    };
    view! {
        <Page title="Admin">
            <div class="border-b">
                <Tabs
                    current=tab
                    tabs=TABS.map(|(tab, label)| (tab, label, urls::with("/admin", &[("tab", tab)]))).into()
                />
            </div>
            {content}
        </Page>
    }
    .into_any()
}

/// The thing in a list that is open in a dialog, by name. A new one has none yet.
type Editing<T> = RwSignal<Option<(String, T)>>;

fn new_button<T: Default + Send + Sync + 'static>(label: &'static str, editing: Editing<T>) -> ViewFn {
    ViewFn::from(move || {
        view! {
            <button class="button h-7" on:click=move |_| editing.set(Some(Default::default()))>
                {label}
            </button>
        }
    })
}

/// The first cell of a row: the name, which opens the thing.
fn name_cell<T: Clone + Send + Sync + 'static>(name: String, thing: T, editing: Editing<T>) -> impl IntoView {
    let text = name.clone();
    view! {
        <td class="whitespace-nowrap">
            <button class="link font-medium" on:click=move |_| editing.set(Some((name.clone(), thing.clone())))>
                {text}
            </button>
        </td>
    }
}

fn list_cell(values: Vec<String>) -> impl IntoView {
    view! {
        <td>
            <div class="flex flex-wrap gap-1">
                {values.into_iter().map(|value| view! { <Badge>{value}</Badge> }).collect_view()}
            </div>
        </td>
    }
}

fn dialog<T: Clone + Send + Sync + 'static, V: IntoView + 'static>(
    editing: Editing<T>,
    form: impl Fn(String, T) -> V + Send + 'static,
) -> impl IntoView {
    move || editing.get().map(|(name, thing)| untrack(|| form(name, thing)))
}
