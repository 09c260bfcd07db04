# shellcheck shell=bash
# A scratch S3 server, on loopback, that lasts until the calling script ends. Source common.sh first.

# Sets S3_URL. Its one bucket, its key and its secret are all "test".
start_s3() {
  install_conda "$CACHE/rclone" rclone "100 MB"
  local home port
  home="$(mktemp -d)" port="$(free_port)"
  mkdir "$home/test"
  "$CACHE/rclone/bin/rclone" serve s3 "$home" --addr "127.0.0.1:$port" --auth-key test,test --config "" --quiet &
  at_exit "kill $!; wait $!; rm -rf ${home@Q}"
  export S3_URL="http://127.0.0.1:$port"
}
