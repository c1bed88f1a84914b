# shellcheck shell=bash disable=SC2154
# For scripts/test-compose: the profile `split`, and the weak PRF between two containers.

check_split() {
  local -x COMPOSE_PROFILES=split
  quietly up -d
  expect_daemon split-dealer dealer
  expect_daemon split-server server state
  expect_daemon split-server-2 server-2 state

  run split-admin key new emails >/dev/null </dev/null
  expect_same_output split-admin split-client --key emails
  report split-bench bench-split.json --key bulk --milliseconds 200

  check_known_answer
  report two-party-bench bench-two-party.json
  grep -q "\"evaluations\": $DARKMATTER_TWO_PARTY_COUNT," "$DARKMATTER_REPORTS/bench-two-party.json" ||
    fail "the two parties' report has the wrong count"
  report two-party-bench bench-two-party.json # party 2 serves one run, and so must start again
}

# play N [FLAG OF `run`]... SERVICE: party N, which sees only its own shares.
play() {
  timeout 60 "${compose[@]}" run --rm -T --no-deps -v "$scratch/shares/$1:/shares:ro" \
    --entrypoint darkmatter-two-party "${@:2}" --index "$1" --key /shares/key \
    --inputs /shares/inputs --id "$(cat "$scratch/shares/id")" </dev/null >"$scratch/shares/$1/outputs" \
    2>"$scratch/log-$1" || fail "party $1: $(cat "$scratch/log-$1")"
}

check_known_answer() {
  python3 tests/deploy/shares.py deal "$scratch/shares"
  play 2 --use-aliases party-2 &
  local second=$!
  eventually "party 2 to listen" grep -qs listening "$scratch/log-2"
  play 1 two-party-bench
  wait "$second"
  python3 tests/deploy/shares.py add "$scratch/shares" || fail "the shares add up wrongly"
  rm -r "$scratch/shares" "$scratch"/log-[12]
}
