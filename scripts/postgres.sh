# shellcheck shell=bash
# A scratch PostgreSQL cluster that lasts until the calling script ends. Source common.sh first.

postgres_programs() {
  local initdb
  initdb="$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -n 1)"
  [[ -n "$initdb" ]] && dirname "$initdb"
}

# PostgreSQL will not run as root.
in_cluster() {
  local as_owner=()
  [[ "$(id -u)" != 0 ]] || as_owner=(runuser -u nobody --)
  (cd "$POSTGRES_HOME" && "${as_owner[@]}" "$(postgres_programs)/$1" --pgdata data "${@:2}" >/dev/null)
}

# Sets POSTGRES_URL.
start_postgres() {
  postgres_programs >/dev/null || install_debian postgresql || fail "PostgreSQL's server programs are missing"
  POSTGRES_HOME="$(mktemp -d)"
  [[ "$(id -u)" != 0 ]] || chown nobody "$POSTGRES_HOME"
  local port
  port="$(free_port)"
  in_cluster initdb --username catchment --auth trust --encoding UTF8 --no-locale --no-sync
  at_exit "POSTGRES_HOME=${POSTGRES_HOME@Q} in_cluster pg_ctl --mode immediate stop; rm -rf ${POSTGRES_HOME@Q}"
  in_cluster pg_ctl --wait --log log --options "-h 127.0.0.1 -p $port -k $POSTGRES_HOME" start
  export POSTGRES_URL="postgres://catchment@127.0.0.1:$port"
}
