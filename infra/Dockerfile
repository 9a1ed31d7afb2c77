# One image for the scheduler, the workers and the driver, which must run the same release.
#   docker build -f infra/Dockerfile -t scriptid .
FROM python:3.11-slim-bookworm

# Debian drops old versions, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends djvulibre-bin \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 scriptid

WORKDIR /app
COPY pyproject.toml README.md LICENSE ./
COPY scriptid scriptid
RUN pip install --no-cache-dir . && rm -r scriptid
COPY --chown=scriptid flows flows

# The Dask settings are those of scriptid's own local cluster: see scriptid/pipeline/cluster.py.
ENV DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false \
    DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES=0 \
    DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False

USER 1000
CMD ["scriptid", "--help"]
