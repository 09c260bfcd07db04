# shellcheck shell=bash
# A scratch S3 server, on loopback, that lasts until the calling script ends. Source common.sh first.

# Sets S3_URL. Its one bucket and its key are "test", and its secret is "test-secret".
start_s3() {
  install_conda "$CACHE/minio" minio-server "120 MB"
  local home port
  home="$(mktemp -d)" port="$(free_port)"
  mkdir -p "$home/data/test"
  MINIO_ROOT_USER=test MINIO_ROOT_PASSWORD=test-secret MINIO_UPDATE=off MINIO_BROWSER=off \
    "$CACHE/minio/bin/minio" server "$home/data" --address "127.0.0.1:$port" --certs-dir "$home/certs" --quiet &
  at_exit "kill $!; wait $!; rm -rf ${home@Q}"
  export S3_URL="http://127.0.0.1:$port"
}
