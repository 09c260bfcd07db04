//! Impact: a walk as a table, for a node or one of its columns, or for every column that has a tag.

mod owners;
mod rows;

use catchment_model::{
    Result,
    impact::{Found, Impact, ImpactQuery},
    limits::WALK_NODES,
    lineage::Side,
    naming::Reference,
    record::{Contents, FetchQuery},
};
use icondata_lu::{LuDownload, LuListFilter, LuWaypoints};
use leptos::prelude::*;

use self::{owners::OwnersToTell, rows::Rows};
use crate::{
    api::{self, Failure},
    canvas::AsOfMenu,
    ui::{Empty, Icon, Notice, Picker, Segments, Tone, any_of, capitalised, counted, grouped, if_loaded, load, loaded},
    urls::Here,
};

/// Farther hops are reached by paging.
const HOPS_OFFERED: u32 = 50;

#[component]
pub fn NodeImpact(reference: Memo<String>) -> impl IntoView {
    let here = Here::new();
    let query = Memo::new(move |_| {
        let (dataset, column) = (reference.get(), here.get("column"));
        let of_column = Reference::column_of(&dataset, &column).filter(|_| !column.is_empty());
        Ok(ImpactQuery {
            reference: Some(of_column.unwrap_or(dataset)),
            direction: here.value("direction")?,
            ..read(here)?
        })
    });
    let contents = load(move || FetchQuery { reference: reference.get(), ..FetchQuery::default() }, api::read_contents);
    let columns = |Contents { columns, .. }| {
        let mut options = any_of(columns.iter().map(|column| &column.name));
        options[0].1 = "All".to_owned();
        (!columns.is_empty()).then(|| view! { <Picker label="Column" parameter="column" options /> })
    };
    view! {
        <Report query>
            <Segments label="Direction" parameter="direction" choices=&[("upstream", "← Upstream"), ("", "Downstream →")] />
            {if_loaded(contents, columns)}
        </Report>
    }
}

#[component]
pub fn TagFlow(tag: Memo<String>) -> impl IntoView {
    let here = Here::new();
    view! { <Report query=Memo::new(move |_| Ok(ImpactQuery { tag: Some(tag.get()), ..read(here)? }))>""</Report> }
}

/// The filters have the prefix `only_`, since a label's page has a `kind` of its own.
fn read(here: Here) -> Result<ImpactQuery> {
    Ok(ImpactQuery {
        as_of: here.value("as_of")?,
        hop: here.value("hop")?,
        kind: here.value("only_kind")?,
        connection: here.value("only_connection")?,
        owner: here.value("only_owner")?,
        offset: here.get("offset").parse().ok(),
        ..ImpactQuery::default()
    })
}

/// Its children are the first controls of its toolbar.
#[component]
fn Report(query: Memo<Result<ImpactQuery>>, children: Children) -> impl IntoView {
    let impact = load(move || query.get(), |query| async { api::find_impact(query.map_err(Failure)?).await });
    let download = move || {
        query
            .get()
            .ok()
            .map(|query| format!("/api/v1/impact.csv?{}", serde_urlencoded::to_string(query).unwrap_or_default()))
    };
    view! {
        <div role="group" aria-label="Impact" class="relative flex flex-wrap items-center gap-2 border-b bg-surface px-4 py-2 md:px-6">
            {children()}
            {if_loaded(impact, filters)}
            <AsOfMenu />
            <a class="button ml-auto" href=download download rel="external">
                <Icon glyph=LuDownload class="size-3.5" />
                "Export CSV"
            </a>
        </div>
        {loaded(impact, move |impact| findings(impact, query.get().unwrap_or_default()))}
    }
}

fn filters(Impact { found, owners, .. }: Impact) -> impl IntoView {
    let Found { most_hops, kinds, connections, .. } = found;
    let kinds = kinds.into_iter().map(|kind| (<&str>::from(kind).to_owned(), capitalised(&kind.label())));
    view! {
        <Picker label="Hop" parameter="hop" options=any_of(1..=most_hops.min(HOPS_OFFERED)) />
        <Picker label="Kind" parameter="only_kind" options=any_of([""; 0]).into_iter().chain(kinds).collect() />
        <Picker label="Connection" parameter="only_connection" options=any_of(connections) />
        <Picker label="Owner" parameter="only_owner" options=any_of(owners.into_iter().map(|owner| owner.name)) />
    }
}

fn findings(impact: Impact, query: ImpactQuery) -> AnyView {
    let side = query.direction.unwrap_or(Side::Downstream);
    if impact.total == 0 {
        return nothing(&impact.found, &query, side);
    }
    let Impact { rows, total, tally, owners, unowned, truncated, .. } = impact;
    let cut = truncated.then(|| {
        view! { <Notice tone=Tone::Warn>{format!("The walk stopped at its limit of {} nodes, so there is more.", grouped(WALK_NODES.into()))}</Notice> }
    });
    view! {
        <div class="grid w-full grid-cols-1 items-start gap-4 p-4 md:p-6 xl:grid-cols-[minmax(0,1fr)_16rem]">
            <div class="flex min-w-0 flex-col gap-3">
                {cut}
                <p role="status">{tally.in_words(side, query.tag.as_deref())}</p>
                <Rows rows total side />
            </div>
            <OwnersToTell owners unowned />
        </div>
    }
    .into_any()
}

fn nothing(found: &Found, query: &ImpactQuery, side: Side) -> AnyView {
    if found.rows > 0 {
        let here = Here::new();
        let cleared = here.but(&["hop", "only_kind", "only_connection", "only_owner", "offset"].map(|name| (name, "")));
        let offer = format!("Clear them to see all {}", counted(found.rows, "row"));
        return view! {
        <Empty glyph=LuListFilter title="Nothing passes these filters">
        <a class="link" href=cleared>{offer}</a>
                    </Empty>
                }
        .into_any();
    }
    let (title, why) = match (&query.tag, found.starts) {
        (Some(_), 0) => {
            ("No column has this tag".to_owned(), "A steward can put it on a column, on its dataset's page.")
        }
        (Some(_), _) => (
            "This tag goes wherever its values do".to_owned(),
            "Every column that you can see fed by a tagged one has the tag too.",
        ),
        (None, _) => (
            format!("Nothing that you can see is {} of this", <&str>::from(side)),
            "Rows appear once a pipeline reports reading or writing it.",
        ),
    };
    view! { <Empty glyph=LuWaypoints title>{why}</Empty> }.into_any()
}
