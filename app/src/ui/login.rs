use catchment_model::harvest::Login;
use leptos::prelude::*;

use super::{TextField, given};

/// Where a system is, and how to sign in to it.
#[derive(Clone, Copy)]
pub struct LoginFields {
    url: RwSignal<String>,
    user: RwSignal<String>,
    password: RwSignal<String>,
}

impl LoginFields {
    pub fn new(Login { url, user, password }: Login) -> Self {
        let [url, user, password] = [url, user, password].map(|text| RwSignal::new(text.unwrap_or_default()));
        Self { url, user, password }
    }

    pub fn value(self) -> Login {
        Login { url: given(self.url), user: given(self.user), password: given(self.password) }
    }

    /// With `secret`, the label of a secret that goes without a user.
    pub fn view(self, url_hint: &'static str, secret: Option<&'static str>) -> AnyView {
        view! {
            <TextField label="URL" value=self.url hint=url_hint />
            <div class="grid auto-cols-fr grid-flow-col gap-3">
                {secret.is_none().then(|| view! { <TextField label="User" value=self.user /> })}
                <TextField label=secret.unwrap_or("Password") value=self.password hint="Where it is: env:NAME or file:PATH." />
            </div>
        }
        .into_any()
    }
}
