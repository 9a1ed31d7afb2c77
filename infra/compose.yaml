# MinIO, a Prefect server, a Dask cluster and the deployments of flows/, on one machine.
#   export AWS_ACCESS_KEY_ID=... AWS_SECRET_ACCESS_KEY=...   # they become MinIO's own
#   docker compose -f infra/compose.yaml up --build --scale worker=4
name: scriptid

x-scriptid: &scriptid
  image: scriptid
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped

x-s3: &s3
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose a user name for MinIO}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a password of 8 or more characters}
  AWS_ENDPOINT_URL: http://minio:9000
  AWS_DEFAULT_REGION: us-east-1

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

  prefect:
    <<: *scriptid
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_UI_API_URL: http://127.0.0.1:4200/api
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

  # Whoever reaches a scheduler can run code on its workers, so its port is not published.
  scheduler:
    <<: *scriptid
    command: dask scheduler --no-dashboard

  worker:
    <<: *scriptid
    command: dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 4GiB --no-dashboard
    environment: *s3
    depends_on: [minio, scheduler]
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
      <<: *s3
      PREFECT_API_URL: http://prefect:4200/api
      SCRIPTID_ARCHIVE: ${SCRIPTID_ARCHIVE:-s3://library/scans}
      SCRIPTID_INDEX: ${SCRIPTID_INDEX:-s3://library/index}
      SCRIPTID_TEXT: ${SCRIPTID_TEXT:-} # where OCR writes; unset, there is no OCR
      SCRIPTID_MODEL: ${SCRIPTID_MODEL:-default}
      SCRIPTID_SCHEDULER: tcp://scheduler:8786
    depends_on:
      prefect:
        condition: service_healthy
      worker:
        condition: service_started

volumes:
  minio:
  prefect:
