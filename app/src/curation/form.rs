//! The controls that edit each aspect.

use catchment_model::{
    curation::{Aspect, Notes},
    labels::LabelKind,
};
use icondata_lu::{LuPlus, LuTrash2};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::editor::Draft;
use crate::ui::{Icon, IconButton, Names, Suggestions, capitalised, list_id};

/// Any aspect's value as rows of text, which is how forms hold it.
#[derive(Clone)]
pub struct Cells(Vec<Vec<String>>);

/// The fields of one row, for the aspects that are lists of records.
fn fields(aspect: Aspect) -> &'static [&'static str] {
    match aspect {
        Aspect::Properties => &["Name", "Value"],
        Aspect::Links => &["Title", "URL"],
        Aspect::Documents => &["Title", "Category", "Text"],
        _ => &[],
    }
}

impl Cells {
    pub fn of(aspect: Aspect, notes: &Notes) -> Self {
        let notes = notes.clone();
        let mut rows: Vec<Vec<String>> = match aspect {
            Aspect::Description => vec![vec![notes.description.unwrap_or_default()]],
            Aspect::Deprecation => vec![vec![notes.deprecation.unwrap_or_default()]],
            Aspect::Domain => vec![vec![notes.domain.unwrap_or_default()]],
            Aspect::Properties => notes.properties.into_iter().map(|(name, value)| vec![name, value]).collect(),
            Aspect::Links => notes.links.into_iter().map(|link| vec![link.title, link.url]).collect(),
            Aspect::Documents => notes
                .documents
                .into_iter()
                .map(|document| vec![document.title, document.category, document.body])
                .collect(),
            _ => vec![notes.names(aspect).unwrap_or_default().to_vec()],
        };
        if rows.is_empty() {
            rows.push(vec![String::new(); fields(aspect).len()]);
        }
        Self(rows)
    }

    pub fn value(&self, aspect: Aspect) -> Value {
        let filled = self.0.iter().filter(|row| row.iter().any(|cell| !cell.trim().is_empty()));
        match aspect {
            Aspect::Description | Aspect::Deprecation | Aspect::Domain => json!(self.0[0][0]),
            Aspect::Properties => filled.map(|row| (row[0].trim(), row[1].as_str())).collect(),
            Aspect::Links => filled.map(|row| json!({ "title": row[0].trim(), "url": row[1].trim() })).collect(),
            Aspect::Documents => {
                filled.map(|row| json!({ "title": row[0].trim(), "category": row[1].trim(), "body": row[2] })).collect()
            }
            _ => json!(self.0[0]),
        }
    }
}

#[component]
pub fn Controls(aspect: Aspect, draft: RwSignal<Option<Draft>>) -> impl IntoView {
    let change =
        move |edit: &dyn Fn(&mut Vec<Vec<String>>)| draft.write().iter_mut().for_each(|draft| edit(&mut draft.cells.0));
    let cell = move |row: usize, field: usize, label: String, is_long: bool| {
        let get = move || {
            draft.read().as_ref().and_then(|draft| draft.cells.0.get(row)?.get(field).cloned()).unwrap_or_default()
        };
        let set = move |text: String| change(&|rows| rows[row][field].clone_from(&text));
        let suggestions = (aspect == Aspect::Domain).then(|| list_id(LabelKind::Domain));
        match is_long {
            true => view! {
                <textarea
                    aria-label=label
                    rows="5"
                    class="field h-auto basis-full py-1.5"
                    placeholder="Markdown works here"
                    prop:value=get
                    on:input:target=move |event| set(event.target().value())
                />
            }
            .into_any(),
            false => view! {
                <input
                    aria-label=label.clone()
                    placeholder=label
                    class="field min-w-24 flex-1"
                    list=suggestions
                    prop:value=get
                    on:input:target=move |event| set(event.target().value())
                />
            }
            .into_any(),
        }
    };
    let label = capitalised(aspect.label());
    match aspect {
        Aspect::Description => view! { <div class="flex">{cell(0, 0, label, true)}</div> }.into_any(),
        Aspect::Deprecation => {
            view! { <div class="flex">{cell(0, 0, "Why, and what to use instead".into(), false)}</div> }.into_any()
        }
        Aspect::Domain => {
            view! { <div class="flex">{cell(0, 0, label, false)}<Suggestions kind=LabelKind::Domain /></div> }
                .into_any()
        }
        Aspect::Properties | Aspect::Links | Aspect::Documents => {
            let count = Memo::new(move |_| draft.read().as_ref().map_or(0, |draft| draft.cells.0.len()));
            let row = move |row: usize| {
                let cells = fields(aspect)
                    .iter()
                    .enumerate()
                    .map(|(field, &name)| cell(row, field, name.into(), name == "Text"));
                view! {
                    <div class="flex items-start gap-1">
                        <div class="flex min-w-0 flex-1 flex-wrap gap-1">{cells.collect_view()}</div>
                        <span class="pt-1">
                            <IconButton
                                glyph=LuTrash2
                                label="Remove"
                                on_click=move |_| change(&|rows| drop(rows.remove(row)))
                            />
                        </span>
                    </div>
                }
            };
            view! {
                {move || (0..count.get()).map(row).collect_view()}
                <button
                    type="button"
                    class="link flex items-center gap-1 self-start text-xs"
                    on:click=move |_| change(&|rows| rows.push(vec![String::new(); fields(aspect).len()]))
                >
                    <Icon glyph=LuPlus class="size-3" />
                    "Add another"
                </button>
            }
            .into_any()
        }
        _ => {
            let initial = draft.get_untracked().map_or_default(|draft| draft.cells.0.concat());
            let suggest = LabelKind::ALL.into_iter().find(|kind| kind.aspect() == aspect);
            let on_change = move |names: Vec<String>| change(&|rows| rows[0].clone_from(&names));
            view! { <Names label=aspect.label() initial suggest on_change /> }.into_any()
        }
    }
}
