# shellcheck shell=bash
# A scratch S3 server, on loopback, that lasts until the calling script ends. Source common.sh first.

# Sets S3_URL. Its one bucket and its key are "test", and its secret is "test-secret".
start_s3() {
  install_conda "$CACHE/seaweedfs" seaweedfs "100 MB"
  local weed="$CACHE/seaweedfs/bin/weed" home part options=()
  local -A port
  home="$(mktemp -d)"
  for part in master volume filer s3; do
    port[$part]="$(free_port)" port[$part.grpc]="$(free_port)"
    options+=("-$part.port=${port[$part]}" "-$part.port.grpc=${port[$part.grpc]}")
  done
  AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test-secret "$weed" server -s3 -dir="$home" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
    "${options[@]}" -s3.port.iceberg=0 -s3.localSocket="$home/s3" -filer.localSocket="$home/filer" \
    -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=32 &>"$home/log" &
  at_exit "kill -KILL $!; wait $! 2>/dev/null; rm -rf ${home@Q}"
  export S3_URL="http://127.0.0.1:${port[s3]}"
  curl --silent --fail --output /dev/null --retry 60 --retry-delay 1 --retry-all-errors --noproxy '*' \
    --aws-sigv4 aws:amz:us-east-1:s3 --user test:test-secret --header "x-amz-content-sha256: UNSIGNED-PAYLOAD" \
    --request PUT "$S3_URL/test" || fail "the S3 server did not start: $(tail "$home/log")"
}
