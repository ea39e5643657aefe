# The values come from a .env file beside this one. docs/deployment.md shows how to write it.
name: evalsite

x-evalsite: &evalsite
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local
  volumes:
    - data:/data
  environment:
    DATABASE_URL: postgresql://evalsite:${POSTGRES_PASSWORD:?Set it in .env}@postgres:5432/evalsite
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set it in .env}@redis:6379/0
    EVALSITE_PUBLIC_URL: ${EVALSITE_PUBLIC_URL:?Set it in .env to the address that users open}
    EVALSITE_DATA: /data
    EVALSITE_LOG_LEVEL: ${EVALSITE_LOG_LEVEL:-INFO}
    # These are passed on when .env sets them.
    EMAIL_URL:
    EVALSITE_MAIL_FROM:
    EVALSITE_SECRET_KEY:
    EVALSITE_PROXIES:
    EVALSITE_HSTS_SUBDOMAINS:
    EVALSITE_HSTS_PRELOAD:
    EVALSITE_METRICS_TOKEN:
    EVALSITE_MAX_UPLOAD_MB:
    EVALSITE_API_RATE:
    EVALSITE_UPLOAD_RATE:
    EVALSITE_FORMAT_CHECK_RATE:
    EVALSITE_JOB_SECONDS:
    EVALSITE_STUDY_SECONDS:
    EVALSITE_JOB_MEMORY_MB:
    EVALSITE_LEASE_SECONDS:
    EVALSITE_S3_BUCKET:
    EVALSITE_S3_ENDPOINT:
    EVALSITE_S3_REGION:
    EVALSITE_S3_ACCESS_KEY:
    EVALSITE_S3_SECRET_KEY:
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-checks: &checks
  interval: 30s
  timeout: 20s
  start_period: 60s

services:
  web:
    <<: *evalsite
    command: [evalsite, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      # For the HTTPS proxy on this host alone.
      - 127.0.0.1:${EVALSITE_PORT:-8000}:8000
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *evalsite
    command: [evalsite, worker]
    healthcheck:
      <<: *checks
      test: [CMD, evalsite, worker, --check]

  sweeper:
    <<: *evalsite
    command: [evalsite, sweeper]
    healthcheck:
      <<: *checks
      test: [CMD, evalsite, sweeper, --check]

  postgres:
    image: postgres:15
    restart: unless-stopped
    logging: *logging
    command: [postgres, -p, "5432", -c, max_connections=200]
    environment:
      POSTGRES_USER: evalsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      interval: 5s
      start_period: 60s
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, evalsite]

  # Redis holds only hints and rate counters, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    logging: *logging
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?Set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set it in .env}
    healthcheck:
      interval: 5s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

volumes:
  data:
  database:
