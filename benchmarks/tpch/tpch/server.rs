use std::{
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use ureq::Agent;

const CONNECTION: &str = "tpch";
const MOST_ROWS: u32 = 100_000;

/// A Catchment on a scratch store, with one embedded connection.
pub struct Server {
    binary: PathBuf,
    process: Child,
    agent: Agent,
    url: String,
    token: String,
}

impl Server {
    pub fn start(binary: &Path, data: &Path) -> Result<Self> {
        let token = run(Command::new(binary).args(["admin", "token", "--data"]).arg(data))?;
        let mut serve = Command::new(binary);
        let process =
            serve.args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(data).stdout(Stdio::piped()).spawn()?;
        let agent = Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut server = Self { binary: binary.to_owned(), process, agent, url: String::new(), token };
        let mut greeting = String::new();
        BufReader::new(server.process.stdout.as_mut().context("the server's output")?).read_line(&mut greeting)?;
        server.url = greeting.split_whitespace().last().context("the server did not start")?.to_owned();
        let connection = server.agent.put(format!("{}/api/v1/connections/{CONNECTION}", server.url));
        connection
            .header("Authorization", format!("Bearer {}", server.token))
            .send_json(json!({ "kind": "embedded" }))?;
        Ok(server)
    }

    pub fn register(&self, table: &str, file: &Path) -> Result<()> {
        let mut upload = Command::new(&self.binary);
        upload.arg("upload").arg(file).args(["--connection", CONNECTION, "--table", &format!("public.{table}")]);
        run(upload.env("CATCHMENT_URL", &self.url).env("CATCHMENT_TOKEN", &self.token)).map(drop)
    }

    /// The answer, as JSON.
    pub fn query(&self, sql: &str) -> Result<Vec<u8>> {
        self.call("query", sql)
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        self.call("execute", sql).map(drop)
    }

    fn call(&self, route: &str, sql: &str) -> Result<Vec<u8>> {
        let request = self
            .agent
            .post(format!("{}/api/v1/{route}", self.url))
            .header("Authorization", format!("Bearer {}", self.token));
        let mut reply = request.send_json(json!({ "connection": CONNECTION, "sql": sql, "limit": MOST_ROWS }))?;
        let answer = reply.body_mut().with_config().read_to_vec()?;
        ensure!(reply.status().is_success(), "{}", String::from_utf8_lossy(&answer));
        Ok(answer)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
