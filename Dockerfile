FROM python:3.13-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source

# Bytecode is compiled here because no user of the container can write it later. What goes is never
# loaded: tests, files for compilers, zstandard's PyPy backend and what scipy.stats does not import.
COPY requirements.txt .
RUN python -m venv --without-pip /opt/gate \
    && python -m pip --python /opt/gate/bin/python install --quiet --no-deps --no-compile \
        --only-binary :all: -r requirements.txt \
    && cd /opt/gate/lib/*/site-packages \
    && find . -type d -name tests -prune -exec rm -r {} + \
    && find . -type f -regex '.*\.\(a\|c\|h\|pxd\|pyi\|pyx\)' -delete \
    && rm -rf zstandard/_cffi.* scipy/cluster scipy/datasets scipy/io scipy/odr scipy/signal \
    && python -m compileall -q -j 0 --invalidation-mode unchecked-hash /opt/gate/lib

COPY pyproject.toml README.md ./
COPY rubrics rubrics
COPY gate gate
RUN python -m pip --python /opt/gate/bin/python install --quiet --no-deps --no-compile . \
    && python -m compileall -q --invalidation-mode unchecked-hash /opt/gate/lib/*/site-packages/gate

FROM python:3.13-slim
# git reads the contract from the base commit, in a checkout that may be another user's.
# Its servers and its tools for pushing and mail, 2 MB each, are left out.
# The base image ships its standard library without bytecode.
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt \
    && (cd /usr/lib/git-core && rm -f git-daemon git-http-backend git-http-push git-imap-send \
        git-shell scalar /usr/bin/git-shell /usr/bin/scalar && ln -f /usr/bin/git git) \
    && git config --system safe.directory '*' \
    && python -m compileall -q -j 0 -x '/(test|idlelib|lib2to3|tkinter|turtledemo|site-packages)/' \
        "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/gate /opt/gate
ENV PATH=/opt/gate/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
WORKDIR /workspace
STOPSIGNAL SIGINT
ENTRYPOINT ["gate"]
CMD ["--help"]
