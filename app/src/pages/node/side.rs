//! The side column: what a node belongs to, and its properties.

use catchment_model::{
    NodeKind, NodeLink,
    curation::{Aspect, Notes},
    record::Record,
};
use leptos::prelude::*;

use crate::{
    curation::Section,
    ui::{NodeName, Pager, counted},
    urls::{self, Here},
};

const LINKS_A_PAGE: u32 = 20;
const ASPECTS: [Aspect; 8] = [
    Aspect::Owners,
    Aspect::Domain,
    Aspect::GlossaryTerms,
    Aspect::Tags,
    Aspect::Groups,
    Aspect::Properties,
    Aspect::Links,
    Aspect::Deprecation,
];

#[component]
pub fn Side(record: Record, notes: StoredValue<Notes>) -> impl IntoView {
    let counts = record.statistics.unwrap_or_default();
    let counts = [(counts.rows, "row"), (counts.bytes, "byte"), (counts.files, "file")].into_iter();
    let counts: Vec<String> = counts.filter_map(|(count, noun)| Some(counted(count?, noun))).collect();
    let reference = record.link.reference.to_string();
    let members = match record.link.kind {
        NodeKind::QualityTest => "Checks",
        NodeKind::Relationship => "Joins",
        _ => "Members",
    };
    let holders = |kind| record.member_of.iter().filter(|link| link.kind == kind).cloned().collect::<Vec<_>>();
    let [groups, tests, relationships] = [NodeKind::Group, NodeKind::QualityTest, NodeKind::Relationship].map(holders);
    let is_group = record.link.kind == NodeKind::Group;
    let is_in_group = record.parents.iter().all(|parent| parent.kind == NodeKind::Group);
    view! {
        <aside aria-label="Details" class="card divide-y">
            {ASPECTS.map(|aspect| view! { <Section reference=reference.clone() aspect notes /> })}
            <Fact title="Connection">
                <a
                    class="name wrap-anywhere hover:text-accent hover:underline"
                    href=urls::catalog(&record.connection, "")
                >
                    {record.connection.to_string()}
                </a>
            </Fact>
            {(!counts.is_empty()).then(|| view! { <Fact title="Size">{counts.join(" · ")}</Fact> })}
            <Links title="Also known as" parameter="names" links=record.also_known_as />
            <Links title=if is_in_group { "Part of" } else { "Runs under" } parameter="parents" links=record.parents />
            <Links title=if is_group { "Parts" } else { "Jobs under it" } parameter="children" links=record.children />
            <Links title=members parameter="members" links=record.members />
            <Links title="Member of" parameter="groups" links=groups />
            <Links title="Quality tests" parameter="tests" links=tests />
            <Links title="Relationships" parameter="relationships" links=relationships />
        </aside>
    }
}

#[component]
fn Fact(title: &'static str, children: Children) -> impl IntoView {
    view! {
        <div class="flex flex-col gap-1 px-4 py-3">
            <h2 class="text-xs font-medium text-muted">{title}</h2>
            {children()}
        </div>
    }
}

#[component]
fn Links(title: &'static str, parameter: &'static str, links: Vec<NodeLink>) -> impl IntoView {
    let (total, offset) = (links.len() as u64, Here::new().parsed::<usize>(parameter));
    let page = move || {
        let page = links.iter().skip(offset.get().unwrap_or(0)).take(LINKS_A_PAGE as usize);
        page.map(|link| view! { <NodeName link=link.clone() bare=link.kind.is_process() /> }).collect_view()
    };
    (total > 0).then(|| {
        view! {
            <div>
                <Fact title>{page}</Fact>
                <Pager total parameter size=LINKS_A_PAGE />
            </div>
        }
    })
}
