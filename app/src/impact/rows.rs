use catchment_model::{
    Text,
    impact::ImpactRow,
    lineage::{Effect, Side},
    naming::Reference,
};
use leptos::prelude::*;

use crate::{
    ui::{Badge, NodeName, Pager, Table, Tone, counted, shortened, whereabouts},
    urls,
};

/// Of a longer path, the middle is folded.
const STEPS_SHOWN: usize = 5;

#[component]
pub fn Rows(rows: Vec<ImpactRow>, total: u64, side: Side) -> impl IntoView {
    view! {
        <div class="card">
            <Table headings=&["Name", "Hops", "Owners", "Path"]>{rows.into_iter().map(|own| row(own, side)).collect_view()}</Table>
            <Pager total />
        </div>
    }
}

fn row(row: ImpactRow, side: Side) -> impl IntoView {
    let way = way(&row, side);
    let ImpactRow { link, column, hops, effect, owners, job, .. } = row;
    let remark = match effect {
        Effect::Direct => None,
        _ if link.kind.is_process() => None,
        Effect::Indirect => Some((Tone::Neutral, side.far_end("Joins or filters", "Rows affected"))),
        Effect::Possible => Some((Tone::Warn, side.far_end("May be a source", "May be affected"))),
    };
    let place = format!("{} in {}", link.kind.label(), whereabouts(&link.reference));
    let column = column.map(|name| {
        let href = urls::with("/node", &[("ref", &link.reference), ("column", &name)]);
        view! { <a class="name -ml-1.5 hover:text-accent hover:underline" href=href>{format!(".{}", shortened(&name, 40))}</a> }
    });
    let owners = owners.join(", ");

    let by = job.map(|job| view! { <p class="text-xs text-muted">"by "<a class="hover:text-accent hover:underline" href=urls::node(&job.reference)>{shortened(&job.name, 48)}</a></p> });
    view! {
        <tr>
            <td class="whitespace-nowrap">
                <div class="flex items-baseline gap-1.5">
                    <NodeName link bare=true />
                    {column}
                    {remark.map(|(tone, text)| view! { <Badge tone>{text}</Badge> })}
                </div>
                <p class="pl-5 text-xs text-muted">{shortened(&place, 56)}</p>
            </td>
            <td class="tabular-nums">{hops}</td>
            <td class="min-w-32 text-muted">{owners}</td>
            <td class="w-full min-w-64">{way}{by}</td>
        </tr>
    }
}

/// From the start to the row, with arrows that point the way the data goes.
fn way(row: &ImpactRow, side: Side) -> impl IntoView + use<> {
    let (path, hops) = (Vec::from_iter(row.path.iter().zip(&row.path_names)), row.hops as usize);
    let arrow = side.far_end(" ← ", " → ");
    let step = |&(reference, name): &(&Text, &String)| {
        let page = reference.parse::<Reference>().ok().map(|parsed| urls::node(&parsed.without_column().to_string()));
        view! { <a class="hover:text-accent hover:underline" href=page title=whereabouts(reference)>{shortened(name, 48)}</a><span class="text-muted">{arrow}</span> }
    };
    let (earlier, last) = path.split_at(path.len().saturating_sub(STEPS_SHOWN));
    let folded = (hops > last.len()).then(|| {
        let not_given = (hops > path.len()).then(|| format!("…{arrow}"));
        view! {
            <details class="group/way inline open:block">
                <summary class="link inline font-sans group-open/way:hidden">{counted(hops - last.len(), "earlier step")}</summary>
                {not_given}
                {earlier.iter().map(step).collect_view()}
            </details>
            " "
        }
    });
    view! { <div class="font-mono text-xs break-words">{folded}{last.iter().map(step).collect_view()}<span class="text-muted">{shortened(&row.name(), 48)}</span></div> }
}
