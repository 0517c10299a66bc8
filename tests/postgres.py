"""Throwaway databases on the server that TEST_POSTGRES_URL names."""

import os
import uuid
from contextlib import contextmanager

import pytest
from sqlalchemy import make_url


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
