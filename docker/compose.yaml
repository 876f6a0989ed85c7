# docs/deployment.md has the steps. Settings go in a file .env beside this one.
name: surelabel

x-surelabel: &surelabel
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    LABEL_STUDIO_URL: http://label-studio:8080
    LABEL_STUDIO_PUBLIC_URL: ${LABEL_STUDIO_PUBLIC_URL:-http://localhost:8080}
    LABEL_STUDIO_API_KEY: ${LABEL_STUDIO_API_KEY:-} # Label Studio must start without it, to make one
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env, to letters and digits}@redis:6379/0
    SURELABEL_URL: http://surelabel.internal:9090 # Label Studio refuses a webhook whose host has no dot
    SURELABEL_MEDIA_HOSTS: ${SURELABEL_MEDIA_HOSTS:-}
  volumes: [surelabel:/data]
  networks: [default, store]
  depends_on:
    label-studio: { condition: service_healthy }
    redis: { condition: service_healthy }
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-often: &often
  interval: 30s
  timeout: 15s
  start_period: 60s

services:
  label-studio:
    image: heartexlabs/label-studio:1.23.2
    # The image's default command is Django's development server; `label-studio-uwsgi` is its production server.
    # Django compares CSRF_TRUSTED_ORIGINS with the Origin header: lower case, without a path or a default port.
    # `init` migrates the SQLite database, which the entrypoint's migration step skips.
    command:
      - sh
      - -ec
      - |
        CSRF_TRUSTED_ORIGINS=$$(echo "$${LABEL_STUDIO_HOST:-http://localhost:8080}" | cut -d/ -f1-3 | tr A-Z a-z |
          sed -E 's,^(https:.*):443$$,\1,; s,^(http:.*):80$$,\1,')
        export CSRF_TRUSTED_ORIGINS
        label-studio init --quiet
        exec ./deploy/docker-entrypoint.sh label-studio-uwsgi
    ports: ["${LISTEN_ON:-127.0.0.1}:8080:8080"]
    environment:
      LABEL_STUDIO_HOST: ${LABEL_STUDIO_PUBLIC_URL:-}
      UWSGI_HTTP: ":8080" # connected projects are stored under LABEL_STUDIO_URL, so its port must not change
      UWSGI_ADD_HEADER: "Connection: close" # uWSGI closes each connection, so clients must not reuse it
      UWSGI_WORKER_HARAKIRI: "300" # request timeout in seconds; the default, 91, is below Surelabel's 120
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: ${INVITED_ONLY:-false}
      # It may call private addresses, such as Surelabel's, but not itself or a cloud's metadata service.
      USE_DEFAULT_BANNED_SUBNETS: "false"
      USER_ADDITIONAL_BANNED_SUBNETS: 0.0.0.0/8,127.0.0.0/8,169.254.0.0/16,100.64.0.0/10,::/127,::ffff:0:0/96,fc00::/7,fe80::/10
      # No calls home.
      COLLECT_ANALYTICS: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
      LATEST_VERSION_CHECK: "false"
      FEATURE_FLAGS_OFFLINE: "true"
    volumes: [label-studio:/label-studio/data]
    restart: unless-stopped
    healthcheck:
      <<: *often
      test: [CMD, python3, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8080/health')"]
      start_period: 10m

  redis:
    image: redis:7
    user: redis
    command: [redis-server, --appendonly, "yes", --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: [redis:/data]
    networks: [store]
    restart: unless-stopped
    healthcheck:
      <<: *often
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  web:
    <<: *surelabel
    command: [serve, --only, web]
    ports: ["127.0.0.1:9090:9090"]
    networks:
      default: { aliases: [surelabel.internal] }
      store:
    healthcheck:
      <<: *often
      test: [CMD, surelabel, serve, --only, web, --check]

  router:
    <<: *surelabel
    command: [serve, --only, router]
    healthcheck:
      <<: *often
      test: [CMD, surelabel, serve, --only, router, --check]

  worker:
    <<: *surelabel
    command: [serve, --only, worker]
    healthcheck:
      <<: *often
      test: [CMD, surelabel, serve, --only, worker, --check]

networks:
  store:
    internal: true

volumes:
  label-studio:
  redis:
  surelabel:
