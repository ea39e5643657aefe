FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/evalsite UV_COMPILE_BYTECODE=1
WORKDIR /source
# The libraries first, so that a change to the code does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra ja --no-install-project
COPY README.md LICENSE ./
COPY evalsite evalsite
COPY tasks tasks
COPY templates templates
RUN uv sync --frozen --no-dev --extra ja --no-editable

FROM python:3.11-slim
# Figures as PDF draw names in any script with these.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home evalsite && install -d -o evalsite -m 700 /data
COPY --from=build /opt/evalsite /opt/evalsite
ENV PATH=/opt/evalsite/bin:$PATH EVALSITE_DATA=/data
USER evalsite
WORKDIR /home/evalsite
VOLUME /data
EXPOSE 8000
CMD ["evalsite", "serve", "--host", "0.0.0.0", "--port", "8000"]
