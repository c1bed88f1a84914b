# shellcheck shell=bash disable=SC2154,SC2016
# For scripts/test-compose: the profile `replicas`, by round robin and through the proxy.

replicas=(dealer-a dealer-b server-a server-b)

# metric SERVICE SERIES
metric() {
  local port=7610
  [[ $1 == server-* ]] || port=7618
  inside "$1" "exec 3<>/dev/tcp/127.0.0.1/$port; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3" |
    awk -v series="darkmatter_$2" '$1 == series { value = $2 } END { printf "%d\n", value }'
}

check_replicas() {
  local -x COMPOSE_PROFILES=replicas
  quietly up -d
  expect_daemon dealer-a dealer
  expect_daemon dealer-b dealer
  expect_daemon server-a server state
  expect_daemon server-b server state
  expect "the proxy's folders" "" "$(inside proxy 'ls /var/lib/darkmatter 2>/dev/null')"
  [[ $(inside redis 'redis-cli ping') == NOAUTH* ]] || fail "Redis asks for no password"

  expect_same_output replica-admin proxy-client

  # Unlike that of `passwords`, this quota does not refill during a slow test.
  run replica-admin key new guesses --tweak-quota 20/day >/dev/null </dev/null
  check_shared_quota

  seq 300000 >"$scratch/inputs"
  run replica-admin eval --key bulk --local <"$scratch/inputs" >"$scratch/wanted"
  check_job replica-client server-a dealer-b
  check_moved_replicas server-a dealer-b
  check_job proxy-client server-b dealer-a
}

# guess CLIENT COUNT: prints the exit code of each.
guess() {
  run --no-deps --entrypoint sh "$1" -c 'for guess in $(seq $0); do
      echo $guess | darkmatter eval --key guesses --tweak alice >/dev/null 2>&1; printf $?
    done' "$2" </dev/null
}

check_shared_quota() {
  expect "ten guesses by round robin" 0000000000 "$(guess replica-client 10)"
  expect "the next twelve, by the proxy" 000000000044 "$(guess proxy-client 12)"
  expect "one more by round robin" 4 "$(guess replica-client 1)"
  local server
  for server in server-a server-b; do
    (($(metric $server 'evaluations_total{key="guesses"}') > 0)) || fail "$server had no guess"
  done
}

# check_job CLIENT VICTIM...: one job loads every replica, and outlives the victims.
check_job() {
  local replica line
  local -A lots
  for replica in "${replicas[@]}"; do lots[$replica]=$(metric "$replica" lots_total); done
  # The job stalls while its output is not read, and so the kill comes in the middle of it.
  run --no-deps "$1" eval --key bulk <"$scratch/inputs" | {
    for _ in {1..100000}; do read -r line && echo "$line"; done
    for replica in "${replicas[@]}"; do
      (($(metric "$replica" lots_total) > lots[$replica])) || fail "$1 gave $replica no work"
    done
    for replica in "${@:2}"; do
      (($(metric "$replica" streams) > 0)) || fail "$1 has no stream at $replica"
      docker kill "$(container "$replica")" >/dev/null
    done
    cat
  } >"$scratch/outputs"
  cmp "$scratch/wanted" "$scratch/outputs" || fail "$1's outputs are wrong after a kill"
}

# check_moved_replicas STOPPED...: they come back, and the proxy finds them at any address.
check_moved_replicas() {
  local replica
  for replica in "$@"; do docker start "$(container "$replica")" >/dev/null; done
  for replica in "$@"; do eventually "the proxy to find $replica" is_up_at_proxy "$replica"; done
}

is_up_at_proxy() {
  [[ $(docker logs "$(container proxy)" 2>&1 | grep -oE "/$1 is (UP|DOWN)" | tail -1) == *UP ]]
}
