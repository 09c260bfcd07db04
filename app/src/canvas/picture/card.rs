use catchment_model::{
    Timestamp,
    diagram::{
        Card, Details, Diagram, Difference, Handle, Shape,
        geometry::{BAR_HEIGHT, LETTER_WIDTH, LINE_HEIGHT, NAME_INDENT, PADDING, ROW_HEIGHT, TITLE_HEIGHT},
    },
    letters_wide,
    lineage::{Effect, Side},
};
use icondata_lu::{LuBoxes, LuChevronDown, LuChevronRight, LuDatabase, LuFolder, LuMinus, LuPlus, LuSearch};
use leptos::prelude::*;

use super::{classes, glyph, side_class};
use crate::{
    canvas::pointing::Spot,
    ui::{Glyph, ago, counted, grouped, kind_glyph, shortened, trouble_glyph, whereabouts},
};

/// Of the small text, on average.
const SMALL_LETTER_WIDTH: f64 = 6.4;
const ROW_LETTER_WIDTH: f64 = 7.2;

pub fn cards(diagram: &Diagram) -> Vec<AnyView> {
    let mut is_wired = vec![(false, false); diagram.cards.len()];
    for wire in &diagram.wires {
        is_wired[wire.target.card].0 = true;
        is_wired[wire.source.card].1 = true;
    }
    diagram.cards.iter().enumerate().map(|(place, own)| card(diagram, place, own, is_wired[place])).collect()
}

pub fn shape_glyph(shape: &Shape) -> Glyph {
    match shape {
        Shape::Node(kind) => kind_glyph(*kind),
        Shape::Folder { schema: None, opens: true, .. } => LuDatabase,
        Shape::Folder { .. } => LuFolder,
        Shape::Bundle(_) => LuBoxes,
        Shape::More { .. } => LuSearch,
        Shape::Step(step) => kind_glyph(step.kind),
    }
}

/// `is_wired` says whether wires meet its left side, and its right.
fn card(diagram: &Diagram, place: usize, card: &Card, is_wired: (bool, bool)) -> AnyView {
    let (width, height) = (card.frame.width, card.frame.height);
    let class = classes([
        Some("canvas-card"),
        Some(if diagram.is_root(place) { "root" } else { side_class(card.side) }),
        card.difference.map(Into::into),
        card.is_muted.then_some("muted"),
        (card.effect == Effect::Possible || matches!(card.shape, Shape::More { .. })).then_some("vague"),
    ]);
    let count = match &card.shape {
        Shape::Folder { nodes, .. } => Some(u64::from(*nodes)),
        Shape::Bundle(members) => Some(members.len() as u64),
        Shape::Node(_) | Shape::More { .. } | Shape::Step(_) => None,
    };
    let room = width - NAME_INDENT - PADDING - if count.is_some() { 56 } else { 0 };
    let mut parts = Vec::new();
    parts.extend(count.map(|count| small(width - PADDING, 22, "end", grouped(count))));
    parts.extend(card.details.iter().flat_map(|own| details(place, card, own)));
    parts.extend(card.has_remark().then(|| small(PADDING, card.bar_top() - 10, "start", remark(card).to_owned())));
    parts.extend(rows(diagram, place, card));
    parts.extend(badges(card));
    parts.extend(
        Side::BOTH.into_iter().filter_map(|side| handle(place, card, side, side.far_end(is_wired.0, is_wired.1))),
    );
    let description = description(card);
    let stack = count.map(|_| view! { <rect class="body" x="4" y="4" width=width height=height rx="8" /> });
    view! {
        <g id=Spot::Card(place).to_string() class=class transform=format!("translate({} {})", card.frame.x, card.frame.y)>
            <title>{description.clone()}</title>
            {stack}
            <g
                role="button"
                class="face"
                tabindex=if place == 0 { "0" } else { "-1" }
                aria-label=card.name.to_string()
                aria-description=description
            >
                <rect class="body" width=width height=height rx="8" />
                {glyph(shape_glyph(&card.shape), PADDING, 10, 16)}
                <text class="title" x=NAME_INDENT y="22.5">{fitted(&card.name, room, LETTER_WIDTH)}</text>
            </g>
            {parts}
        </g>
    }
    .into_any()
}

fn description(card: &Card) -> String {
    let what = match &card.shape {
        Shape::Node(kind) => format!("{} ({} in {})", card.name, kind.label(), whereabouts(&card.key)),
        _ => card.name.to_string(),
    };
    let marks = card.troubles.iter().map(|trouble| trouble.label()).chain(card.difference.map(Into::into));
    marks.fold(what, |text, mark| format!("{text} · {mark}"))
}

fn remark(card: &Card) -> &'static str {
    match (card.effect, card.side) {
        (Effect::Possible, Some(Side::Upstream)) => "May be a source",
        (Effect::Possible, _) => "May be affected",
        _ => "Its rows are affected",
    }
}

fn details(place: usize, card: &Card, details: &Details) -> Vec<AnyView> {
    let (width, top) = (card.frame.width, card.bar_top());
    let written = details.written_at.map_or_default(|at| ago(Timestamp::now().since(at)));
    let room = width - 2 * PADDING;
    let owners_room = room - (written.len() as f64 * SMALL_LETTER_WIDTH) as i32;
    let line = |number: i32| TITLE_HEIGHT + number * LINE_HEIGHT - 8;
    let mut parts = vec![
        small(PADDING, line(1), "start", fitted(&details.whereabouts, room, SMALL_LETTER_WIDTH)),
        small(PADDING, line(2), "start", fitted(&details.owners.join(", "), owners_room, SMALL_LETTER_WIDTH)),
        small(width - PADDING, line(2), "end", written),
    ];
    parts.extend(details.columns.map(|count| {
        let is_open = !card.rows.is_empty();
        let label = if count == 0 { "No columns known".to_owned() } else { counted(count, "column") };
        view! {
            <g
                id=(count > 0).then(|| Spot::Columns(place).to_string())
                class="row"
                role=(count > 0).then_some("button")
                aria-expanded=(count > 0).then(|| is_open.to_string())
                transform=format!("translate(0 {top})")
            >
                <rect x="3" y="2" width=width - 6 height=BAR_HEIGHT - 5 rx="5" />
                <path class="rule" d=format!("M0 0h{width}") />
                {glyph(if is_open { LuChevronDown } else { LuChevronRight }, PADDING - 2, 6, 14)}
                {small(NAME_INDENT - 6, 17, "start", label)}
            </g>
        }
        .into_any()
    }));
    parts
}

fn rows(diagram: &Diagram, place: usize, card: &Card) -> Vec<AnyView> {
    let width = card.frame.width;
    let row = |spot: Spot, row: usize, name: String, aside: String| {
        let is_traced = diagram.is_trace && (place, row) == (0, 0);
        let aside = shortened(&aside, 16);
        let room = width - 2 * PADDING - (letters_wide(&aside) as f64 * ROW_LETTER_WIDTH) as i32;
        view! {
            <g
                id=spot.to_string()
                class=if is_traced { "row traced" } else { "row" }
                role="button"
                transform=format!("translate(0 {})", card.row_top(row))
            >
                <title>{name.clone()}</title>
                <rect x="3" y="1" width=width - 6 height=ROW_HEIGHT - 2 rx="5" />
                <text class="column" x=PADDING y="16">{fitted(&name, room, ROW_LETTER_WIDTH)}</text>
                {small(width - PADDING, 16, "end", aside)}
            </g>
        }
        .into_any()
    };
    let named = card.rows.iter().enumerate().map(|(number, own)| {
        row(Spot::Row(place, number), number, own.name.to_string(), own.data_type.clone().unwrap_or_default())
    });
    let beyond = Some(card.columns_beyond()).filter(|&count| count > 0);
    let more = beyond.map(|count| {
        row(Spot::Beyond(place), card.rows.len(), format!("{} more…", grouped(count.into())), String::new())
    });
    named.chain(more).collect()
}

/// On its top edge, from the right. Only the first has room for words.
fn badges(card: &Card) -> Vec<AnyView> {
    let difference = card.difference.map(|difference| match difference {
        Difference::Added => ("good", LuPlus, "Added"),
        Difference::Removed => ("bad", LuMinus, "Removed"),
    });
    let troubles = card
        .troubles
        .iter()
        .map(|own| (if own.is_failure() { "bad" } else { "warn" }, trouble_glyph(own), own.label()));
    let mut right = card.frame.width - 8;
    let badge = |(number, (tone, icon, label)): (usize, (&str, Glyph, &'static str))| {
        let label = if number == 0 { label } else { "" };
        let width = if label.is_empty() { 18 } else { 34 + (label.len() as f64 * 4.5) as i32 };
        right -= width + 2;
        view! {
            <g class=format!("mark {tone}") transform=format!("translate({right} -9)")>
                <rect width=width height="16" rx="8" />
                {glyph(icon, 4, 3, 10)}
                <text x=(width + 11) / 2 y="11.5" text-anchor="middle">{label}</text>
            </g>
        }
        .into_any()
    };
    difference.into_iter().chain(troubles).enumerate().map(badge).collect()
}

/// Level with the title, or just under it if wires are there.
fn handle(place: usize, card: &Card, side: Side, is_wired: bool) -> Option<AnyView> {
    let way = <&str>::from(side);
    let (class, text, label) = match card.handle(side)? {
        Handle::Add(count) | Handle::Search(count) => {
            ("handle", format!("+{}", grouped(count.into())), format!("Show {count} more {way} of {}", card.name))
        }
        Handle::Fold => ("handle fold", "−".to_owned(), format!("Fold what is {way} of {}", card.name)),
    };
    let width = (8 + 6 * text.chars().count() as i32).max(16);
    let x = side.far_end(2 - width, card.frame.width - 2);
    Some(
        view! {
            <g
                id=Spot::Handle(place, side).to_string()
                class=format!("{class} {way}")
                role="button"
                aria-label=label
                transform=format!("translate({x} {})", if is_wired { 24 } else { 10 })
            >
                <rect width=width height="16" rx="8" />
                <text x=width / 2 y="11.5">{text}</text>
            </g>
        }
        .into_any(),
    )
}

fn small(x: i32, y: i32, anchor: &'static str, text: String) -> AnyView {
    (!text.is_empty()).then(|| view! { <text class="small" x=x y=y text-anchor=anchor>{text}</text> }).into_any()
}

fn fitted(text: &str, room: i32, letter_width: f64) -> String {
    shortened(text, (f64::from(room) / letter_width) as usize)
}
