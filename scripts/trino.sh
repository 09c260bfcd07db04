# shellcheck shell=bash
# A scratch Trino, on loopback, that lasts until the calling script ends. Source common.sh first.

TRINO_VERSION=434
TRINO_PREFIX="$CACHE/trino"

# configure_trino DIRECTORY PORT
configure_trino() {
  local etc="$1/etc" plugin
  mkdir -p "$etc/catalog" "$1"/{plugins,lake,tmp}
  for plugin in iceberg memory tpch; do
    ln -s "$TRINO_PREFIX/opt/trino-server/plugin/$plugin" "$1/plugins/"
    echo "connector.name=$plugin" >"$etc/catalog/${plugin/iceberg/lake}.properties"
  done
  cat >>"$etc/catalog/lake.properties" <<END
iceberg.catalog.type=TESTING_FILE_METASTORE
hive.metastore.catalog.dir=file://$1/lake
END
  cat >"$etc/node.properties" <<END
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
END
  cat >"$etc/config.properties" <<END
http-server.http.port=$2
discovery.uri=http://127.0.0.1:$2
plugin.dir=$1/plugins
END
  # Iceberg brings Amazon's libraries, which must not go looking for an instance's credentials.
  # With one tier of compiler, the default cache for code is too small for what Trino generates.
  cat >"$etc/jvm.config" <<END
-Xmx1G
-XX:TieredStopAtLevel=1
-XX:ReservedCodeCacheSize=512M
-Djdk.attach.allowAttachSelf=true
-Djava.io.tmpdir=$1/tmp
-Daws.disableEc2Metadata=true
-Dcom.amazonaws.sdk.disableEc2Metadata=true
END
}

# Sets TRINO_URL. Its catalogs are lake (Iceberg), memory and tpch.
start_trino() {
  install_conda "$TRINO_PREFIX" "trino-server=$TRINO_VERSION" "1.4 GB"
  local home port process
  home="$(mktemp -d)" port="$(free_port)"
  configure_trino "$home" "$port"
  PATH="$TRINO_PREFIX/bin:$PATH" AWS_EC2_METADATA_DISABLED=true \
    python3 "$TRINO_PREFIX/opt/trino-server/bin/launcher.py" run --etc-dir "$home/etc" --data-dir "$home/data" \
    >"$home/log" 2>&1 &
  process=$!
  at_exit "kill $process; wait $process; rm -rf ${home@Q}"
  until grep --quiet --no-messages 'SERVER STARTED' "$home/log"; do
    kill -0 "$process" 2>/dev/null || fail "Trino did not start: $(tail "$home/log")"
    sleep 1
  done
  export TRINO_URL="http://127.0.0.1:$port"
}
