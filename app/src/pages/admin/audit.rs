use catchment_model::history::{Audit, AuditEntry, AuditQuery};
use leptos::prelude::*;

use crate::{
    api,
    changes::{Deed, Older},
    ui::{Card, Table, Time, loaded, watch},
    urls::{self, Here},
};

#[component]
pub fn AuditLog() -> impl IntoView {
    let here = Here::new();
    let (user, before) = (here.text("user"), here.parsed("before"));
    let audit = watch(
        move || AuditQuery {
            user: Some(user.get()).filter(|name| !name.is_empty()),
            before: before.get(),
            limit: None,
        },
        api::read_audit,
    );
    let row = move |AuditEntry { at, by, node, other, change, .. }: AuditEntry| {
        view! {
            <tr>
                <td class="text-muted">
                    <Time at />
                </td>
                <td class="whitespace-nowrap">
                    <a class="link" title="Only this user" href=here.but(&[("user", &by), ("before", "")])>
                        {by.to_string()}
                    </a>
                </td>
                <td class="w-full min-w-72 text-muted wrap-anywhere">
                    <Deed change node other subject=None />
                </td>
            </tr>
        }
    };
    let actions = move || {
        view! {
            <Show when=move || !user.read().is_empty()>
                <a class="link" href="/admin?tab=audit">
                    "Show everyone"
                </a>
            </Show>
            <a class="button h-7" download href=move || urls::with("/api/v1/audit.csv", &[("user", &user.read())])>
                "Export CSV"
            </a>
        }
    };
    view! {
        <Card title="Audit log" action=actions>
            {loaded(
                audit,
                move |Audit { entries, next }| {
                    view! {
                        <Table headings=&["When", "Who", "What"]>{entries.into_iter().map(row).collect_view()}</Table>
                        <Older next />
                    }
                },
            )}
        </Card>
    }
}
