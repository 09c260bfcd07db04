//! What can be done with a card, and where its wires lead. It offers the keyboard all that the picture offers the mouse.

use std::sync::Arc;

use catchment_model::{
    diagram::{Diagram, Handle, Shape},
    lineage::Side,
};
use icondata_lu::{LuArrowRight, LuCrosshair, LuFoldHorizontal, LuSpline, LuUnfoldHorizontal};
use leptos::prelude::*;

use super::{Section, hub::Hub, node};
use crate::{
    canvas::{Board, picture::shape_glyph, pointing::Spot},
    rows::Properties,
    ui::{Glyph, Icon, IconButton, NodeName, grouped, shortened},
    urls,
};

/// The rest are on the canvas.
const WIRES_LISTED: usize = 30;

pub fn body(board: Board, diagram: &Arc<Diagram>, place: usize) -> impl IntoView + use<> {
    let card = &diagram.cards[place];
    let own = StoredValue::new(diagram.clone());
    let (page, inside) = match &card.shape {
        Shape::Node(_) => (urls::page_of(&card.key), node::inside(board, card).into_any()),
        Shape::Folder { connection, schema, .. } => {
            (Some(urls::catalog(connection, schema.as_deref().unwrap_or_default())), ().into_any())
        }
        Shape::Bundle(members) => {
            let members = members.iter().map(|link| view! { <NodeName link=link.clone() /> }).collect_view();
            (None, view! { <Section title="Members">{members}</Section> }.into_any())
        }
        Shape::Step(step) => {
            let text = step.text.clone().map(|text| view! { <pre class="border-t px-4 py-3 font-mono text-xs whitespace-pre-wrap wrap-anywhere">{text}</pre> });
            let item = step
                .query
                .clone()
                .map(|request| view! { <Section title="Original item"><Properties request /></Section> });
            let page = step.row.as_ref().filter(|_| !diagram.is_root(place)).map(|(table, id)| urls::row(table, id));
            (page, (text, item).into_any())
        }
        Shape::More { hub, column, side } => {
            return view! { <Hub board diagram=diagram.clone() hub=hub.clone() column=column.clone() side=*side /> }
                .into_any();
        }
    };
    let is_node = matches!(card.shape, Shape::Node(_));
    let is_folder = matches!(card.shape, Shape::Folder { .. });
    let way_in = match card.shape {
        Shape::Node(_) => (page.is_some() && (!diagram.is_root(place) || diagram.is_trace))
            .then_some((LuCrosshair, "Start from here")),
        Shape::Folder { opens: false, .. } | Shape::Step(_) => None,
        _ => Some((LuUnfoldHorizontal, "Unfold")),
    };
    let mut buttons = Vec::from_iter(
        way_in.map(|(glyph, label)| button(glyph, label.to_owned(), move || board.enter(&own.read_value(), place))),
    );
    buttons.extend(card.parent.clone().map(|(key, name)| {
        button(LuFoldHorizontal, format!("Fold {}", shortened(&name, 24)), move || {
            board.hold(&key);
            board.address.toggle("open", &key);
        })
    }));
    let open = page.map(|page| {
        view! { <a class="button button-primary" href=page>{if is_folder { "Browse" } else { "Open" }}<Icon glyph=LuArrowRight class="size-3.5" /></a> }
    });
    view! {
        {is_node.then(|| node::summary_of(board, card))}
        <div class="flex flex-wrap gap-2 px-4 pb-4">{open}{buttons}</div>
        {Side::BOTH.map(|side| neighbours(board, own, place, side))}
        {inside}
    }
    .into_any()
}

fn button(glyph: Glyph, label: String, act: impl Fn() + 'static) -> AnyView {
    view! { <button class="button" on:click=move |_| act()><Icon glyph class="size-3.5" />{label}</button> }.into_any()
}

fn neighbours(board: Board, own: StoredValue<Arc<Diagram>>, place: usize, side: Side) -> Option<impl IntoView> {
    let diagram = own.get_value();
    let act = move |spot| move |_| board.activate(&own.read_value(), spot);
    let ends = diagram.wires.iter().map(|wire| side.ends(wire.source, wire.target)).enumerate();
    let wires: Vec<_> = ends.filter(|(_, (near, _))| near.card == place).collect();
    let row = |&(wire, (_, far)): &(usize, (_, catchment_model::diagram::End))| {
        let name = diagram.name_of(far);
        let label = format!("About the edge {} {name}", side.far_end("from", "to"));
        view! {
            <li class="-my-0.5 flex items-center gap-1.5">
                <Icon glyph=shape_glyph(&diagram.cards[far.card].shape) class="size-3.5 text-muted" />
                <button class="name mr-auto truncate hover:text-accent" on:click=act(Spot::Card(far.card))>{shortened(&name, 34)}</button>
                {(diagram.wires[wire].edges > 0).then(|| view! { <IconButton glyph=LuSpline label on_click=act(Spot::Wire(wire)) /> })}
            </li>
        }
    };
    let rows = wires.iter().take(WIRES_LISTED).map(row).collect_view();
    let unlisted = wires.len().checked_sub(WIRES_LISTED).filter(|&count| count > 0).map(|count| {
        view! { <p class="text-xs text-muted">{format!("and {} more on the canvas", grouped(count as u64))}</p> }
    });
    let handle = diagram.cards[place].handle(side).map(|handle| {
        let label = if let Handle::Add(count) | Handle::Search(count) = handle {
            format!("Show {} more", grouped(count.into()))
        } else {
            "Fold these".to_owned()
        };
        view! { <button class="link self-start text-xs" on:click=act(Spot::Handle(place, side))>{label}</button> }
    });
    (!wires.is_empty() || handle.is_some()).then(|| {
        view! {
            <Section title=side.far_end("Built from", "Feeds")>
                <ul class="flex flex-col gap-1.5 empty:hidden">{rows}</ul>
                {unlisted}
                {handle}
            </Section>
        }
    })
}
