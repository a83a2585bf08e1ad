# docker build --target cpu --tag roadmesh .
# docker build --target gpu --tag roadmesh:gpu .

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --home-dir /tmp roadmesh \
    && install --directory --owner roadmesh /data /models /repository
# The root may be read-only. Only /data and /tmp are written, where libraries put their caches too.
ENV PATH=/opt/roadmesh/bin:$PATH ROADMESH_MODELS=/models XDG_DATA_HOME=/data HOME=/tmp
WORKDIR /data
EXPOSE 50051 50052 8080 9464
ENTRYPOINT ["roadmesh"]
CMD ["--help"]

FROM base AS plain
RUN pip install --no-cache-dir uv && python -m venv /opt/roadmesh
ENV VIRTUAL_ENV=/opt/roadmesh UV_CONSTRAINT=constraints.txt UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY models models
COPY services services
RUN uv pip install .

# Preparing the default detector takes torch. Running it on a CPU does not.
FROM plain AS exporting
RUN uv pip install ".[export]" && HF_HOME=/huggingface roadmesh models --device cpu

FROM exporting AS cuda
RUN uv pip install ".[export,gpu]"

# CUDA's libraries come in wheels. The container toolkit adds the driver's, with `video` for NVDEC.
FROM base AS gpu
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,video
# A GPU loads the original weights, and a pod may have no way to Hugging Face.
ENV HF_HUB_CACHE=/huggingface HF_HUB_OFFLINE=1
COPY --from=cuda /opt/roadmesh /opt/roadmesh
COPY --from=exporting --chown=roadmesh /huggingface/hub /huggingface
COPY --from=exporting --chown=roadmesh /models /models
USER 10001

FROM base AS cpu
COPY --from=plain /opt/roadmesh /opt/roadmesh
COPY --from=exporting --chown=roadmesh /models /models
USER 10001
