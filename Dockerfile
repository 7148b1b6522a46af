FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends git libgomp1 tini \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source \
    && rm -r /source \
    && useradd --create-home --uid 1000 hardwon \
    && install -d -o hardwon /data /workspace

USER hardwon
ENV HARDWON_DATA_DIR=/data HARDWON_CACHE_DIR=/data/cache HF_HOME=/data/huggingface
WORKDIR /workspace
EXPOSE 8765
# tini reaps the processes that steps and MCP servers leave behind.
ENTRYPOINT ["tini", "--", "hardwon"]
CMD ["serve", "--host", "0.0.0.0"]
