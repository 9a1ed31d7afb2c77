# One image for the scheduler, the workers and the driver, which must run the same release.
#   docker build -f infra/Dockerfile -t scriptid .
FROM python:3.11-slim-bookworm

# Tesseract's models for `scriptid ocr`. Name fewer for a smaller image.
ARG OCR_PACKAGES=tesseract-ocr-all

# Debian drops old versions, so a pinned one would break the build.
# hadolint ignore=DL3008,SC2086
RUN apt-get update \
    && apt-get install -y --no-install-recommends djvulibre-bin openssl $OCR_PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 scriptid \
    && install -d -o scriptid -m 700 /keys

WORKDIR /app
COPY pyproject.toml README.md LICENSE infra/constraints.txt ./
COPY scriptid scriptid
RUN pip install --no-cache-dir --constraint constraints.txt . && rm -r scriptid
COPY --chown=scriptid flows flows
COPY infra/make_buckets.py infra/

# Prefect builds its web page at start-up, by default in a folder that this user cannot write to.
ENV DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    PREFECT_SERVER_UI_STATIC_DIRECTORY=/home/scriptid/prefect-ui

USER 1000
CMD ["scriptid", "--help"]
