//! `catchment admin`: for whoever holds the data directory. A server may be running on it meanwhile.

use anyhow::Context;
use catchment_catalog::{Catalog, generate_password};
use catchment_model::access::UserSettings;

use super::StoreArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new admin API token, creating the store and the admin if need be
    Token {
        #[command(flatten)]
        store: StoreArgs,
    },
    /// Give a user a new, generated password, and print it
    Password {
        user: String,
        #[command(flatten)]
        store: StoreArgs,
    },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Token { store } => {
                let catalog = Catalog::open(&store.into()).await?;
                let admin = catalog.operator().await?;
                println!("{}", catalog.create_token(&admin, admin.name(), "command line").await?.token);
            }
            Self::Password { user, store } => {
                let catalog = Catalog::open(&store.into()).await?;
                let admin = catalog.operator().await?;
                let known = catalog.users(&admin)?.into_iter().find(|known| known.name == user);
                let persona = known.with_context(|| format!("there is no user named {user:?}"))?.persona;
                let password = generate_password();
                catalog
                    .put_user(
                        &admin,
                        &user,
                        UserSettings { persona, password: Some(password.clone()), ..UserSettings::default() },
                    )
                    .await?;
                println!("{password}");
            }
        }
        Ok(())
    }
}
