# From the repository's root: docker build -f docker/Dockerfile -t surelabel .
FROM python:3.15-slim

WORKDIR /src
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

# --build-arg EXTRAS=[embeddings] adds pretrained features, and several GB.
ARG EXTRAS=
COPY pyproject.toml README.md ./
COPY backend backend
COPY strategies strategies
RUN pip install --no-cache-dir -c requirements.txt ".${EXTRAS}"

RUN useradd --uid 10001 --home-dir /data surelabel && install -d -o surelabel -m 700 /data
USER 10001
WORKDIR /data
VOLUME /data
ENV SURELABEL_DATA_DIR=/data SURELABEL_HOST=0.0.0.0
EXPOSE 9090
HEALTHCHECK --interval=30s --timeout=15s --start-period=60s CMD ["surelabel", "serve", "--check"]
ENTRYPOINT ["surelabel"]
CMD ["serve"]
