//! A release binary embeds the site. `scripts/build` makes that first, where its progress shows; `cargo install` leaves it to this.

use std::{
    env,
    path::Path,
    process::{Command, ExitCode},
};

const IS_BUILT: &str = "CATCHMENT_SITE_IS_BUILT";
const SOURCES: [&str; 5] = ["app", "crates/model", "style", "public", "Cargo.lock"];

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("PROFILE").is_ok_and(|profile| profile != "release") {
        return ExitCode::SUCCESS;
    }
    println!("cargo::rerun-if-env-changed={IS_BUILT}");
    if env::var_os(IS_BUILT).is_some() {
        println!("cargo::rerun-if-changed=../target/site");
        return ExitCode::SUCCESS;
    }
    SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed=../{source}"));
    // The build that is under way has locked its own directory. Its rustflags are passed on, as the two sides must agree.
    let own_target = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("site");
    match Command::new("bash").arg("../scripts/site").env("CARGO_TARGET_DIR", own_target).output() {
        Ok(built) if built.status.success() => return ExitCode::SUCCESS,
        Ok(failed) => eprintln!("{}", String::from_utf8_lossy(&failed.stderr)),
        Err(cause) => eprintln!("cannot run bash: {cause}"),
    }
    eprintln!(
        "The portal could not be built. That takes bash, Node.js, and `rustup target add wasm32-unknown-unknown`."
    );
    ExitCode::FAILURE
}
