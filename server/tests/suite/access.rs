//! Signing in, tokens, and who may manage them.

use serde_json::json;

use crate::support::*;

const PASSWORD: &str = "correct horse battery";

fn session(server: &Server, name: &str) -> String {
    let reply = server.anonymous().form("/sign-in", &[("name", name), ("password", PASSWORD)], &[]);
    let cookie = reply.header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{reply:?}");
    cookie.split(';').next().unwrap().to_owned()
}

fn with_user(name: &str) -> Server {
    let server = Server::start();
    server.user(name, &["*"], &["read"]);
    server.put(&format!("/api/v1/users/{name}"), json!({ "persona": name, "password": PASSWORD })).ok();
    server
}

#[test]
fn nothing_but_health_and_sign_in_is_anonymous() {
    let server = Server::start();
    let document = server.get("/api/openapi.json", &[]).ok();
    for stranger in [server.anonymous(), Client::new(&server.url, Some("cmt_wrong"))] {
        for (path, methods) in document["paths"].as_object().unwrap() {
            for (method, operation) in methods.as_object().unwrap() {
                if operation["security"] == json!([{}]) {
                    assert!(
                        ["/healthz", "/actuator/health", "/setup"].contains(&&**path) || path.starts_with("/sign-"),
                        "{path} is anonymous"
                    );
                    continue;
                }
                stranger.send(&method.to_uppercase(), &path.replace(['{', '}'], ""), &[], b"").problem(401);
            }
        }
        stranger.get("/api/openapi.json", &[]).problem(401);
        stranger.post("/portal/connections", json!({})).problem(401);
        assert_eq!(stranger.get("/search", &[("q", "a")]).header("location"), "/sign-in?next=%2Fsearch%3Fq%3Da");
        assert_eq!([stranger.get("/healthz", &[]).status, stranger.get("/sign-in", &[]).status], [200, 200]);
    }
}

#[test]
fn the_set_up_link_creates_one_admin_once() {
    let mut server = Server::start();
    let link = server.printed.next().unwrap().unwrap();
    let set_up = |secret: &str, password: &str| {
        server.anonymous().form("/setup", &[("secret", secret), ("name", "ada"), ("password", password)], &[])
    };
    let secret = link.split("secret=").nth(1).unwrap();
    set_up("guess", PASSWORD).problem(403);
    assert!(set_up(secret, "short").problem(400).contains("between 10 and"));
    assert_eq!(set_up(secret, PASSWORD).status, 303);
    set_up(secret, "another long password").problem(403);
    let me = server.anonymous().send("GET", "/api/v1/me", &[("cookie", &session(&server, "ada"))], b"").ok();
    assert_eq!(me["user"]["persona"], "admin");
}

#[test]
fn repeated_failures_are_slowed_for_known_and_unknown_names_alike() {
    let server = with_user("ann");
    for name in ["ann", "nobody"] {
        let attempt =
            |password: &str| server.anonymous().form("/sign-in", &[("name", name), ("password", password)], &[]);
        (0..5).for_each(|_| assert_eq!(attempt("wrong").problem(401), "the user name or the password is wrong"));
        let slowed = attempt(PASSWORD);
        assert!(slowed.problem(429).contains("try again in") && !slowed.header("retry-after").is_empty());
    }
}

#[test]
fn a_session_serves_only_this_site_and_ends_with_sign_out_or_a_new_password() {
    let server = with_user("ann");
    let (browser, cookie) = (server.anonymous(), session(&server, "ann"));
    let create_token = |cookie: &str, origin: &str| {
        browser.send("POST", "/api/v1/users/ann/tokens", &[("cookie", cookie), ("origin", origin)], br#"{"name": "x"}"#)
    };
    create_token(&cookie, "https://elsewhere.example").problem(403);
    create_token(&cookie, &server.url).ok();
    browser.form("/sign-out", &[], &[("cookie", &cookie)]);
    create_token(&cookie, &server.url).problem(401);

    for next in ["//elsewhere.example", "https://elsewhere.example", "/\\elsewhere.example", "/\t/elsewhere.example"] {
        assert_eq!(
            browser
                .form("/sign-in", &[("name", "ann"), ("password", PASSWORD), ("next", next)], &[])
                .header("location"),
            "/"
        );
    }
    let cookie = session(&server, "ann");
    let password = text(&server.store.command(&["admin", "password", "ann"]).output().unwrap().stdout);
    assert_eq!(browser.form("/sign-in", &[("name", "ann"), ("password", password.trim())], &[]).status, 303);
    create_token(&cookie, &server.url).problem(401);
}

#[test]
fn revoking_a_token_or_narrowing_a_persona_holds_from_the_next_request() {
    let server = Server::start();
    server.emit(made("t", &[], 1));
    let ann = server.user("ann", &["*"], &["read"]);
    ann.fetch(&table("t"));
    server.put("/api/v1/personas/ann", json!({ "connections": ["etl"], "can": ["read"] })).ok();
    ann.get("/api/v1/fetch", &[("reference", &table("t"))]).problem(404);
    let id = &each(&ann.get("/api/v1/users/ann/tokens", &[]).ok(), "id")[0];
    ann.delete(&format!("/api/v1/users/ann/tokens/{id}")).ok();
    ann.get("/api/v1/me", &[]).problem(401);
}

#[test]
fn only_admins_manage_others_and_one_always_remains() {
    let server = Server::start();
    let ann = server.user("ann", &["*"], &["read", "query", "curate", "write", "ingest"]);
    ann.put("/api/v1/personas/ann", json!({ "connections": ["*"], "can": ["admin"] })).problem(403);
    ann.put("/api/v1/users/ann", json!({ "persona": "admin" })).problem(403);
    ann.put("/api/v1/connections/x", json!({ "kind": "postgres" })).problem(403);
    ann.post("/api/v1/users/admin/tokens", json!({ "name": "x" })).problem(403);
    ann.get("/api/v1/users", &[]).problem(403);

    server.delete("/api/v1/users/admin").problem(409);
    server.put("/api/v1/users/admin", json!({ "persona": "ann" })).problem(409);
    server.put("/api/v1/personas/admin", json!({ "connections": ["*"], "can": ["read"] })).problem(409);
    server.delete("/api/v1/personas/ann").problem(409);
    assert!(server.put("/api/v1/personas/x", json!({ "can": ["fly"] })).problem(400).contains("can[0]"));
    server.delete("/api/v1/users/ann").ok();
    ann.get("/api/v1/me", &[]).problem(401);
}

#[test]
fn a_deleted_collectors_name_stays_taken() {
    let server = Server::start();
    server.post("/api/collectors", json!({ "name": "pg" })).ok();
    server.delete("/api/v1/users/odd:pg").ok();
    assert!(server.post("/api/collectors", json!({ "name": "pg" })).problem(409).contains("deleted user"));
}

#[test]
fn an_answer_that_comes_before_the_body_leaves_the_connection_open() {
    use std::io::{Read, Write};
    let server = Server::start();
    let mut socket = std::net::TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    socket.write_all(b"POST /api/v1/lineage HTTP/1.1\r\nhost: x\r\ncontent-length: 2\r\n\r\n").unwrap();
    let mut status = [0; 12];
    socket.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
    socket.write_all(b"{}GET /healthz HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n").unwrap();
    assert!(std::io::read_to_string(socket).unwrap().contains("HTTP/1.1 200"));
}
