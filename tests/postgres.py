"""Throwaway databases on the server that TEST_POSTGRES_URL names."""

import os
import shutil
import socket
import subprocess
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url

from tests.servers.loopback import eventually, free_port


@contextmanager
def new_database(template="template0"):
    server = os.environ.get("TEST_POSTGRES_URL") or pytest.skip("needs PostgreSQL: set TEST_POSTGRES_URL")
    psycopg = pytest.importorskip("psycopg", reason="needs the postgres extra")
    name = f"hesabu_test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def through_pgbouncer(url, folder):
    """The same database behind PgBouncer in session mode, with its other settings as they come."""
    path = f"{os.environ['PATH']}:/usr/sbin"
    program = shutil.which("pgbouncer", path=path) or pytest.skip("needs PostgreSQL's pooler: install pgbouncer")
    url, port, settings = make_url(url), free_port(), folder / "pgbouncer.ini"
    server = f"host={url.host} port={url.port or 5432} user={url.username}"
    server += f" password={url.password}" if url.password else ""
    own = f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = session"
    settings.write_text(f"[databases]\n* = {server}\n[pgbouncer]\n{own}\n")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    as_nobody = ["--user", "nobody"] if os.geteuid() == 0 else []  # it refuses to run as root
    with subprocess.Popen([program, "--quiet", *as_nobody, settings]) as pooler:
        try:
            eventually(is_listening)
            yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
        finally:
            pooler.kill()
