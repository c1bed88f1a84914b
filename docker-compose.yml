# A dealer and a server, each with only its own folder. See docs/docker.md.
#
#   docker compose up -d
#   echo alice | docker compose run --rm -T client eval
#   docker compose run --rm bench

x-container: &container
  image: ${DARKMATTER_IMAGE:-darkmatter:local}
  pull_policy: never # `init` builds it
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# Docker gives a new volume to root, so only root can hand it over.
x-setup: &setup
  <<: *container
  user: root
  cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
  network_mode: none

x-daemon: &daemon
  <<: *container
  restart: unless-stopped
  depends_on:
    init: {condition: service_completed_successfully}

x-health: &health
  interval: 5s
  timeout: 15s
  retries: 3
  start_period: 10s

x-client: &client
  <<: *container
  depends_on:
    dealer: {condition: service_healthy}
    server: {condition: service_healthy}

services:
  init:
    <<: *setup
    build:
      context: .
      args:
        BASE: ${DARKMATTER_BASE:-debian:12-slim}
        PREBUILT: ${DARKMATTER_PREBUILT:-}
    command: >
      /usr/local/libexec/init-volumes --listen 0.0.0.0 --server-host server --dealer-host dealer
    tmpfs: [/tmp]
    volumes: &all-volumes
      - admin:/var/lib/darkmatter/admin
      - client:/var/lib/darkmatter/client
      - clients:/var/lib/darkmatter/clients
      - dealer:/var/lib/darkmatter/dealer
      - server:/var/lib/darkmatter/server
      - state:/var/lib/darkmatter/state

  dealer:
    <<: *daemon
    command: darkmatter-dealer
    healthcheck:
      <<: *health
      test: [CMD, darkmatter-dealer, --check]
    ports: ["127.0.0.1:${DARKMATTER_DEALER_PORT:-7608}:7608"]
    volumes:
      - dealer:/var/lib/darkmatter/dealer:ro

  server:
    <<: *daemon
    command: darkmatter-server
    healthcheck:
      <<: *health
      test: [CMD, darkmatter-server, --check]
    ports: ["127.0.0.1:${DARKMATTER_SERVER_PORT:-7600}:7600"]
    volumes:
      - server:/var/lib/darkmatter/server:ro
      - state:/var/lib/darkmatter/state

  # The rest are for `docker compose run`.

  client:
    <<: *client
    profiles: [tools]
    entrypoint: [darkmatter]
    command: status
    volumes:
      - client:/var/lib/darkmatter/client:ro

  admin:
    <<: *container
    profiles: [tools]
    entrypoint: [darkmatter]
    command: key list
    network_mode: none
    volumes: *all-volumes

  bench:
    <<: *client
    profiles: [tools]
    entrypoint:
      - sh
      - -c
      - darkmatter bench --json "$$@" > .bench.json && mv .bench.json bench.json && cat bench.json
      - bench
    working_dir: /reports
    depends_on:
      dealer: {condition: service_healthy}
      server: {condition: service_healthy}
      reports: {condition: service_completed_successfully}
    volumes:
      - client:/var/lib/darkmatter/client:ro
      - &reports ${DARKMATTER_REPORTS:-./reports}:/reports

  # Lets the bench write to the host's folder, which keeps its owner.
  reports:
    <<: *setup
    profiles: [tools]
    command: install -d -g darkmatter -m 0775 /reports
    volumes: [*reports]

volumes:
  admin:
  client:
  clients:
  dealer:
  server:
  state:
