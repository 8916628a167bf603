# A combiner, three engine endpoints and a cache. See docs/deployment.md.
name: plait

x-plait: &plait
  image: plait:0.1.0
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  volumes: ["./config:/etc/plait:ro"]
  environment:
    PLAIT_ENGINE_KEY: ${PLAIT_ENGINE_KEY:?the key between the combiner and its engines}

services:
  combiner:
    <<: *plait
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --config, /etc/plait/combiner.toml]
    environment:
      PLAIT_API_KEY: ${PLAIT_API_KEY:?the key that clients must send}
      PLAIT_ENGINE_KEY: ${PLAIT_ENGINE_KEY:?the key between the combiner and its engines}
      VALKEY_PASSWORD: ${VALKEY_PASSWORD:?the password of the cache}
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:5000:5000"]
    depends_on: [apertium, rules, phrase, valkey]

  apertium:
    <<: *plait
    command: [serve, --config, /etc/plait/apertium.toml]

  rules:
    <<: *plait
    command: [serve, --config, /etc/plait/rules.toml]

  # With no configuration this serves the built-in sample, whose phrase engine knows little.
  phrase:
    <<: *plait
    command: [serve, --listen, "0.0.0.0:50051", --api-key-env, PLAIT_ENGINE_KEY]

  valkey:
    image: valkey/valkey:8-alpine
    restart: unless-stopped
    read_only: true
    user: valkey
    cap_drop: [ALL]
    command:
      - valkey-server
      - --save
      - ""
      - --maxmemory
      - 256mb
      - --maxmemory-policy
      - allkeys-lru
      - --requirepass
      - ${VALKEY_PASSWORD:?the password of the cache}
