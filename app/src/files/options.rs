//! The controls for how a file is read.

use catchment_model::files::{Format, ReadOptions};
use leptos::prelude::*;

use crate::ui::Field;

/// Each option is a value and its label. The empty value leaves it to the file.
type Choices = &'static [(&'static str, &'static str)];

const FORMATS: Choices =
    &[("csv", "CSV"), ("tsv", "TSV"), ("jsonl", "JSON Lines"), ("parquet", "Parquet"), ("xlsx", "Excel workbook")];
const DECIMAL_MARKS: Choices = &[("point", "Point: 1,234.5"), ("comma", "Comma: 1.234,5")];
const DATE_ORDERS: Choices = &[("dmy", "Day first (dmy)"), ("mdy", "Month first (mdy)"), ("ymd", "Year first (ymd)")];

/// Only the controls that mean something for the format. `usual` is the format unless another is chosen.
#[component]
pub fn OptionFields(options: RwSignal<ReadOptions>, usual: Option<Format>) -> impl IntoView {
    use Format::{Csv, Jsonl, Tsv, Xlsx};
    let format = Memo::new(move |_| options.read().format.or(usual));
    let only = move |formats: &'static [Format], control: fn(Setting) -> AnyView, name, label| {
        move || {
            format.get().filter(|format| formats.contains(format)).map(|_| control(Setting { options, name, label }))
        }
    };
    view! {
        <div class="grid grid-cols-2 gap-3 md:grid-cols-4">
            {Setting { options, name: "format", label: "Format" }.choice(FORMATS)}
            {only(&[Csv, Tsv, Jsonl], |setting| setting.text("UTF-8"), "encoding", "Encoding")}
            {only(&[Csv, Tsv], |setting| setting.text("Automatic"), "delimiter", "Delimiter")}
            {only(&[Xlsx], |setting| setting.text("The only one"), "sheet", "Sheet")}
            {only(&[Csv, Tsv, Xlsx], Setting::count, "header_row", "Header row")}
            {only(&[Csv, Tsv, Xlsx], Setting::count, "footer_rows", "Footer rows")}
            {only(&[Csv, Tsv, Xlsx], |setting| setting.choice(DECIMAL_MARKS), "decimal_mark", "Decimal mark")}
            {only(&[Csv, Tsv, Xlsx, Jsonl], |setting| setting.choice(DATE_ORDERS), "date_order", "Date order")}
            {only(&[Csv, Tsv, Xlsx, Jsonl], |setting| setting.text("zip, phone"), "text_columns", "Text columns")}
        </div>
    }
}

/// One of the options, by the name that it has in a query string.
#[derive(Clone, Copy)]
struct Setting {
    options: RwSignal<ReadOptions>,
    name: &'static str,
    label: &'static str,
}

impl Setting {
    fn pairs(options: &ReadOptions) -> Vec<(String, String)> {
        serde_urlencoded::from_str(&serde_urlencoded::to_string(options).unwrap_or_default()).unwrap_or_default()
    }

    fn get(self) -> String {
        let own = Self::pairs(&self.options.read()).into_iter().find(|(name, _)| name == self.name);
        own.map_or_default(|(_, value)| value)
    }

    /// A value that the option cannot take leaves it as it was.
    fn set(self, value: String) {
        let mut pairs = Self::pairs(&self.options.read_untracked());
        pairs.retain(|(name, _)| name != self.name);
        pairs.extend((!value.is_empty()).then(|| (self.name.to_owned(), value)));
        let changed = serde_urlencoded::from_str(&serde_urlencoded::to_string(pairs).unwrap_or_default());
        self.options.set(changed.unwrap_or_else(|_| self.options.get_untracked()));
    }

    fn text(self, placeholder: &'static str) -> AnyView {
        self.input("text", placeholder)
    }

    fn count(self) -> AnyView {
        self.input("number", "Automatic")
    }

    fn input(self, kind: &'static str, placeholder: &'static str) -> AnyView {
        view! {
            <Field label=self.label>
                <input
                    class="field"
                    type=kind
                    min=(kind == "number").then_some(0)
                    placeholder=placeholder
                    autocomplete="off"
                    prop:value=move || self.get()
                    on:change:target=move |event| self.set(event.target().value())
                />
            </Field>
        }
        .into_any()
    }

    fn choice(self, choices: Choices) -> AnyView {
        let option = move |&(value, label): &(&'static str, &'static str)| {
            view! { <option value=value selected=move || self.get() == value>{label}</option> }
        };
        view! {
            <Field label=self.label>
                <select class="field px-1.5" on:change:target=move |event| self.set(event.target().value())>
                    {[("", "Automatic")].iter().chain(choices).map(option).collect_view()}
                </select>
            </Field>
        }
        .into_any()
    }
}
