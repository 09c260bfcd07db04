//! One drawing on the canvas, and what the user is doing with it.

use std::collections::BTreeSet;

use catchment_model::record::Drawing;
use icondata_lu::LuWaypoints;
use leptos::prelude::*;
use leptos_router::{NavigateOptions, hooks::use_navigate};

use super::{
    card::NodeCard,
    edge::Links,
    panel::Panel,
    scene::{Placed, Scene},
    viewport::Viewport,
};
use crate::{
    ui::{Empty, Notice, Tone, counted},
    urls::Here,
};

/// What the parts of the canvas share.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub scene: StoredValue<Scene>,
    pub placed: Memo<Placed>,
    pub viewport: Viewport,
    pub here: Here,
    pub is_full: Memo<bool>,
    pub unfolded: RwSignal<BTreeSet<usize>>,
    pub selected: Memo<Option<usize>>,
    pub hovered: RwSignal<Option<usize>>,
    /// The cards and links on the hovered card's paths.
    pub lit: Memo<Option<(BTreeSet<usize>, BTreeSet<usize>)>>,
    pub go: Callback<(String, bool)>,
}

impl Canvas {
    pub fn select(self, node: Option<usize>) {
        let reference = node.map(|node| self.scene.read_value().nodes[node].link.reference.clone()).unwrap_or_default();
        self.go.run((self.here.but(&[("selected", &reference)]), true));
    }
}

#[component]
pub fn Stage(drawing: Drawing, viewport: Viewport, is_rooted: bool) -> impl IntoView {
    if drawing.cards.is_empty() {
        return view! {
            <Empty glyph=LuWaypoints title="There is no lineage to draw">
                "No table is read or written here."
            </Empty>
        }
        .into_any();
    }
    if is_rooted && drawing.walk.edges.is_empty() {
        return view! {
            <Empty glyph=LuWaypoints title="There is no lineage to draw">
                "Nothing that you can see is recorded in this direction. Edges appear once a pipeline reports reading or writing this."
            </Empty>
        }
        .into_any();
    }
    let canvas = Canvas::new(Scene::new(drawing, is_rooted), viewport);
    if canvas.placed.read_untracked().sizes.is_empty() {
        return view! {
            <div class="p-4">
                <Notice tone=Tone::Bad>"This graph is too tangled to lay out. Choose a smaller depth."</Notice>
            </div>
        }
        .into_any();
    }
    canvas.keep_the_users_place();
    let (cards, left_out) = canvas.scene.with_value(|scene| (scene.nodes.len(), scene.left_out));
    view! {
        <div class="relative flex min-h-0 flex-1">
            <div
                node_ref=viewport.frame
                class="canvas"
                role="group"
                aria-label="Lineage graph"
                on:pointerdown=move |event| viewport.press(event)
                on:pointermove=move |event| viewport.drag(event)
                on:pointerup=move |event| viewport.release(event)
                on:pointercancel=move |event| viewport.release(event)
                on:wheel=move |event| viewport.wheel(event)
                on:click=move |_| {
                    if !viewport.was_dragged() {
                        canvas.select(None)
                    }
                }
                on:keydown=move |key| {
                    if key.key() == "Escape" {
                        canvas.select(None)
                    }
                }
            >
                <div class="absolute top-1/2 left-1/2 origin-top-left" style:transform=move || viewport.transform()>
                    <Links canvas />
                    {(0..cards).map(|node| view! { <NodeCard canvas node /> }).collect_view()}
                </div>
            </div>
            {(left_out > 0)
                .then(|| {
                    view! {
                        <div class="absolute top-3 left-3 mr-3 max-w-md rounded-md bg-surface">
                            <Notice tone=Tone::Warn>
                                {format!(
                                    "Only the nearest {cards} are drawn; at least {} left out. Lower the depth, or double-click a card to start from it.",
                                    counted(left_out, "node"),
                                )}
                            </Notice>
                        </div>
                    }
                })}
            {move || canvas.selected.get().map(|node| view! { <Panel canvas node /> })}
        </div>
    }
    .into_any()
}

impl Canvas {
    fn new(scene: Scene, viewport: Viewport) -> Self {
        let (here, navigate) = (Here::new(), use_navigate());
        let (cards, chosen) = (here.text("cards"), here.text("selected"));
        let scene = StoredValue::new(scene);
        let is_full = Memo::new(move |_| *cards.read() == "full");
        let (unfolded, hovered) = (RwSignal::<BTreeSet<usize>>::default(), RwSignal::<Option<usize>>::default());
        Self {
            scene,
            placed: Memo::new(move |before: Option<&Placed>| {
                scene
                    .read_value()
                    .place(is_full.get(), &unfolded.read())
                    .unwrap_or_else(|_| before.cloned().unwrap_or_default())
            }),
            viewport,
            here,
            is_full,
            unfolded,
            selected: Memo::new(move |_| {
                let chosen = chosen.read();
                scene.read_value().nodes.iter().position(|node| *node.link.reference == **chosen)
            }),
            hovered,
            lit: Memo::new(move |_| hovered.get().map(|node| scene.read_value().path_through(node))),
            go: Callback::new(move |(url, replace): (String, bool)| {
                navigate(&url, NavigateOptions { replace, scroll: false, ..Default::default() })
            }),
        }
    }

    /// Opens on the root. Whenever the cards move after that, the selected one stays where it is on screen.
    fn keep_the_users_place(self) {
        let viewport = self.viewport;
        viewport.look_at(self.placed.read_untracked().anchor(0));
        Effect::new(move |before: Option<Option<Placed>>| {
            let placed = self.placed.get();
            viewport.frame.get()?;
            viewport.set_extent(placed.layout.size);
            let held = self.hovered.get_untracked().or(self.selected.get_untracked()).unwrap_or(0);
            match before.flatten() {
                Some(before) => viewport.follow(before.anchor(held), placed.anchor(held)),
                None => viewport.open(placed.anchor(0)),
            }
            Some(placed)
        });
    }
}
