"""What the tests of the operator's commands share."""

import re

from harness import Home, unique


def refusal(home, *arguments, **options):
    """The message of a command that must exit 2 and print no result."""
    result = home.run(*arguments, code=2, **options)
    assert result.stdout == ""
    assert result.stderr.startswith("darkmatter: ")
    return result.stderr


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def values(path, name):
    """Every value of a field that may be repeated."""
    return re.findall(rf"^{name} = (.*)$", path.read_text(), re.MULTILINE)


def holders(home, secret):
    """The names of the home's folders in which a secret appears."""
    files = contents(home.home).items()
    return {path.relative_to(home.home).parts[0] for path, text in files if secret.encode() in text}


def active_keys(home):
    return {key["name"]: key for key in home.json("key", "list") if key["state"] == "active"}


def states(home, name):
    """The state of each version of a key, by id, oldest first."""
    return {key["id"]: key["state"] for key in home.json("key", "list") if key["name"] == name}


def printed_id(result):
    return re.search(r"with id (\w{16})", result.stdout)[1]


def move_out(home, folder):
    """Moves a party's folder to a home of its own, as if to another host."""
    host = Home(home.deployment.folder / unique(f"{folder} host"), home.deployment)
    host.home.mkdir()
    (home.home / folder).rename(host.home / folder)
    return host
