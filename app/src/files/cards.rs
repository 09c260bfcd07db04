//! What the pages of files and registered tables show beyond what every node's does.

use catchment_model::{
    access::Action,
    files::{FileQuery, FileRecord, FileVersion, Registration, size_in_words},
};
use icondata_lu::{LuDownload, LuUpload};
use leptos::prelude::*;

use super::{preview::Notes, register::RegisterCard};
use crate::{
    api,
    shell::may,
    ui::{
        Card, DeleteButton, Icon, NodeName, Notice, Pager, Table, Task, Time, Tone, capitalised, counted, if_loaded,
        watch,
    },
    urls::{self, Here},
};

const VERSIONS_A_PAGE: u32 = 10;

#[component]
pub fn FileCards(reference: String, is_upload: bool) -> impl IntoView {
    let here = Here::new();
    let (offset, edited) = (here.parsed("versions"), here.text("registration"));
    let query = move || FileQuery { reference: reference.clone(), offset: offset.get(), limit: Some(VERSIONS_A_PAGE) };
    let ask = |query| async { Ok((api::read_file(query).await?, api::list_table_connections().await?)) };
    if_loaded(watch(query, ask), move |(file, connections): (FileRecord, Vec<String>)| {
        let (tables, versions) = (file.tables.clone(), file.clone());
        let preview = move || {
            let edited = file.tables.iter().find(|table| table.id == *edited.read()).or(file.tables.first()).cloned();
            file.newest.is_readable.then(|| {
                untrack(|| view! { <RegisterCard file=file.clone() edited connections=connections.clone() /> })
            })
        };
        view! {
            {(!tables.is_empty()).then(|| view! { <Tables tables /> })}
            {preview}
            <Versions file=versions is_upload />
        }
    })
}

#[component]
fn Tables(tables: Vec<Registration>) -> impl IntoView {
    let (here, task) = (Here::new(), Task::new());
    let item = move |Registration { id, table, version, outline, problem, .. }: Registration| {
        let reference = table.reference.to_string();
        let actions = may(Action::Write).then(|| {
            view! {
                <span class="ml-auto flex gap-2">
                    <a class="button" data-noscroll href=move || here.but(&[("registration", &id)])>"Options"</a>
                    <DeleteButton on_delete=move || task.press("Dropped the table", api::unregister(reference.clone())) />
                </span>
            }
        });
        view! {
            <li class="flex flex-col gap-2 px-4 py-2">
                <div class="flex flex-wrap items-center gap-x-4 gap-y-1">
                    <NodeName link=table />
                    <span class="text-muted">{format!("{} from version {version}", counted(outline.rows, "row"))}</span>
                    {actions}
                </div>
                {problem.map(|problem| view! { <Behind problem /> })}
            </li>
        }
    };
    view! {
        <Card title="Registered tables">
            <ul class="divide-y">{tables.into_iter().map(item).collect_view()}</ul>
        </Card>
    }
}

#[component]
fn Behind(problem: String) -> impl IntoView {
    view! {
        <Notice tone=Tone::Warn>
            <p class="font-medium">"This table has not followed its file."</p>
            {format!("{}.", capitalised(&problem))}
        </Notice>
    }
}

#[component]
fn Versions(file: FileRecord, is_upload: bool) -> impl IntoView {
    let (task, reference) = (Task::new(), StoredValue::new(file.link.reference.to_string()));
    let next = urls::with("/upload", &[("connection", &file.connection), ("name", &file.link.name)]);
    let action = move || {
        let upload = is_upload
            .then(|| view! { <a class="button h-7" href=next.clone()><Icon glyph=LuUpload />"New version"</a> });
        may(Action::Write).then(|| {
            view! {
                {upload}
                <DeleteButton
                    on_delete=move || task.press("Deleted the file and its tables", api::delete_file(reference.get_value()))
                    {..}
                    class:h-7=true
                />
            }
        })
    };
    let row = move |FileVersion { number, bytes, created_at, created_by, is_readable, .. }: FileVersion| {
        let href = urls::with(
            "/api/v1/files/content",
            &[("reference", &reference.read_value()), ("version", &number.to_string())],
        );
        let label = format!("Download version {number}");
        let download = is_readable.then(|| {
            view! { <a class="button-quiet" download href=href aria-label=label.clone() title=label><Icon glyph=LuDownload /></a> }
        });
        view! {
            <tr>
                <td class="tabular-nums">{number}</td>
                <td class="whitespace-nowrap text-muted tabular-nums">{size_in_words(bytes)}</td>
                <td><Time at=created_at /></td>
                <td class="text-muted">{created_by}</td>
                <td class="w-0 py-1! align-top!">{download}</td>
            </tr>
        }
    };
    view! {
        <Card title="Versions" action>
            <Table headings=&["Version", "Size", "When", "By", "File"]>{file.versions.into_iter().map(row).collect_view()}</Table>
            <Pager total=file.newest.number.into() parameter="versions" size=VERSIONS_A_PAGE />
        </Card>
    }
}

/// Whether a registered table is behind its file, and what reading the file left out.
#[component]
pub fn RegistrationNotice(reference: String) -> impl IntoView {
    if_loaded(watch(move || reference.clone(), api::read_registration), |registration: Registration| {
        view! {
            {registration.problem.map(|problem| view! { <Behind problem /> })}
            <Notes notes=registration.outline.notes />
        }
    })
}
