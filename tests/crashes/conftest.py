import subprocess

import pytest
from steering import PROGRAMS, Solver


@pytest.fixture(scope="session")
def scripted(build_c):
    return build_c((PROGRAMS / "scripted.c").read_text(), "-Wall", "-Wextra", "-Werror")


@pytest.fixture
def solver(scripted, spawn, tmp_path_factory):
    """solver("open", "steps 5", config=TEXT) starts a solver and has it do that."""

    def start(*commands, config="", env=None, **options):
        path = tmp_path_factory.mktemp("config") / "simrec.toml"
        path.write_text(config)
        env = {"SIMREC_CONFIG": path} | (env or {})
        return Solver(spawn(scripted, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, **options)).do(*commands)

    return start
