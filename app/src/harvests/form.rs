use catchment_model::{
    harvest::{Patterns, SourceKind, SourceSettings},
    scripts::Schedule,
};
use leptos::{prelude::*, task::spawn_local};

use crate::{
    api,
    ui::{
        Choice, DeleteButton, Dialog, LoginFields, NamesField, Notice, Task, TextField, Tone, capitalised, given,
        trimmed,
    },
    urls::{self, Here},
};

const LOGIN_MODES: [(&str, &str); 3] = [("1", "Password"), ("16", "LDAP"), ("4096", "API token")];

#[derive(Clone, Copy)]
struct Fields {
    kind: RwSignal<String>,
    connection: RwSignal<String>,
    login: LoginFields,
    login_mode: RwSignal<String>,
    warehouse: RwSignal<String>,
    defaults: [RwSignal<String>; 2],
    patterns: [RwSignal<Vec<String>>; 2],
    schedule: [RwSignal<String>; 2],
}

/// A new source has no name yet.
#[component]
pub fn SourceForm(name: String, settings: SourceSettings, is_open: RwSignal<bool>) -> impl IntoView {
    let (task, here, is_new, fields) = (Task::new(), Here::new(), name.is_empty(), Fields::new(settings));
    let (name, found) = (RwSignal::new(name), RwSignal::new(None));
    let kind = Memo::new(move |_| fields.kind.read().parse::<SourceKind>().unwrap_or_default());
    let save = move || {
        task.submit("Saved the source", api::put_source(trimmed(name), fields.settings(kind.get())), move |source| {
            is_open.set(false);
            here.go(&urls::source(&source.name));
        })
    };
    let test = move |_| {
        let testing = api::test_source(fields.settings(kind.get()));
        found.set(None);
        task.failure.set(None);
        task.is_pending.set(true);
        spawn_local(async move {
            let outcome = testing.await;
            task.is_pending.try_set(false);
            task.failure.try_set(outcome.clone().err());
            found.try_set(outcome.ok());
        });
    };
    let delete =
        move || task.submit("Deleted the source", api::delete_source(name.get()), move |()| here.go("/sources"));
    let aside = move || {
        view! {
            {(!is_new).then(|| view! { <DeleteButton on_delete=delete /> })}
            <Show when=move || kind.get().is_scanned()>
                <button type="button" class="button" disabled=task.is_pending on:click=test>"Test connection"</button>
            </Show>
        }
    };
    let offered = SourceKind::ALL.iter().filter(|&&own| is_new || own == kind.get_untracked());
    let options: Vec<_> = offered.map(|&kind| (<&str>::from(kind).to_owned(), capitalised(kind.label()))).collect();
    view! {
        <Dialog title=if is_new { "New source" } else { "Edit source" } task on_submit=save on_close=move || is_open.set(false) aside>
            <div class="grid grid-cols-2 gap-3">
                <TextField label="Name" value=name required=true fixed=!is_new />
                <Choice label="Kind" value=fields.kind options />
            </div>
            {move || {
                let kind = kind.get();
                untrack(|| fields.view(kind, is_new))
            }}
            {move || found.get().map(|found| view! { <Notice tone=Tone::Good>{found}</Notice> })}
        </Dialog>
    }
}

impl Fields {
    fn new(settings: SourceSettings) -> Self {
        let text = |text: Option<String>| RwSignal::new(text.unwrap_or_default());
        let schedule = settings.schedule.map_or([String::new(), "UTC".to_owned()], |own| [own.cron, own.time_zone]);
        Self {
            kind: RwSignal::new(<&str>::from(settings.kind).to_owned()),
            connection: RwSignal::new(settings.connection),
            login: LoginFields::new(settings.login),
            login_mode: RwSignal::new(settings.login_mode.unwrap_or(1).to_string()),
            warehouse: text(settings.warehouse),
            defaults: [settings.default_catalog, settings.default_schema].map(text),
            patterns: [settings.patterns.include, settings.patterns.exclude].map(RwSignal::new),
            schedule: schedule.map(RwSignal::new),
        }
    }

    fn settings(self, kind: SourceKind) -> SourceSettings {
        let (is_bi, [cron, time_zone]) = (kind == SourceKind::Microstrategy, self.schedule.map(trimmed));
        SourceSettings {
            kind,
            connection: trimmed(self.connection),
            login: if is_bi || kind == SourceKind::Exasol { self.login.value() } else { Default::default() },
            login_mode: self.login_mode.read().parse().ok().filter(|_| is_bi),
            warehouse: given(self.warehouse).filter(|_| is_bi),
            default_catalog: given(self.defaults[0]),
            default_schema: given(self.defaults[1]),
            patterns: Patterns { include: self.patterns[0].get(), exclude: self.patterns[1].get() },
            schedule: Some(Schedule { cron, time_zone }).filter(|own| kind.is_scanned() && !own.cron.is_empty()),
        }
    }

    fn view(self, kind: SourceKind, is_new: bool) -> impl IntoView {
        let (hint, url_hint) = match kind {
            SourceKind::Database => ("One that runs SQL: embedded, PostgreSQL or Trino.", None),
            SourceKind::Exasol => ("It is made if there is none of this name.", Some("Such as exasol://host:8563.")),
            SourceKind::Microstrategy => {
                ("It is made if there is none of this name.", Some("Such as https://host/MicroStrategyLibrary."))
            }
            _ => ("The one that its files describe. Send them with catchment harvest --from.", None),
        };
        let bi = (kind == SourceKind::Microstrategy).then(|| {
            view! {
                <TextField label="Warehouse" value=self.warehouse required=true hint="The connection of its tables." />
                <Choice label="Sign in by" value=self.login_mode options=LOGIN_MODES.map(|(mode, label)| (mode.to_owned(), label.to_owned())).into() />
            }
        });
        let defaults = matches!(kind, SourceKind::Microstrategy | SourceKind::SqlFiles | SourceKind::QueryLog).then(|| {
            view! { <TextField label="Default catalog" value=self.defaults[0] /> <TextField label="Default schema" value=self.defaults[1] /> }
        });
        let schedule = kind.is_scanned().then(|| {
            view! {
                <TextField label="Schedule" value=self.schedule[0] hint="Five cron fields, or nothing." />
                <TextField label="Time zone" value=self.schedule[1] />
            }
        });
        view! {
            <TextField label="Connection" value=self.connection required=true fixed=!is_new hint />
            {url_hint.map(|hint| self.login.view(hint, None))}
            <div class="grid grid-cols-2 items-start gap-3">
                {bi}
                {defaults}
                <NamesField label="Include" value=self.patterns[0] hint="Globs, such as sales.*" />
                <NamesField label="Exclude" value=self.patterns[1] hint="Such as tmp_*" />
                {schedule}
            </div>
        }
    }
}
