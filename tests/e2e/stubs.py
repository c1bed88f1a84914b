"""The messages and services of proto/, compiled when this module is first imported."""

import importlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROTO = Path(__file__).resolve().parents[2] / "proto"


def _compile(*modules):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["protoc", f"-I{PROTO}", f"--python_out={folder}", f"--grpc_out={folder}"]
            + [f"--plugin=protoc-gen-grpc={shutil.which('grpc_python_plugin')}"]
            + sorted(PROTO.glob("darkmatter/v1/*.proto")),
            check=True,
        )
        # They move to the top level, since `darkmatter` is also the name of our Python package.
        for path in Path(folder).glob("darkmatter/v1/*.py"):
            text = path.read_text().replace("from darkmatter.v1 import", "import")
            Path(folder, path.name).write_text(text)
        sys.path.insert(0, folder)
        try:
            return [importlib.import_module(module) for module in modules]
        finally:
            sys.path.remove(folder)


common, dealer, dealer_grpc, oprf, oprf_grpc, sets, sets_grpc = _compile(
    "common_pb2",
    "dealer_pb2",
    "dealer_pb2_grpc",
    "oprf_pb2",
    "oprf_pb2_grpc",
    "sets_pb2",
    "sets_pb2_grpc",
)
