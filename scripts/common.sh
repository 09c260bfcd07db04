# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and knows how to build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

CARGO_LEPTOS_VERSION=0.3.11
# Tools live outside the checkout, so that every clone shares them.
CACHE="${CATCHMENT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/catchment}"
# shellcheck disable=SC2034
TARGET="$(mkdir -p "${CARGO_TARGET_DIR:-target}" && cd "${CARGO_TARGET_DIR:-target}" && pwd)"
export PATH="$CACHE/tools/bin:$PWD/node_modules/.bin:$PATH"

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

CLEAN_UP=:
# Runs a command when the script ends, however it ends, and ahead of those given before.
at_exit() {
  CLEAN_UP="$1; $CLEAN_UP"
  trap 'set +e; eval "$CLEAN_UP"' EXIT
}

free_port() {
  node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(String(s.address().port)); s.close(); })'
}

# install_crate PROGRAM CRATE VERSION HOW_LONG
install_crate() {
  [[ "$("$1" --version 2>/dev/null)" == *" $3" ]] && return
  say "Installing $2 $3 (once; $4 on two cores)"
  # Unoptimised and without debug information, it builds several times sooner and runs fast enough.
  env -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=false \
    cargo install "$2" --version "$3" --locked --debug --force --quiet --root "$CACHE/tools" >&2
}

# Installs system packages where that needs no password. Fails otherwise.
install_debian() {
  [[ "$(id -u)" == 0 ]] && has apt-get || return 1
  say "Installing $*"
  apt-get update -qq >&2 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# install_conda DIRECTORY PACKAGE SIZE
install_conda() {
  [[ -d "$1/bin" ]] && return
  has micromamba || fail "$2 comes from conda-forge; install micromamba from https://mamba.readthedocs.io"
  say "Installing $2 (once; $3)"
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge --override-channels "$2" >&2
}

install_build_tools() {
  has cargo || fail "Rust is missing; install it from https://rustup.rs"
  has npm || fail "Node.js is missing; install it from https://nodejs.org"
  has cc || fail "a C compiler is missing; install gcc or clang"
  if [[ ! -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]]; then
    say "Adding Rust's WebAssembly target"
    rustup target add wasm32-unknown-unknown >&2
  fi
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    say "Installing Tailwind and the other Node.js tools"
    npm ci --ignore-scripts --silent >&2
  fi
  install_crate cargo-leptos cargo-leptos "$CARGO_LEPTOS_VERSION" "about 6 minutes"
  install_crate wasm-bindgen wasm-bindgen-cli "$(sed -n 's/^wasm-bindgen = "=\(.*\)"$/\1/p' Cargo.toml)" "about a minute"
}

install_browser() {
  CHROMIUM="${CHROMIUM:-$(command -v chromium chromium-browser google-chrome | head -n 1 || true)}"
  if [[ -z "$CHROMIUM" ]] && install_debian chromium; then
    CHROMIUM="$(command -v chromium || true)"
  fi
  if [[ -z "$CHROMIUM" ]]; then
    say "Installing Playwright's Chromium"
    playwright install chromium >&2
  fi
  export CHROMIUM
}

# Builds the portal's WebAssembly and styles into target/site. Takes dev or release.
build_site() {
  say "Building the portal"
  local options=()
  [[ "$1" != release ]] || options=(--release --precompress)
  cargo leptos build --frontend-only ${options[@]+"${options[@]}"} >&2
}
