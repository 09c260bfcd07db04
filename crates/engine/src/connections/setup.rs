//! Checks and completes what an admin says about running SQL on a connection.

use std::net::IpAddr;

use catchment_catalog::{SqlConnection, Viewer, check_secret};
use catchment_model::{
    Error, Result,
    access::Action,
    connection::{ConnectionSettings, EMBEDDED, POSTGRES, SqlSettings, TRINO},
    naming::{Address, Platform, check_label},
};
use url::Url;

use crate::Engine;

impl Engine {
    /// Creates or changes a connection. New settings for a remote system are tried before they are kept.
    pub async fn put_connection(&self, viewer: &Viewer, name: &str, mut settings: ConnectionSettings) -> Result<()> {
        viewer.require(Action::Admin)?;
        let kind = Platform::kind_of_scheme(&settings.kind);
        let known = self.catalog.sql_connection(viewer, name).ok().map(|known| known.settings);
        let is_left_alone = settings.sql == SqlSettings::default() && (kind != EMBEDDED || known.is_some());
        let mut server = None;
        if !is_left_alone && settings.sql.url.as_deref() == Some("") && kind != EMBEDDED {
            settings.sql.catalogs.clear();
        } else if !is_left_alone {
            settings.sql = complete(name, &kind, settings.sql)?;
            let target = SqlConnection { name: name.to_owned(), kind, settings: settings.sql.clone() };
            if known.as_ref() != Some(&target.settings) {
                self.try_out(viewer, &target).await?;
            }
            server = address(&target);
        }
        self.catalog.put_connection(viewer, name, settings, server).await
    }

    async fn try_out(&self, viewer: &Viewer, target: &SqlConnection) -> Result<()> {
        if target.kind == EMBEDDED {
            let tables = self.tables_on(&target.name).await?;
            let stranded =
                tables.iter().map(|table| &table.id.name).find(|name| !target.has_catalog(&name.segments()[0]));
            // Whether it has tables is for those who reach it to know; the catalog refuses the rest.
            return match stranded.filter(|name| self.catalog.reaches(viewer, &target.name, &name.path())) {
                Some(name) => {
                    Err(Error::Conflict(format!("catalogs: {} still has tables; drop them first", name.segments()[0])))
                }
                None => Ok(()),
            };
        }
        let refused = |error: Error| Error::Invalid(error.to_string());
        let mut connection = self.connect(viewer, target).await.map_err(refused)?;
        let listed = self.in_time(connection.tables(1)).await;
        connection.close().await;
        listed.map(drop).map_err(refused)
    }
}

fn complete(name: &str, kind: &str, mut sql: SqlSettings) -> Result<SqlSettings> {
    for field in [&mut sql.url, &mut sql.user, &mut sql.password, &mut sql.schema] {
        field.take_if(|text| text.is_empty());
    }
    match kind {
        EMBEDDED if sql.url.is_some() || sql.user.is_some() || sql.password.is_some() => {
            return Err(invalid("an embedded connection has no url, user or password"));
        }
        EMBEDDED if sql.catalogs.is_empty() => sql.catalogs.push(name.to_owned()),
        EMBEDDED => {}
        POSTGRES => complete_postgres(&mut sql)?,
        TRINO => complete_trino(&mut sql)?,
        _ => return Err(invalid("only embedded, postgres and trino connections run SQL")),
    }
    let schema = sql.schema.get_or_insert_with(|| if kind == TRINO { "default" } else { "public" }.to_owned());
    if Platform::of(kind).ignores_case {
        sql.catalogs.iter_mut().chain([&mut *schema]).for_each(|name| *name = name.to_lowercase());
    }
    check_label("schema", schema)?;
    sql.catalogs.iter().try_for_each(|catalog| check_label("catalogs: each", catalog))?;
    sql.password.iter().try_for_each(|secret| check_secret("password", secret))?;
    Ok(sql)
}

fn complete_postgres(sql: &mut SqlSettings) -> Result<()> {
    let url = server_url(sql, &["postgres", "postgresql"], "postgres://host:5432/database")?;
    let options: sqlx::postgres::PgConnectOptions =
        url.as_str().parse().map_err(|cause| invalid(&format!("url: {cause}")))?;
    if url.query_pairs().any(|(name, _)| !["sslmode", "sslrootcert", "sslcert", "sslkey"].contains(&&*name)) {
        return Err(invalid("url: its only options are sslmode, sslrootcert, sslcert and sslkey"));
    }
    let database = options.get_database().filter(|_| url.path().len() > 1);
    sql.catalogs = vec![database.ok_or_else(|| invalid("url: it must end in the name of a database"))?.to_owned()];
    Ok(())
}

fn complete_trino(sql: &mut SqlSettings) -> Result<()> {
    let url = server_url(sql, &["http", "https"], "https://host:8443")?;
    if sql.password.is_some() && url.scheme() != "https" && !is_loopback(&url) {
        return Err(invalid("url: a password is only sent over https"));
    }
    if sql.catalogs.is_empty() {
        return Err(invalid("catalogs: list the Trino catalogs that this connection may use"));
    }
    Ok(())
}

/// Whether nothing that is sent there leaves this machine.
pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Also takes the user from the URL, unless one is given.
fn server_url(sql: &mut SqlSettings, schemes: &[&str], example: &str) -> Result<Url> {
    let url = sql.url.as_deref().and_then(|url| Url::parse(url).ok());
    let url = url.filter(|url| schemes.contains(&url.scheme()) && url.host_str().is_some_and(|host| !host.is_empty()));
    let url = url.ok_or_else(|| invalid(&format!("url: give one such as {example}")))?;
    if url.password().is_some() {
        return Err(invalid(
            "url: it must not hold a password; say where that is in password, as env:NAME or file:PATH",
        ));
    }
    check_label("user", sql.user.get_or_insert_with(|| url.username().to_owned()))?;
    Ok(url)
}

/// The namespace under which pipelines report on the same server.
fn address(target: &SqlConnection) -> Option<Address> {
    let url = Url::parse(target.settings.url.as_ref()?).ok()?;
    let port = url.port_or_known_default().map_or_default(|port| format!(":{port}"));
    Some(Address::parse(&format!("{}://{}{port}", target.kind, url.host_str()?)))
}

fn invalid(message: &str) -> Error {
    Error::Invalid(message.to_owned())
}
