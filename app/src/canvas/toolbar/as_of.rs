use std::time::Duration;

use catchment_model::{
    Timestamp,
    harvest::{Version, VersionsQuery},
};
use icondata_lu::LuHistory;
use leptos::{ev::SubmitEvent, prelude::*, task::spawn_local};

use crate::{
    api,
    ui::{Field, Popover, exact},
    urls::Here,
};

const DAY: u64 = 24 * 60 * 60;
const SPANS: [(&str, u64); 4] =
    [("an hour ago", 60 * 60), ("a day ago", DAY), ("a week ago", 7 * DAY), ("a month ago", 30 * DAY)];

/// Chooses a past moment, and with `compares` a second one to lay over it.
#[component]
pub fn AsOfMenu(#[prop(optional)] compares: bool) -> impl IntoView {
    let here = Here::new();
    let moments = ["as_of", "compare"].map(|name| here.parsed::<Timestamp>(name));
    let title = Signal::derive(move || {
        let short = |moment: Timestamp| exact(moment)[..16].to_owned();
        match moments.map(|moment| moment.get()) {
            [Some(one), Some(other)] => format!("{} → {}", short(one.min(other)), short(one.max(other))),
            [None, Some(earlier)] => format!("{} → now", short(earlier)),
            [as_of, None] => format!("As of {}", as_of.map_or("now".to_owned(), short)),
        }
    });
    let form = move |close: Callback<()>| {
        let typed = moments.map(|moment| RwSignal::new(moment.get_untracked().map_or_default(field_value)));
        let apply = move |[as_of, compare]: [String; 2]| {
            here.go(&here.but(&[("as_of", &as_of), ("compare", &compare), ("offset", "")]));
            close.run(());
        };
        let versions = RwSignal::new(Vec::new());
        spawn_local(async move {
            drop(
                versions
                    .try_set(api::list_versions(VersionsQuery::default()).await.map_or_default(|page| page.versions)),
            )
        });
        // A version's moment is finer than the field can hold.
        let choose = move |which: usize| {
            Callback::new(move |moment: String| {
                let mut both = ["as_of", "compare"].map(|name| here.get(name));
                both[which] = moment;
                apply(both);
            })
        };
        let submit = move |event: SubmitEvent| {
            event.prevent_default();
            // A browser leaves out seconds that are zero.
            apply(typed.map(|text| match text.get() {
                text if text.is_empty() => text,
                text => format!("{text}{}Z", if text.len() == 16 { ":00" } else { "" }),
            }));
        };
        view! {
            <form class="flex flex-col gap-3 p-3" on:submit=submit>
                <MomentField label="As of (UTC)" value=typed[0] versions on_version=choose(0) />
                {compares.then(|| view! { <MomentField label="Compare with (UTC)" value=typed[1] versions on_version=choose(1) /> })}
                <div class="flex justify-end gap-2">
                    <button type="button" class="button" on:click=move |_| apply(Default::default())>"Back to now"</button>
                    <button class="button button-primary">"Apply"</button>
                </div>
            </form>
        }
        .into_any()
    };
    let is_set = Signal::derive(move || moments.iter().any(|moment| moment.get().is_some()));
    view! { <Popover glyph=LuHistory title is_set content=form /> }
}

#[component]
fn MomentField(
    label: &'static str,
    value: RwSignal<String>,
    versions: RwSignal<Vec<Version>>,
    on_version: Callback<String>,
) -> impl IntoView {
    let option = |version: Version| view! { <option value=version.as_of.to_string()>{format!("{} of {}", version.version_id, version.source)}</option> };
    let shortcut = move |(name, seconds): (&'static str, u64)| {
        let set = move |_| value.set(field_value(Timestamp::now().minus(Duration::from_secs(seconds))));
        view! { <button type="button" class="link" on:click=set>{name}</button> }
    };
    view! {
        <div role="group" aria-label=label.replace(" (UTC)", "") class="flex flex-col gap-1">
            <Field label><input class="field" type="datetime-local" step="1" max="9999-12-31T23:59:59" bind:value=value /></Field>
            <div class="flex justify-between text-xs">{SPANS.map(shortcut)}</div>
            <select aria-label="Version" class="field px-1.5" hidden=move || versions.read().is_empty() on:change:target=move |event| on_version.run(event.target().value())>
                <option value="">"Or a harvested version…"</option>
                {move || versions.get().into_iter().map(option).collect_view()}
            </select>
        </div>
    }
}

fn field_value(moment: Timestamp) -> String {
    exact(moment)[..19].replace(' ', "T")
}
