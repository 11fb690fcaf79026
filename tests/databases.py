"""A new database of each sort that `db_url` may name. `.ci/postgres` starts the server."""

import os
import uuid

import pytest
from sqlalchemy import create_engine, make_url


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/marks.db"
    server = os.environ.get("NBEXACT_TEST_POSTGRES")
    if not server:
        pytest.skip("needs PostgreSQL: install Debian's postgresql, and run `.ci/postgres make test`")
    name, engine = f"course_{uuid.uuid4().hex}", create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return make_url(server).set(database=name).render_as_string(hide_password=False)
