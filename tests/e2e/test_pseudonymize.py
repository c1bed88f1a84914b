"""`pseudonymize`, on CSV as people save it."""

import csv
import io
import random
import re
import subprocess
import unicodedata

import pytest

ALICE, ZOE = "alice@example.com", "zoë€@example.com"
CLEAN = 'id,email,note\n1,<A>,"Müller, ""Al""\nJr."\n2,,😀\n3,"<Z>",x\n'
LEGACY = CLEAN.replace("😀", "…")


@pytest.fixture(scope="module")
def pseudonyms(service):
    return service.eval([ALICE, ZOE], "--key", "bulk")


def filled(template, alice=ALICE, zoe=ZOE):
    return template.replace("<A>", alice).replace("<Z>", zoe)


def pseudonymize(home, data, *flags, column="email", code=0):
    flags = "--key", "bulk", "--column", column, *flags
    return home.run("pseudonymize", *flags, input=data, code=code)


# Each must come out byte for byte, but for <A> and <Z>.
SAVED = {
    "clean": (CLEAN,),
    "semicolons": ("id;email;note\n1,5;<A>;a,b\n2;<Z>;\n",),
    "tabs": ("id\temail\n1\t<A>\n\t<Z>\n",),
    "crlf": (CLEAN.replace("\n", "\r\n"),),
    "cr": (CLEAN.replace("\n", "\r"),),
    "no last line end": ("id,email\n1,<A>",),
    "mark": ("\ufeffemail,id\n<Z>,1\n",),
    "utf-16le": ("\ufeff" + CLEAN, "utf-16-le"),
    "utf-16be": ("\ufeff" + CLEAN, "utf-16-be"),
    "windows-1252": (LEGACY, "cp1252"),
    "title": ("Customers, by email; 2026\n\n" + CLEAN,),
    "title like the column": ("Email\n" + CLEAN,),
    "details": ("Sorted by,email\nRows,3\n,,\n" + CLEAN,),
    "sep line": ("sep=;\nid;email\n1;<A>\n",),
    "blank rows": ("\nid,email\n\n1,<A>\n  \n,\n2, \n3,<Z>\n\n",),
    "header case and spaces": ('id," EMail\u00a0" \n1,<A>\n',),
    "spaces after commas": ('id, email\n1, <A>\n2, "<Z>"\n',),
    "one column": ("Mailing list\nemail\n<A>\n\n<Z>\n",),
    "short rows": ("id,email,note\n1,<A>\n2\n3,<Z>,x\nTotal: 3\n",),
    "trailing delimiters": ("id,email\n1,<A>,\n2,<Z>,\n",),
    "joined files": ("id,email\n1,<A>\nid,email\n2,<Z>\n",),
    "the name as a value": (",email,kind\n1,<A>,email\n",),
    "header only": ("id,email\n",),
    "told the delimiter": ("id:email\n1:<A>\n", "utf-8", "--delimiter", ":"),
    "told the header": ("a,b\nid,email\n1,<A>\n", "utf-8", "--header-line", "2"),
    "told it is ragged": ("id,email\n1,<A>,more\n", "utf-8", "--ragged"),
}


@pytest.mark.parametrize("name", SAVED)
def test_only_the_column_changes(service, pseudonyms, name):
    template, encoding, *flags = SAVED[name] + ("utf-8",) * (len(SAVED[name]) == 1)
    result = pseudonymize(service, filled(template).encode(encoding), *flags)
    assert result.raw == filled(template, *pseudonyms).encode(encoding)
    assert ("Windows-1252" in result.stderr) == (encoding == "cp1252")


AMBIGUOUS = {
    "": "empty",
    "id,mail\n1,<A>\n": 'no column named "email"',
    "1,<A>\n": 'no column named "email"',
    "email,Email\n<A>,<A>\n": "both named",
    "a,email,b;email\n": "--delimiter",
    "mail,kind\n<A>,post\n<A>,email\n": "--header-line",
    "id,name,email\n1,Doe, John,<A>\n": "line 2: the row has 4 cells",
    "id,name,email,note\n1,a,b,\n2,Doe, John,<A>,\n": "line 3: the row has 5 cells",
    "id,name,email\n1,Doe\nJohn,<A>\n": "line 3: this row and line 2",
    "id,email\n1;<A>\n": "line 2: the row seems to have another delimiter",
    'id,name,email\n1,"Al,x\n2,Bo,<A>\n': "line 2: a quote in this row is never closed",
    'id,name,email\n1,"Al,<A>\n2,"Bo",x\n': "line 2: text follows a closing quote",
    "id,email\n1,x\nemail,id\n<A>,2\n": "line 3: a second header",
    "email\né\n<A>\udce9\n": "line 2 is UTF-8 and line 3 is not",
    "email\n<A>\udc81\n": "neither UTF-8 nor Windows-1252",
    "e\0m\0a\0i\0l\0": "UTF-16",
    "PK\3\4<A>": "spreadsheet",
    "email\n<A>" + "x" * 65535: "65535",
    'id,email\n"1,<A>\n' + "x" * 2**21: "line 2: the row is over the limit of 1 MiB",
}


@pytest.mark.parametrize("template", AMBIGUOUS, ids=AMBIGUOUS.values())
def test_an_ambiguous_file_is_refused_and_no_value_shows(service, template):
    result = pseudonymize(service, filled(template).encode(errors="surrogateescape"), code=2)
    assert AMBIGUOUS[template] in result.stderr
    assert "alice" not in result.stdout + result.stderr


def test_rules_and_tweaks_give_what_eval_gives(service):
    text = "email\n ZOE\u0308@Example.com\u00a0\n"
    for flags, value in [
        ([], " ZOË@Example.com\u00a0"),
        (["--normalize", "trim"], "ZOË@Example.com"),
        (["--normalize", "lower"], " zoë@example.com\u00a0"),
        (["--normalize", "lower", "--normalize", "trim"], "zoë@example.com"),
        (["--normalize", "email"], "zoë@example.com"),
    ]:
        result = pseudonymize(service, text, "--tweak", "study", *flags)
        expected = service.eval([value], "--key", "bulk", "--tweak", "study")
        assert result.stdout.split()[1:] == expected
        assert ("--normalize trim" in result.stderr) == (not flags)
    assert "none, trim" in pseudonymize(service, text, "--normalize", "upper", code=2).stderr


def test_lower_agrees_with_pythons_tables_on_every_character(service):
    def lower(text):
        simple = {"İ": "i", "ς": "σ"}
        composed = unicodedata.normalize("NFC", text)
        return unicodedata.normalize("NFC", "".join(simple.get(c, c.lower()) for c in composed))

    every = [chr(c) for c in range(0x80, 0xF0000) if unicodedata.category(chr(c)) not in "Cn Cs"]
    values = ["".join(every[i : i + 100]) for i in range(0, len(every), 100)]
    result = pseudonymize(service, "\n".join(["email", *values]), "--normalize", "lower")
    assert result.stdout.split()[1:] == service.eval(map(lower, values), "--key", "bulk")
    assert "no-break space" in result.stderr


def test_a_large_random_table_agrees_with_pythons_csv(service):
    rng = random.Random(6)
    values = ["", *("v" + "".join(rng.choices('ab,;"\n\r é😀', k=9)) for _ in range(200))]
    output = dict(zip(values, ["", *service.eval(values[1:], "--key", "bulk")], strict=True))
    rows = [rng.choices(values, k=3) for _ in range(20_000)]
    text = io.StringIO()
    csv.writer(text).writerows([["a", "b", "c"], *rows])

    result = pseudonymize(service, text.getvalue().encode("utf-16"), "--column", "a", column="c")
    _, *written = csv.reader(io.StringIO(result.raw.decode("utf-16"), newline=""))
    assert written == [[output[a], b, output[c]] for a, b, c in rows]


@pytest.mark.full
def test_memory_does_not_grow_with_the_table(service):
    options = {"stdout": subprocess.DEVNULL, "bufsize": -1}
    job = service.spawn("pseudonymize", "--key", "bulk", "--column", "email", **options)
    job.stdin.write(b"id,email\n")

    def peak_after(rows):
        for _ in range(rows // 1000):
            job.stdin.write(f"1,{ALICE}\n".encode() * 1000)
        with open(f"/proc/{job.pid}/status") as status:
            return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])

    early = peak_after(300_000)
    assert peak_after(2_700_000) < 1.5 * early
    job.communicate()
    assert job.returncode == 0
