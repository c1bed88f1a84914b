"""The option --full and the order of tests, for every pytest suite."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the tests marked `full`")


def pytest_collection_modifyitems(config, items):
    # Once Python has used gRPC, a fork hangs or aborts, and subprocess forks for a `preexec_fn`.
    # So files with one run first, and must not use gRPC themselves.
    source = {path: path.read_text() for path in {item.path for item in items}}
    items.sort(
        key=lambda item: ("preexec_fn" not in source[item.path], "grpc" in source[item.path])
    )

    if not config.getoption("--full"):
        for item in items:
            if item.get_closest_marker("full"):
                item.add_marker(pytest.mark.skip(reason="a long test; run with --full"))
