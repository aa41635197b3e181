FROM python:3.13-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# Bytecode is compiled here because no user of the container can write it later.
COPY requirements.txt .
RUN python -m venv --without-pip /opt/gate \
    && python -m pip --python /opt/gate/bin/python install --quiet --no-deps --no-compile \
        --only-binary :all: -r requirements.txt \
    && find /opt/gate -type d -name tests -prune -exec rm -r {} + \
    && python -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/gate/lib

COPY pyproject.toml README.md ./
COPY rubrics rubrics
COPY gate gate
RUN python -m pip --python /opt/gate/bin/python install --quiet --no-deps --no-compile . \
    && python -m compileall -q --invalidation-mode unchecked-hash /opt/gate/lib/*/site-packages/gate

FROM python:3.13-slim
# git reads the contract from the base commit, in a checkout that may be another user's.
# The base image ships its standard library without bytecode.
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt \
    && git config --system safe.directory '*' \
    && python -m compileall -q -j 0 -x '/(test|idlelib|lib2to3|tkinter|turtledemo|site-packages)/' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/gate /opt/gate
ENV PATH=/opt/gate/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
WORKDIR /workspace
STOPSIGNAL SIGINT
ENTRYPOINT ["gate"]
CMD ["--help"]
