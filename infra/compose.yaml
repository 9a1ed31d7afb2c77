# MinIO, a Prefect server, a Dask cluster and the deployments of flows/, on one machine.
#   export AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=...   # they become MinIO's own
#   export PREFECT_API_AUTH_STRING=NAME:PASSWORD             # it becomes Prefect's own
#   docker compose -f infra/compose.yaml build
#   docker compose -f infra/compose.yaml up --scale worker=4
name: scriptid

# Only `setup` builds the image. Services that build one tag at the same time race for it.
x-scriptid: &scriptid
  image: scriptid
  pull_policy: never
  init: true
  restart: unless-stopped

# Every account on the host can reach a container, and a scheduler runs whatever it is sent.
x-dask: &dask
  DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True"
  DASK_DISTRIBUTED__COMM__TLS__CA_FILE: /keys/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT: /keys/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT: /keys/dask.pem
  DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT: /keys/dask.pem
  DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES: "[]"
  DASK_DISTRIBUTED__WORKER__HTTP__ROUTES: "[]"

x-after-setup: &after-setup
  setup:
    condition: service_completed_successfully

x-s3: &s3
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a user name for MinIO}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a password of 8 or more characters}
  AWS_ENDPOINT_URL: http://minio:9000
  AWS_DEFAULT_REGION: us-east-1

x-places: &places
  SCRIPTID_ARCHIVE: ${SCRIPTID_ARCHIVE:-s3://library/scans}
  SCRIPTID_INDEX: ${SCRIPTID_INDEX:-s3://library/index}
  SCRIPTID_TEXT: ${SCRIPTID_TEXT:-} # where OCR writes; unset, there is no OCR

services:
  minio:
    # MinIO's makers no longer publish images. Chainguard builds this one from their source.
    image: ${MINIO_IMAGE:-cgr.dev/chainguard/minio:latest}
    user: "0:0" # the owner of the volume
    command: server /data
    restart: unless-stopped
    environment:
      MINIO_ROOT_USER: ${AWS_ACCESS_KEY_ID}
      MINIO_ROOT_PASSWORD: ${AWS_SECRET_ACCESS_KEY}
      MINIO_UPDATE: "off"
      MINIO_CALLHOME_ENABLE: "off"
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["minio:/data"]

  # Makes the cluster's key, and the buckets that the places below are in.
  setup:
    <<: *scriptid
    build:
      context: ..
      dockerfile: infra/Dockerfile
    pull_policy: build
    restart: "no"
    command:
      - sh
      - -ec
      - |
        [ -s /keys/dask.pem ] || (umask 077; openssl req -x509 -newkey rsa:2048 -noenc \
          -days 36500 -subj /CN=dask -keyout - -out - > /keys/dask.pem)
        python infra/make_buckets.py "$$SCRIPTID_ARCHIVE" "$$SCRIPTID_INDEX" "$$SCRIPTID_TEXT"
    environment:
      <<: [*s3, *places]
    volumes: ["keys:/keys"]
    depends_on: [minio]

  prefect:
    <<: *scriptid
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
      PREFECT_SERVER_API_AUTH_STRING: ${PREFECT_API_AUTH_STRING:?choose NAME:PASSWORD for Prefect}
    depends_on: *after-setup
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/home/scriptid"]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:4200/api/health")
      interval: 5s
      start_period: 60s

  scheduler:
    <<: *scriptid
    command: dask scheduler --protocol tls --no-dashboard
    environment: *dask
    volumes: ["keys:/keys:ro"]
    depends_on: *after-setup

  worker:
    <<: *scriptid
    command: dask worker tls://scheduler:8786 --nthreads 1 --memory-limit 4GiB --no-dashboard
    environment:
      <<: [*s3, *dask]
    volumes: ["keys:/keys:ro"]
    depends_on: [scheduler]
    deploy:
      replicas: 2

  driver:
    <<: *scriptid
    command:
      - sh
      - -ec
      - |
        prefect work-pool create scriptid --type process --overwrite
        prefect --no-prompt deploy --all --prefect-file flows/prefect.yaml
        [ -z "$$SCRIPTID_TEXT" ] || prefect --no-prompt deploy --all --prefect-file flows/ocr.yaml
        exec prefect worker start --pool scriptid
    environment:
      <<: [*s3, *dask, *places]
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: ${PREFECT_API_AUTH_STRING}
      SCRIPTID_MODEL: ${SCRIPTID_MODEL:-default}
      SCRIPTID_SCHEDULER: tls://scheduler:8786
    volumes: ["keys:/keys:ro"]
    depends_on:
      prefect:
        condition: service_healthy
      worker:
        condition: service_started

volumes:
  keys:
  minio:
  prefect:
