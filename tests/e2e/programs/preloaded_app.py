"""A WSGI application that uses its client before gunicorn forks. It answers "PID OUTPUT"."""

import os

import darkmatter

client = darkmatter.Client()
for _ in range(3):  # By now it holds lots that were fetched ahead.
    client.evaluate("in the master")


def application(environ, start_response):
    output = client.evaluate(environ["QUERY_STRING"])
    start_response("200 OK", [])
    return [f"{os.getpid()} {output.hex()}".encode()]
