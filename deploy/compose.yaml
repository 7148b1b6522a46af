# A console, two workers and PostgreSQL, for the workspace in $WORKSPACE.
name: hardwon

x-hardwon: &hardwon
  build: ..
  restart: unless-stopped
  # A worker that is told to stop ends the work in flight first.
  stop_grace_period: 2m
  environment:
    HARDWON_DATABASE_URL: postgresql://hardwon:${POSTGRES_PASSWORD:?set it, to letters and digits}@postgres/hardwon
    HARDWON_TOKEN: ${HARDWON_TOKEN:?set it, for the console}
  volumes:
    - ${WORKSPACE:?set it, to the workspace's whole path}:/workspace
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy

services:
  console:
    <<: *hardwon
    ports: ["127.0.0.1:8765:8765"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8765/healthz')"]
  worker:
    <<: *hardwon
    command: [worker]
    deploy:
      replicas: 2
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: hardwon
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, hardwon]
      interval: 5s

volumes:
  data:
  postgres:
