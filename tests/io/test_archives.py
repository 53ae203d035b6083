"""zip, tar, WARC and MHTML."""

import gzip
import io
import json
import quopri
import random
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from importlib import import_module
from pathlib import Path

import brotli
import pytest
from click.testing import CliRunner
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from wrapind.cli import main
from wrapind.errors import PageError
from wrapind.pages.page import Page
from wrapind.sources import Skipped, read_page, read_pages


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def tarred(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return packed.getvalue()


def warc_of(responses, compress=True):
    packed = io.BytesIO()
    writer = WARCWriter(packed, gzip=compress)
    for path, (status, headers, body) in responses.items():
        http = StatusAndHeaders(status, list(({"Content-Type": "text/html"} | headers).items()), "HTTP/1.1")
        url = f"http://shop.example/{path}"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=http)
        )
    return packed.getvalue()


def crawled(members, compress=True):
    return warc_of({name: ("200 OK", {}, content) for name, content in members.items()}, compress)


PACKERS = {
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tar.gz": lambda members: gzip.compress(tarred(members), mtime=0),
    "a.warc": lambda members: crawled(members, compress=False),
    "a.warc.gz": crawled,
}
PAGES = {f"s/{number}.html": f"<ul><li><b>Tea {number}</b></ul>".encode() for number in range(4)}


def read(name, content):
    Path(name).write_bytes(content)
    return list(read_pages([name]))


@pytest.mark.parametrize("name", PACKERS)
def test_each_member_can_be_read_again_by_its_name(name, extract):
    pages = read(name, PACKERS[name](PAGES))
    assert [page.content for page in pages] == list(PAGES.values())
    assert [read_page(page.name, Path()) for page in pages] == pages
    assert list(read_pages([pages[2].name])) == [pages[2]]
    with pytest.raises(PageError, match="no such page"):
        read_page(f"{name}::other.html", Path())
    assert extract("-", stdin=Path(name).read_bytes()).stdout.count("Tea") == len(PAGES)


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
def test_an_archive_is_read_like_a_folder(name):
    members = {
        "s/a.html": b"<p>a",
        "s/a_files/frame.html": b"<p>frame",
        "s/notes.txt": b"notes",
        "s/labels.jsonl": b'{"page": "a.html"}',
        "s/logo.png": b"\x89PNG\0",
        "__MACOSX/s/._a.html": b"\0\5",
        "../b.html.gz": gzip.compress(b"<p>b"),
        "inner.zip": zipped({"c.html": b"<p>c"}),
        "inner.tar.gz": gzip.compress(tarred({"d.html": b"<p>d"})),
    }
    pages = read(name, PACKERS[name](members))
    assert [page.name.removeprefix(f"{name}::") for page in pages] == [
        "s/a.html",
        "../b.html.gz",
        "inner.zip::c.html",
        "inner.tar.gz::d.html",
    ]
    assert [read_page(page.name, Path()).content for page in pages] == [b"<p>a", b"<p>b", b"<p>c", b"<p>d"]


def test_a_damaged_member_costs_only_itself():
    first, damaged, *rest = read("a.zip", zipped(PAGES).replace(b"Tea 1", b"Tea X"))
    assert damaged.name == "a.zip::s/1.html"
    assert "damaged" in damaged.reason
    assert [type(page) for page in (first, *rest)] == [Page] * 3


def test_a_damaged_tar_header_is_not_taken_for_the_end():
    *pages, last = read("a.tar", tarred(PAGES).replace(b"s/2.html", b"s/X.html"))
    assert len(pages) == 2
    assert "nothing after a.tar::s/1.html was read" in last.reason


@pytest.mark.parametrize("name", PACKERS)
def test_an_archive_cut_short_never_loses_or_shortens_a_page_in_silence(name):
    whole = PACKERS[name](PAGES)
    # A WARC that ends between two records is a valid, shorter one.
    start = b"\x1f\x8b\x08" if name.endswith("gz") else b"WARC/1."
    for size in range(1, len(whole), 7):
        if "warc" in name and whole[size:].lstrip(b"\r\n").startswith(start):
            continue
        found = read(name, whole[:size])
        contents = [page.content for page in found if isinstance(page, Page)]
        assert set(contents) <= set(PAGES.values()), size
        assert len(contents) == len(PAGES) or any(isinstance(page, Skipped) for page in found), size


@pytest.mark.parametrize("name", PACKERS)
def test_no_damage_makes_reading_fail(name):
    whole, chance = PACKERS[name](PAGES), random.Random(name)
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(len(whole))] = chance.randrange(256)
        assert read(name, bytes(damaged))


def test_archives_nest_only_so_deep():
    content = zipped(PAGES)
    for _ in range(3):
        content = zipped({"in.zip": content})
    (page,) = read("a.zip", content)
    assert "limit of 3 archives" in page.reason


def test_a_warc_response_is_decoded_as_a_browser_would():
    text = "<p>Чай"
    body = text.encode("koi8-r")
    koi8 = {"Content-Type": 'text/html; charset="KOI8-R"'}
    packed = gzip.compress(body)
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed)
    responses = {
        "plain": ("200 OK", koi8, body),
        "gzip": ("200 OK", koi8 | {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}, chunked),
        "stored": ("200 OK", koi8 | {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}, body),
        "deflate": ("200 OK", koi8 | {"Content-Encoding": "deflate"}, zlib.compress(body)),
        "raw": ("200 OK", koi8 | {"Content-Encoding": "deflate"}, zlib.compress(body, wbits=-15)),
        "br": ("200 OK", koi8 | {"Content-Encoding": "br"}, brotli.compress(body)),
    }
    pages = read("a.warc.gz", warc_of(responses))
    assert [(page.url, page.source()) for page in pages] == [
        (f"http://shop.example/{p}", text) for p in responses
    ]


def test_a_warc_lists_errors_and_passes_over_assets_and_redirects():
    spaces = b" " * 2**26 + b"x"
    responses = {
        "logo.png": ("200 OK", {"Content-Type": "image/png"}, b"\x89PNG\0"),
        "old": ("301 Moved", {"Location": "/new"}, b"<p>moved"),
        "robots.txt": ("404 Not Found", {}, b"<p>none"),
        "gone": ("404 Not Found", {}, b"<p>none"),
        "bomb": ("200 OK", {"Content-Encoding": "gzip"}, gzip.compress(spaces, 1)),
        "bomb2": ("200 OK", {"Content-Encoding": "br"}, brotli.compress(spaces, quality=1)),
    }
    gone, *bombs = read("a.warc.gz", warc_of(responses))
    assert gone == Skipped("a.warc.gz::http://shop.example/gone", "the server answered 404 Not Found")
    assert ["limit of 64 MB" in bomb.reason for bomb in bombs] == [True, True]


def test_mhtml_gives_its_main_document():
    html = "<meta charset=utf-8><p class='long'>" + "thé " * 40
    part = (
        "--X\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\nContent-Location: "
    )
    saved = (
        "From: <Saved by Blink>\r\nContent-Type: multipart/related;\r\n"
        '\ttype="text/html";\r\n\tboundary="X"\r\n\r\n'
        f"{part}https://shop.example/tea\r\n\r\n{quopri.encodestring(html.encode()).decode()}\r\n"
        f"{part}https://ads.example/\r\n\r\n<p>frame\r\n--X--\r\n"
    ).encode()
    (page,) = read("a.mhtml", saved)
    assert (page.source(), page.url) == (html, "https://shop.example/tea")
    assert "cut short" in read("a.mhtml", saved[:400])[0].reason


def test_other_commands_take_the_same_inputs(shop, extract):
    with zipfile.ZipFile("shop.zip", "w") as archive:
        for number in range(4):
            archive.writestr(f"{number}.html", shop.html(f"Tea {number}", f"Mint {number}", "Sage"))
    records = [{"name": name} for name in ("Tea 0", "Mint 0", "Sage")]
    Path("labels.jsonl").write_text(json.dumps({"page": "shop.zip::0.html", "records": records}))
    result = CliRunner().invoke(main, ["induce", "labels.jsonl", "shop.zip", "gone.warc", "-o", "new.yaml"])
    assert "gone.warc: skipped" in result.stderr
    assert result.exit_code == 3
    assert "shop.zip::3.html,Mint 3" in extract("shop.zip", wrapper="new.yaml").stdout


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("thé/vert.html", "macOS"),
        ("Käse/Müsli.html", "cp850"),
        ("Чай/зелёный.html", "cp866"),
        ("お茶/緑茶.html", "cp932"),
    ],
)
def test_names_in_a_zip_as_macos_and_windows_write_them(shop, name, encoding):
    if encoding == "macOS":
        written = unicodedata.normalize("NFD", name).encode()
    else:
        written = name.replace("/", "\\").encode(encoding)
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("x" * len(written), shop.html("Tea"))
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"x" * len(written), written))
    assert [page.name for page in read_pages("a.zip")] == [f"a.zip::{name}"]
    for label in (name, written.decode("cp437")):
        assert "Tea" in read_page(f"a.zip::{label}", Path()).source()


@pytest.mark.parametrize("packing", ["plain", "gzip", "zstd", "zstd with a dictionary"])
def test_a_page_that_a_crawler_stored_as_a_repeat_is_read(shop, packing):
    def headers(kind="text/html"):
        return StatusAndHeaders("200 OK", [("Content-Type", kind)], "HTTP/1.1")

    writer = WARCWriter(file := io.BytesIO(), gzip=packing == "gzip")
    body, first, day = shop.html("Tea").encode(), "http://a.example/1", "2024-03-04T00:00:00Z"
    record = writer.create_warc_record(first, "response", io.BytesIO(body), http_headers=headers())
    writer.write_record(record)
    digest = record.rec_headers.get_header("WARC-Payload-Digest")
    for path, content, kind in (
        ("2", digest, "text/html"),
        ("1", digest, "text/html"),
        ("3", "sha1:A", "text/html"),
        ("4", "sha1:B", "image/png"),
    ):
        writer.write_record(
            writer.create_revisit_record(f"http://a.example/{path}", content, first, day, headers(kind))
        )
    content = file.getvalue()
    if packing.startswith("zstd"):
        zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        words = (
            zstd.train_dict([content + str(n).encode() for n in range(50)], 1024) if " " in packing else None
        )
        content = zstd.compress(content[:500], zstd_dict=words) + zstd.compress(
            content[500:], zstd_dict=words
        )
        if words:
            packed = zstd.compress(words.dict_content)
            content = b"]*M\x18" + len(packed).to_bytes(4, "little") + packed + content
    Path("a.warc.zst").write_bytes(content)
    one, two, three = read_pages("a.warc.zst")
    assert [(page.url, page.content) for page in (one, two)] == [(first, body), ("http://a.example/2", body)]
    assert (three.name, "earlier archive" in three.reason) == ("a.warc.zst::http://a.example/3", True)
