ARG BASE=python:3.12-slim-bookworm

FROM ${BASE} AS build
COPY . /src
RUN python -m venv /opt/rocewatch && /opt/rocewatch/bin/pip install --no-cache-dir /src

FROM ${BASE}
# ethtool, dcb and lldpctl, for RDMA NICs. The daemon that lldpctl asks is the host's.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ethtool iproute2 lldpd \
 && rm -rf /var/lib/apt/lists/*
# hccn_tool and the SSH client both ask for the user's passwd entry.
RUN groupadd --gid 14791 rocewatch \
 && useradd --uid 14791 --gid 14791 --no-log-init --home-dir /var/lib/rocewatch --shell /usr/sbin/nologin rocewatch \
 && install -d -o rocewatch -g rocewatch /var/lib/rocewatch
COPY --from=build /opt/rocewatch /opt/rocewatch
ENV PATH=/opt/rocewatch/bin:$PATH XDG_STATE_HOME=/var/lib/rocewatch PYTHONUNBUFFERED=1
USER 14791:14791
EXPOSE 14791 14792 14793
ENTRYPOINT ["rocewatch"]
CMD ["--help"]
