# shellcheck shell=bash disable=SC2154
# For scripts/test-compose: `docker compose up`, with no profile.

start_plain() {
  quietly up -d
  expect_daemon dealer dealer
  expect_daemon server server state
}

check_plain() {
  start_plain
  expect "the services" "dealer init server" "$(docker ps -a \
    --filter "label=com.docker.compose.project=$COMPOSE_PROJECT_NAME" \
    --format '{{.Label "com.docker.compose.service"}}' | sort | xargs)"

  run admin key new emails >/dev/null </dev/null
  run admin client add web --key emails >/dev/null </dev/null
  expect_same_output admin client --key emails

  # A client outside, through the published ports.
  rm -rf "$scratch/web"
  run --entrypoint tar admin -C clients -c web </dev/null | tar -x -C "$scratch"
  sed -i -e "s/server:7600/$("${compose[@]}" port server 7600)/" \
    -e "s/dealer:7608/$("${compose[@]}" port dealer 7608)/" "$scratch/web/client/config.toml"
  docker run --rm --network host --user root -v "$scratch/web:/web:ro" "$DARKMATTER_IMAGE" \
    darkmatter --home /web status >/dev/null || fail "a client on the host is not served"

  local record
  record=$(run client password hash <<<"correct horse")

  # The backup and restore of docs/docker.md, after which `init` must leave the keys alone.
  run --entrypoint sh admin -c 'tar -c *' </dev/null >"$scratch/backup.tar"
  remove_deployment
  run --entrypoint tar init -x <"$scratch/backup.tar"
  start_plain
  run client password verify "$record" <<<"correct horse"

  report bench bench.json --milliseconds 200
}
