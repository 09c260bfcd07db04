//! `catchment admin`: for whoever holds the data directory. A server may be running on it meanwhile.

use std::{
    fs::{File, Metadata},
    io::{BufReader, BufWriter},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use catchment_catalog::{Catalog, Location, OpenError, ServerLock, generate_password};
use catchment_engine::backup::{self, Contents};
use catchment_model::{access::UserSettings, counted};
use tempfile::NamedTempFile;

use super::{StoreArgs, WholeStoreArgs};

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
    /// Write the store and its files to one file. The server may be running
    Backup {
        file: PathBuf,
        #[command(flatten)]
        store: WholeStoreArgs,
    },
    /// Load a backup into a new directory, or into an empty database of either kind
    Restore {
        file: PathBuf,
        #[command(flatten)]
        store: WholeStoreArgs,
    },
}

impl Command {
    pub async fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Token { store } => {
                let location = Location::from(store);
                if let Err(OpenError::Missing(file)) = location.require_store().await {
                    eprintln!("Making a new store at {}", file.display());
                }
                let catalog = Catalog::open(&location).await?;
                let admin = catalog.operator().await?;
                println!("{}", catalog.create_token(&admin, admin.name(), "command line").await?.token);
            }
            Self::Password { user, store } => {
                let location = Location::from(store);
                location.require_store().await?;
                let catalog = Catalog::open(&location).await?;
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
            Self::Backup { file, store } => {
                println!("Wrote {} to {}.", in_words(back_up(&file, store).await?), file.display())
            }
            Self::Restore { file, store } => {
                let (location, objects) = store.locate()?;
                let backup = File::open(&file).with_context(|| format!("cannot read {}", file.display()))?;
                let _lock = ServerLock::acquire(&location)?;
                let contents = backup::restore(&location, objects.clone(), BufReader::new(backup)).await?;
                println!("Restored {}. The files are in {objects}.", in_words(contents));
            }
        }
        Ok(())
    }
}

/// The file holds password hashes, so only its owner may read it. It replaces only a backup, and only once it is whole.
async fn back_up(file: &Path, store: WholeStoreArgs) -> anyhow::Result<Contents> {
    let ((location, objects), unwritten) = (store.locate()?, || format!("cannot write {}", file.display()));
    // Through a symbolic link, it is the link's target that is replaced.
    let real = file.canonicalize().or_else(|_| std::path::absolute(file)).with_context(unwritten)?;
    let is_replaceable =
        |there: Metadata| there.is_file() && (there.len() == 0 || File::open(&real).is_ok_and(backup::is_backup));
    ensure!(
        real.symlink_metadata().ok().is_none_or(is_replaceable),
        "{} exists and is not a backup; choose another name",
        file.display()
    );
    let draft = NamedTempFile::new_in(real.parent().with_context(unwritten)?).with_context(unwritten)?;
    let contents = backup::back_up(&location, objects, BufWriter::new(&draft)).await?;
    draft.as_file().sync_all().with_context(unwritten)?;
    draft.persist(real).with_context(unwritten)?;
    Ok(contents)
}

fn in_words(Contents { rows, objects }: Contents) -> String {
    format!("{} and {}", counted(rows, "row"), counted(objects, "file"))
}
