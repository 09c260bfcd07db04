//! The limits of docs/limits.md, each tried at its edge and far past it, on servers whose memory is capped.

mod clocks;
mod crowds;
mod drawings;
mod files;
mod harvests;
mod lineage;
mod requests;
mod scripts;
mod spans;
mod statements;

use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
};

use catchment_model::limits::*;
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::*;

/// What the server, and each of its workers, can allocate on Linux. Asking for more ends the process.
const MOST_MEMORY: usize = 1 << 30;
/// So many times a limit is far past it.
const FAR: usize = 7;
const ENDLESS: &str = "SELECT sum(value) FROM range(1000000000000)";

/// What is limited, the limit, the status past it, the words that name it, and a request of a given size.
type Refusal<'a> = (&'a str, usize, u16, &'a str, &'a dyn Fn(usize) -> Reply);
/// What is limited, the limit, and for a given size how much is shown and whether it says that there is more.
type Cut<'a> = (&'a str, usize, &'a dyn Fn(usize) -> (usize, bool));

fn capped_at(bytes: usize, store: Store, args: &[&str]) -> Server {
    if !cfg!(target_os = "linux") {
        return Server::on(store, args);
    }
    // Stacks count towards the cap, and there are some for each core, so it is given two cores on any machine.
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let cores = Vec::from_iter(allowed.trim().split([',', '-']).take(2)).join(",");
    let (serve, mut command) = (store.command(&["serve", "--listen", "127.0.0.1:0"]), Command::new("taskset"));
    command.args(["-c", &cores, "prlimit", "--core=0", &format!("--data={bytes}")]);
    command.arg(serve.get_program()).args(serve.get_args()).args(args);
    Server::of_command(command, store)
}

pub fn capped_on(store: Store, args: &[&str]) -> Server {
    capped_at(MOST_MEMORY, store, args)
}

/// For the largest requests and answers. The cap also counts what has been freed but is still mapped.
fn roomy() -> Warehouse {
    Warehouse::embedded_on(capped_at(2 * MOST_MEMORY, Store::new(), &[]))
}

fn capped(args: &[&str]) -> Warehouse {
    Warehouse::embedded_on(capped_on(Store::new(), args))
}

#[track_caller]
fn refused_past_the_edge(limits: &[Refusal]) {
    let mut faults = Vec::new();
    for &(what, limit, status, named, attempt) in limits {
        let (edge, far) = (attempt(limit), attempt(limit * FAR));
        if edge.status >= 300 {
            faults.push(format!("{what}, at the edge: {} {:.300}", edge.status, edge.body));
        }
        if far.status != status || !far.body.contains(named) {
            faults.push(format!("{what}, far past it: {} {:.300}", far.status, far.body));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[track_caller]
fn cut_past_the_edge(far: usize, limits: &[Cut]) {
    let mut faults = Vec::new();
    for &(what, limit, attempt) in limits {
        let shown = [attempt(limit), attempt(limit * far)];
        if shown != [(limit, false), (limit, true)] {
            faults.push(format!("{what}, of which {limit} are shown: {shown:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The length of one of an answer's lists, and its `truncated`.
#[track_caller]
fn listed(answer: &Value, name: &str) -> (usize, bool) {
    (list(&answer[name]).len(), answer["truncated"].as_bool().unwrap())
}

fn letters(count: usize) -> String {
    "a".repeat(count)
}

/// SQL, followed by a comment that brings it to this many bytes.
fn commented(sql: &str, bytes: usize) -> String {
    format!("{sql} --{}", letters(bytes - sql.len() - 3))
}

/// JSON padded to this many bytes, and gzipped.
fn padded(client: &Client, method: &str, path: &str, json: Value, bytes: usize) -> Reply {
    let pack = |bytes: &[u8]| {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(bytes).and_then(|()| packed.finish()).unwrap()
    };
    let (json, mebibyte) = (json.to_string(), vec![b' '; 1 << 20]);
    let rest = bytes - json.len();
    let body =
        [pack(json.as_bytes()), pack(&mebibyte).repeat(rest >> 20), pack(&mebibyte[..rest % (1 << 20)])].concat();
    client.send(method, path, &[("content-type", "application/json"), ("content-encoding", "gzip")], &body)
}

/// A POST whose body has yet to be sent. `headers` are whole lines.
fn begun(server: &Server, client: &Client, path: &str, headers: &str, length: usize) -> TcpStream {
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\ncontent-type: application/json\r\n\
         connection: close\r\ncontent-length: {length}\r\n{headers}\r\n",
        client.token.as_ref().unwrap()
    );
    socket.write_all(head.as_bytes()).map(|()| socket).unwrap()
}

/// A POST whose answer has yet to be read.
fn sent(server: &Server, client: &Client, path: &str, body: &Value) -> TcpStream {
    let body = body.to_string();
    let mut socket = begun(server, client, path, "", body.len());
    socket.write_all(body.as_bytes()).map(|()| socket).unwrap()
}

fn status(socket: &mut TcpStream) -> u16 {
    let mut start = [0; "HTTP/1.1 200".len()];
    socket.read_exact(&mut start).unwrap();
    text(&start[9..]).parse().unwrap()
}

/// The status, and all that follows it.
fn answer(mut socket: TcpStream) -> (u16, String) {
    (status(&mut socket), std::io::read_to_string(socket).unwrap())
}

#[test]
#[cfg(target_os = "linux")]
fn the_cap_ends_a_process_that_passes_it() {
    // The worker's own limit is out of the way, so only the cap can stop it.
    let wh = capped(&["--worker-memory", "8192"]);
    let hold = |bytes: usize| wh.query(&format!("SELECT octet_length(repeat('{}', {})) AS n", letters(64), bytes / 64));
    hold(MOST_MEMORY / 32).ok();
    assert!(hold(MOST_MEMORY).problem(400).contains("crashed"));
}
