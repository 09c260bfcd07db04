//! Drop a file, see the table that it gives, and upload it.

use catchment_model::{
    files::{Format, ReadOptions, Upload, Uploaded, check_file_size, size_in_words},
    limits::{FILE_BYTES, QUICK_PREVIEW_BYTES},
};
use icondata_lu::{LuDatabase, LuUpload};
use leptos::{
    ev::{DragEvent, SubmitEvent},
    prelude::*,
};
use serde::Serialize;
use web_sys::{File, FileList};

use super::{options::OptionFields, preview::previewed, register::table_name_for, sending::Sending};
use crate::{
    api::{self, Failure},
    ui::{Choice, Empty, Icon, Notice, Page, Task, TextField, load, loaded},
    urls::{self, Here},
};

#[component]
pub fn UploadPage() -> impl IntoView {
    let connections = load(|| (), |()| api::list_table_connections());
    let content = |connections: Vec<String>| {
        // A new version of a file goes where the file is, whether or not tables can.
        let here = Here::new();
        let connections = if here.get("name").is_empty() { connections } else { vec![here.get("connection")] };
        if connections.is_empty() {
            return view! {
                <Empty glyph=LuDatabase title="There is no connection to upload to">
                    "It takes an embedded connection that your persona may write on. An admin can make one."
                </Empty>
            }
            .into_any();
        }
        view! { <Chooser connections /> }.into_any()
    };
    view! {
        <Page title="Upload" lead="Make a file part of the catalog, and a table that you can query.">
            {loaded(connections, content)}
        </Page>
    }
}

#[component]
fn Chooser(connections: Vec<String>) -> impl IntoView {
    // Browsers' objects cannot be made on the server, so only a chosen file brings one.
    let chosen = RwSignal::new(None::<StoredValue<File, LocalStorage>>);
    let (is_over, owner) = (RwSignal::new(false), StoredValue::new(Owner::current().unwrap_or_default().downgrade()));
    let choose = move |files: Option<FileList>| {
        if let Some((file, owner)) = files.and_then(|files| files.get(0)).zip(owner.read_value().upgrade()) {
            chosen.set(Some(owner.with(|| StoredValue::new_local(file))));
        }
    };
    let hover = move |event: DragEvent, is_now_over| {
        event.prevent_default();
        is_over.set(is_now_over);
    };
    let (title, hint) = (
        move || chosen.get().map_or("Drop a file here, or choose one".to_owned(), |file| file.read_value().name()),
        move || match chosen.get() {
            Some(file) => {
                format!("{}. Drop or choose another to replace it.", size_in_words(file.read_value().size() as u64))
            }
            None => format!("CSV, TSV, JSON Lines, Parquet or xlsx, up to {}\u{a0}GiB", FILE_BYTES >> 30),
        },
    );
    view! {
        <label
            class="card flex cursor-pointer flex-col items-center gap-1 border-dashed border-line-strong px-4 text-center hover:bg-sunken has-focus-visible:outline-2 has-focus-visible:outline-accent data-over:border-accent data-over:bg-accent/8"
            class=("py-16", move || chosen.read().is_none())
            class=("py-4", move || chosen.read().is_some())
            data-over=is_over
            on:dragover=move |event| hover(event, true)
            on:dragleave=move |event| hover(event, false)
            on:drop=move |event| {
                choose(event.data_transfer().and_then(|dragged| dragged.files()));
                hover(event, false);
            }
        >
            <Icon glyph=LuUpload class="size-5 text-accent" />
            <span class="font-medium wrap-anywhere">{title}</span>
            <span class="text-muted">{hint}</span>
            <input type="file" class="sr-only" on:change:target=move |event| {
                choose(event.target().files());
                // So that the same file can be chosen again once it is mended.
                event.target().set_value("");
            } />
        </label>
        {move || chosen.get().map(|file| untrack(|| view! { <Details file connections=connections.clone() /> }))}
    }
}

#[component]
fn Details(file: StoredValue<File, LocalStorage>, connections: Vec<String>) -> impl IntoView {
    let (here, task, sending) = (Here::new(), Task::new(), Sending::new());
    let (own_name, bytes) = file.with_value(|file| (file.name(), file.size() as u64));
    let known_name = Some(here.get("name")).filter(|name| !name.is_empty());
    let wanted = connections.iter().find(|name| here.has("connection", name));
    let connection = RwSignal::new(wanted.or(connections.first()).cloned().unwrap_or_default());
    let table = RwSignal::new(if known_name.is_some() { String::new() } else { table_name_for(&own_name) });
    let (name, usual) = (RwSignal::new(known_name.unwrap_or_else(|| own_name.clone())), Format::of(&own_name));
    let options = RwSignal::new(ReadOptions::default());

    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let table = Some(table.get().trim().to_owned()).filter(|table| !table.is_empty());
        let upload = Upload { connection: connection.get(), name: name.get().trim().to_owned(), table };
        // The name that it is given need not end as its own does.
        let format = options.read().format.or(usual.filter(|_| usual != Format::of(&upload.name)));
        let options = if upload.table.is_some() { options.get() } else { ReadOptions::default() };
        let url = address("/api/v1/files", &upload, &ReadOptions { format, ..options });
        let work = async move {
            check_file_size(bytes).map_err(Failure)?;
            sending.post(url, file.get_value()).await
        };
        task.submit("Uploaded", work, move |uploaded: Uploaded| here.go(&urls::node(&uploaded.link.reference)));
    };
    let preview = if bytes <= QUICK_PREVIEW_BYTES {
        let previewing = Sending::new();
        let url = move || address("/api/v1/files/preview", &[("name", &own_name)], &options.read());
        previewed(move || previewing.post(url(), file.get_value())).into_any()
    } else {
        view! {
            <Notice>
                "It is too large to preview before it is sent. To look first, upload it without a table, and register one on its page."
            </Notice>
        }
        .into_any()
    };
    let connections = connections.into_iter().map(|name| (name.clone(), name)).collect();
    view! {
        <form class="card flex flex-col gap-4 p-4" on:submit=submit>
            <div class="grid grid-cols-1 gap-3 md:grid-cols-3">
                <Choice label="Connection" value=connection options=connections />
                <TextField label="File name" value=name required=true hint="A file of the same name gets a new version." />
                <TextField label="Table" value=table hint="It keeps the options below. Empty for no new table." />
            </div>
            <OptionFields options usual />
            {preview}
            {task.notice()}
            <div class="flex items-center justify-end gap-3">
                <Show when=move || task.is_pending.get()>
                    <Progress sending />
                </Show>
                <button class="button button-primary" disabled=task.is_pending>"Upload"</button>
            </div>
        </form>
    }
}

#[component]
fn Progress(sending: Sending) -> impl IntoView {
    let words = move || match sending.progress.get() {
        ..1.0 => format!("{:.0}%", sending.progress.get() * 100.0),
        _ => "Reading…".to_owned(),
    };
    view! {
        <progress class="h-2 min-w-0 flex-1 accent-accent" aria-label="Sent" value=sending.progress></progress>
        <span class="text-muted tabular-nums">{words}</span>
        <button type="button" class="button" on:click=move |_| sending.cancel()>"Cancel"</button>
    }
}

fn address(path: &str, query: &impl Serialize, options: &ReadOptions) -> String {
    let parts = [serde_urlencoded::to_string(query), serde_urlencoded::to_string(options)];
    format!("{path}?{}", parts.map(Result::unwrap_or_default).join("&"))
}
