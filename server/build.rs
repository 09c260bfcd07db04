//! A release binary embeds the site, so it is stale whenever the site is.

fn main() {
    let is_release = std::env::var("PROFILE").is_ok_and(|profile| profile == "release");
    println!("cargo::rerun-if-changed={}", if is_release { "../target/site" } else { "build.rs" });
}
