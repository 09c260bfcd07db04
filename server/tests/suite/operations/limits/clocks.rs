//! How long things may take, and how long they last.

use std::{net::TcpListener, thread, time::Duration};

use axum::Router;

use super::{
    scripts::{flow, ran},
    *,
};

const PASSWORD: &str = "a long password";

/// With a connection `wh` to a system that has stopped answering. Saving one tries it, so it is put in the store.
fn stuck_at(kind: &str, settings: Value, args: &[&str]) -> Server {
    let server = capped_on(Store::new(), &[]);
    server.put("/api/v1/connections/wh", json!({ "kind": kind })).ok();
    let store = server.stop();
    store.execute(&format!("UPDATE connections SET sql = '{settings}' WHERE name = 'wh'"));
    capped_on(store, args)
}

/// These mostly wait, so they wait side by side.
#[test]
fn what_takes_too_long_is_given_up() {
    let timeout = ["--statement-timeout", "5"];
    let wh = &capped(&timeout);
    let is_stopped = |told: &str| assert!(told.contains("limit of 5 s"), "{told}");
    let failure = |run: Value| run["report"]["error"].as_str().unwrap_or_default().to_owned();
    thread::scope(|threads| {
        threads.spawn(|| {
            let [mut never, mut late] = [(); 2].map(|()| begun(wh, wh, "/v1/traces", "", 2));
            thread::sleep(SPAN_EXPORT_TIME * 2 / 3);
            late.write_all(b"{}").unwrap();
            assert_eq!(answer(late).0, 200);
            assert_eq!(status(&mut never), 408);
            // The server would linger for the body.
            never.shutdown(std::net::Shutdown::Write).unwrap();
            assert!(std::io::read_to_string(never).unwrap().contains("limit of 30 s"));
        });
        threads.spawn(|| {
            let silent = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("postgres://u@{}/db", silent.local_addr().unwrap());
            let told = stuck_at("postgres", json!({ "url": url }), &[]).query("SELECT 1").problem(503);
            assert!(told.contains("limit of 10 s"), "{told}");
        });
        threads.spawn(|| {
            let silent = Mock::serve(Router::new().fallback(std::future::pending::<()>));
            let settings = json!({ "url": format!("http://{}", silent.address), "user": "u", "catalogs": ["lake"] });
            is_stopped(&stuck_at("trino", settings, &timeout).harvest(&["wh"], "1").problem(400));
        });
        assert_eq!(ran(wh, "sleep(2)", false)["state"], "succeeded");
        is_stopped(&failure(ran(wh, "sleep(600)", false)));
        wh.run(&format!("CREATE VIEW endless AS SELECT ({ENDLESS}) AS n"));
        is_stopped(&wh.query("SELECT n FROM endless").problem(400));
        is_stopped(&failure(ran(wh, &flow("endless", 2), true)));
    });
}

/// Makes sessions and set-up links so much older.
fn age(server: &Server, time: Duration) {
    server.store.execute(&format!("UPDATE credentials SET expires_at = expires_at - {}", time.as_micros()));
    // A new token from another process makes the server read them all again.
    let token = text(&server.store.command(&["admin", "token"]).output().unwrap().stdout);
    Client::new(&server.url, Some(token.trim())).get("/api/v1/me", &[]).ok();
}

/// Just short of a lifetime, and far past it.
fn ages(lifetime: Duration) -> [Duration; 2] {
    [lifetime - Duration::from_secs(10 * 60), lifetime * FAR as u32]
}

#[test]
fn the_set_up_link_lapses() {
    let statuses = ages(SETUP_LINK_LIFETIME).map(|time| {
        let mut server = capped_on(Store::new(), &[]);
        let link = server.printed.next().unwrap().unwrap();
        age(&server, time);
        let fields = [("secret", link.split("secret=").nth(1).unwrap()), ("name", "ada"), ("password", PASSWORD)];
        server.anonymous().form("/setup", &fields, &[]).status
    });
    assert_eq!(statuses, [303, 403]);
}

#[test]
fn sessions_lapse_and_guesses_wait() {
    let server = capped_on(Store::new(), &[]);
    server.put("/api/v1/users/ann", json!({ "persona": "admin", "password": PASSWORD })).ok();
    let sign_in = |password: &str| server.anonymous().form("/sign-in", &[("name", "ann"), ("password", password)], &[]);
    let statuses = ages(SESSION_LIFETIME).map(|time| {
        let reply = sign_in(PASSWORD);
        age(&server, time);
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        server.anonymous().send("GET", "/api/v1/me", &[("cookie", cookie)], b"").status
    });
    assert_eq!(statuses, [200, 401]);

    (0..FREE_SIGN_IN_FAILURES).for_each(|_| drop(sign_in("wrong").problem(401)));
    for _ in 0..FREE_SIGN_IN_FAILURES as usize * FAR {
        let slowed = sign_in("wrong");
        assert!(slowed.problem(429).contains("try again in"));
        assert!(slowed.header("retry-after").parse::<u64>().unwrap() <= LONGEST_SIGN_IN_WAIT.as_secs());
    }
}
