//! A session with Exasol, over its WebSocket protocol.

use arrow::{array::RecordBatch, util::display::array_value_to_string};
use catchment_catalog::fault;
use catchment_model::{
    Error, Result,
    harvest::Login,
    limits::{CONNECT_TIME, REMOTE_TIME},
};
use exarrow_rs::{
    Connection, ConnectionError, QueryError,
    connection::params::{ConnectionBuilder, ConnectionParams},
};
use url::Url;

use crate::remote;

pub const KIND: &str = "exasol";
const PORT: u16 = 8563;

pub type Row = Vec<Option<String>>;

pub struct Exasol(Connection);

/// Checks the address, without going there.
pub fn server_of(login: &Login) -> Result<(Url, ConnectionBuilder)> {
    let url = remote::url_of(login, &[KIND], "exasol://host:8563")?;
    let user = login.user.as_deref().ok_or_else(|| Error::Invalid("user: say whom to sign in as".into()))?;
    let mut server =
        ConnectionParams::builder().host(url.host_str().unwrap_or_default()).port(url.port().unwrap_or(PORT));
    server = server.username(user).use_tls(true).connection_timeout(CONNECT_TIME).client_name("catchment");
    for (name, value) in url.query_pairs() {
        server = match (&*name, &*value) {
            ("fingerprint", _) => server.certificate_fingerprint(&value),
            ("tls", "false") => remote::require_tls(&url, false).map(|()| server.use_tls(false))?,
            _ => return Err(Error::Invalid("url: its only options are fingerprint=SHA256 and tls=false".into())),
        };
    }
    Ok((url, server))
}

impl Exasol {
    pub async fn open(login: &Login) -> Result<Self> {
        let server = server_of(login)?.1.password(&remote::secret_of(login)?.unwrap_or_default());
        let opened =
            Connection::from_params(server.build().map_err(|cause| Error::Invalid(format!("url: {cause}")))?).await;
        opened.map(Self).map_err(|cause| match cause {
            // Trying a wrong password again would only lock the account.
            ConnectionError::AuthenticationFailed(cause) => {
                Error::Invalid(format!("Exasol refused the sign-in: {cause}"))
            }
            other => Error::Unavailable(format!("Exasol cannot be reached: {other}")),
        })
    }

    pub async fn select(&mut self, sql: &str) -> Result<Vec<Row>> {
        let row = |batch: &RecordBatch, place: usize| -> Result<Row> {
            let values = batch
                .columns()
                .iter()
                .map(|values| values.is_valid(place).then(|| array_value_to_string(values, place)).transpose());
            values.collect::<Result<_, _>>().map_err(fault::internal)
        };
        let batches = in_time(self.0.query(sql)).await?;
        batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |place| row(batch, place))).collect()
    }

    /// In one transaction.
    pub async fn transact(&mut self, statements: Vec<String>) -> Result<()> {
        in_time(self.0.begin_transaction()).await?;
        for sql in statements {
            in_time(self.0.execute_update(sql)).await?;
        }
        in_time(self.0.commit()).await
    }

    pub async fn close(self) {
        let _ = tokio::time::timeout(CONNECT_TIME, self.0.close()).await;
    }
}

/// The driver tells a lost session from a refused statement only in words, so any failure may pass.
async fn in_time<T>(request: impl Future<Output = Result<T, QueryError>>) -> Result<T> {
    tokio::time::timeout(REMOTE_TIME, request)
        .await
        .map_err(|_| remote::too_late(REMOTE_TIME))?
        .map_err(|cause| Error::Unavailable(format!("Exasol: {cause}")))
}
