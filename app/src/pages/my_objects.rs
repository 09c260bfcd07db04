//! My objects, and their upstream and downstream dependents.

use catchment_model::{
    access::Action,
    limits::DEFAULT_PAGE_ITEMS,
    odd::Entity,
    ownership::{EmptyReason, MyList, MyObjects},
};
use icondata_lu::{LuUserRoundX, LuUsers, LuWaypoints};
use leptos::prelude::*;

use crate::{
    api,
    shell::may,
    ui::{Badge, Card, Empty, NodeName, Page, Tabs, Tone, loaded, watch},
    urls::{self, Here},
};

const ON_HOME: u32 = 6;
pub const LISTS: [MyList; 3] = [MyList::Owned, MyList::Upstream, MyList::Downstream];

fn title(list: MyList) -> &'static str {
    match list {
        MyList::Owned => "My objects",
        MyList::Upstream => "Upstream dependents",
        MyList::Downstream => "Downstream dependents",
    }
}

fn parameter(list: MyList) -> &'static str {
    if list == MyList::Owned { "" } else { list.into() }
}

fn address(list: MyList) -> String {
    urls::with("/my", &[("list", parameter(list))])
}

/// The start of one list, for Home.
#[component]
pub fn MyCard(list: MyList) -> impl IntoView {
    let objects = watch(move || list, |list| api::list_my_objects(list, 1, ON_HOME));
    view! {
        <Card
            title=title(list)
            action=move || {
                view! {
                    <a class="link" href=address(list) aria-label=format!("All of {}", title(list))>
                        "All"
                    </a>
                }
            }
        >
            {loaded(objects, move |objects| view! { <Objects list objects /> })}
        </Card>
    }
}

#[component]
pub fn MyObjectsPage() -> impl IntoView {
    let here = Here::new();
    let (chosen, page) = (here.parsed::<MyList>("list"), here.parsed::<u32>("page"));
    let (list, page) = (move || chosen.get().unwrap_or_default(), move || page.get().unwrap_or(1));
    let objects = watch(move || (list(), page()), |(list, page)| api::list_my_objects(list, page, DEFAULT_PAGE_ITEMS));
    let show = move |objects: MyObjects| {
        let step = |label: &'static str, to: u32| {
            view! {
                <a class="button" href=here.but(&[("page", &to.to_string())])>
                    {label}
                </a>
            }
        };
        let (previous, next) =
            ((page() > 1).then(|| step("Previous", page() - 1)), objects.has_more.then(|| step("Next", page() + 1)));
        view! {
            <Objects list=list() objects />
            {(previous.is_some() || next.is_some())
                .then(|| view! { <div class="flex justify-end gap-2 border-t px-4 py-2">{previous}{next}</div> })}
        }
    };
    view! {
        <Page
            title=Signal::derive(move || title(list()).to_owned())
            lead="What your owners own, and what is one hop from it that they do not."
        >
            <div class="border-b">
                <Tabs
                    current=here.text("list")
                    tabs=LISTS.map(|list| (parameter(list), title(list), address(list))).into()
                />
            </div>
            <div class="card">{loaded(objects, show)}</div>
        </Page>
    }
}

#[component]
fn Objects(list: MyList, objects: MyObjects) -> impl IntoView {
    let row = |Entity { link, is_deprecated, has_failing_checks, .. }: Entity| {
        view! {
            <li class="flex items-center gap-2 px-4 py-1.5">
                <NodeName link />
                {is_deprecated.then(|| view! { <Badge tone=Tone::Warn>"Deprecated"</Badge> })}
                {has_failing_checks.then(|| view! { <Badge tone=Tone::Bad>"Failing checks"</Badge> })}
            </li>
        }
    };
    match objects.empty_reason {
        None => view! { <ul class="py-1.5">{objects.nodes.into_iter().map(row).collect_view()}</ul> }.into_any(),
        Some(EmptyReason::NoOwner) => {
            let advice = match may(Action::Admin) {
                true => view! {
                    <a class="link" href="/admin">
                        "Bind your user"
                    </a>
                    " to a person or a team."
                }
                .into_any(),
                false => "Ask an admin to bind you to a person or a team.".into_any(),
            };
            view! {
                <Empty glyph=LuUserRoundX title="You are not bound to an owner">
                    {advice}
                </Empty>
            }
            .into_any()
        }
        Some(EmptyReason::OwnsNothing) => view! {
            <Empty glyph=LuUsers title="Your owners own nothing yet">
                "Nothing that you can see names them. A steward can set the owners on any dataset's page."
            </Empty>
        }
        .into_any(),
        Some(EmptyReason::NoNeighbours) => {
            let (title, words) = match list {
                MyList::Upstream => (
                    "Nothing upstream is someone else's",
                    "As far as you can see, what you own is built only from what you own.",
                ),
                _ => (
                    "Nothing downstream is someone else's",
                    "As far as you can see, nobody else builds on what you own.",
                ),
            };
            view! {
                <Empty glyph=LuWaypoints title>
                    {words}
                </Empty>
            }
            .into_any()
        }
    }
}
