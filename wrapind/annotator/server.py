"""The annotator's web server: on loopback, and only for those who were given its address.

The address holds a secret token. Saved pages and their assets are served under a second token that opens
nothing else, so a page that learns its own address gains nothing.
"""

from __future__ import annotations

import secrets
import traceback
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import msgspec

from wrapind.annotator import choosing, saving, values
from wrapind.annotator.actions import AnyAction, Seen
from wrapind.annotator.assets import Assets
from wrapind.annotator.blanks import why_blank
from wrapind.annotator.framing import View, framed
from wrapind.annotator.project import Conflict, Project
from wrapind.annotator.screen import screen
from wrapind.annotator.sitting import Sitting
from wrapind.errors import WrapindError
from wrapind.pages.page import Page

_LARGEST_REQUEST = 8 * 2**20
_POLL_SECONDS = 20
_DETAIL = "detail/"
_STATIC_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_STATIC = {file.name: file for file in files(__package__).joinpath("static").iterdir()}
_APP_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PAGE_POLICY = (
    "sandbox allow-same-origin; default-src 'none'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'; style-src 'unsafe-inline' {0}; img-src data: {0}; font-src data: {0}"
)


class _Reply(NamedTuple):
    content: bytes
    media_type: str = "application/json"
    policy: str = _APP_POLICY
    status: HTTPStatus = HTTPStatus.OK


class _Query(msgspec.Struct):
    """The parameters of a GET."""

    page: int = 0
    since: int | None = None
    view: View = "auto"
    format: saving.Download = "csv"


class _Question(Seen):
    """The body of every POST but an action."""

    field: int = 0
    rows: list[list[str]] = []
    row: int | None = None
    at: tuple[int, int] | None = None
    tags: list[tuple[int, int]] = []
    text: str = ""
    overwrite: bool = False


class Server(ThreadingHTTPServer):
    """`has_more` says that there were more pages than the project holds."""

    request_queue_size = 64

    def __init__(self, sitting: Sitting, assets: Assets, port: int = 0, has_more: bool = False) -> None:
        self.sitting, self.assets, self.has_more = sitting, assets, has_more
        self.token, self.page_token = secrets.token_urlsafe(18), secrets.token_urlsafe(18)
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise WrapindError(f"cannot listen on port {port}: {error.strerror}; leave out --port") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/{self.token}/"


def _json(data: object, status: HTTPStatus = HTTPStatus.OK) -> _Reply:
    return _Reply(msgspec.json.encode(data, enc_hook=str), status=status)  # a Note is a kind of str


def _refusal(status: HTTPStatus, message: object) -> _Reply:
    return _json({"error": str(message)}, status)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def log_message(self, format: str, *args: Any) -> None:
        """Every line would hold the token."""

    def do_GET(self) -> None:
        self._answer(self._get)

    def do_POST(self) -> None:
        self._answer(self._post)

    def _answer(self, route: Callable[[Project, str], _Reply]) -> None:
        try:
            reply = self._guarded(route)
        except saving.WouldReplace as error:
            reply = _refusal(HTTPStatus.PRECONDITION_REQUIRED, error)
        except Conflict as error:
            reply = _refusal(HTTPStatus.CONFLICT, error)
        except (WrapindError, ValueError, msgspec.MsgspecError) as error:
            reply = _refusal(HTTPStatus.BAD_REQUEST, error)
        except (LookupError, OSError):
            reply = _refusal(HTTPStatus.NOT_FOUND, "there is no such thing here")
        except Exception as error:  # without an answer, the tab would take the server for stopped
            traceback.print_exc()
            reply = _refusal(
                HTTPStatus.INTERNAL_SERVER_ERROR, f"wrapind failed ({error!r}); please report this"
            )
        is_text = reply.media_type.startswith("text/")
        with suppress(ConnectionError):  # the tab was closed, or has moved on
            self.send_response(reply.status)
            self.send_header("Content-Type", reply.media_type + "; charset=utf-8" * is_text)
            self.send_header("Content-Length", str(len(reply.content)))
            self.send_header("Content-Security-Policy", reply.policy)
            self.send_header("Cache-Control", "no-store")
            self.send_header("Referrer-Policy", "no-referrer")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.send_header("X-DNS-Prefetch-Control", "off")
            self.end_headers()
            self.wfile.write(reply.content)

    def _guarded(self, route: Callable[[Project, str], _Reply]) -> _Reply:
        # Any port will do, so that an SSH tunnel works.
        host = self.headers.get("Host", "")
        if host.partition(":")[0] not in ("127.0.0.1", "localhost") or not host.partition(":")[2].isdigit():
            return _refusal(HTTPStatus.FORBIDDEN, "this server answers only as 127.0.0.1 or localhost")
        token, _, path = self.path.partition("?")[0].removeprefix("/").partition("/")
        if secrets.compare_digest(token.encode(), self.server.token.encode()):
            is_detail, within = path.startswith(_DETAIL), path.removeprefix(_DETAIL)
            return route(self._project(is_detail), within)
        if secrets.compare_digest(token.encode(), self.server.page_token.encode()) and self.command == "GET":
            return self._saved(path, f"http://{host}/{token}/assets/")
        return _refusal(HTTPStatus.FORBIDDEN, "open the whole address that `wrapind annotate` printed")

    def _query(self) -> _Query:
        return msgspec.convert(dict(parse_qsl(self.path.partition("?")[2])), _Query, strict=False)

    def _project(self, is_detail: bool) -> Project:
        if not (project := self.server.sitting.detail if is_detail else self.server.sitting.project):
            raise LookupError(_DETAIL)
        return project

    def _saved(self, path: str, assets_address: str) -> _Reply:
        kind, _, number = path.partition("/")
        if kind not in ("assets", "pages", "details") or not number.isdigit():
            raise LookupError(path)
        if kind == "assets":
            return _Reply(*self.server.assets.read(int(number)), _PAGE_POLICY.format(assets_address))
        view, project = self._query().view, self._project(kind == "details")
        pages = project.book.pages
        sibling = pages[int(number) - 1] if len(pages) > 1 else None
        html = framed(pages[int(number)], self.server.assets, view, sibling)
        project.look(int(number))
        sources = assets_address + " http: https:" * (view == "remote")
        return _Reply(html.encode(errors="replace"), "text/html", _PAGE_POLICY.format(sources))

    def _get(self, project: Project, path: str) -> _Reply:
        if file := _STATIC.get(path or "index.html"):
            return _Reply(file.read_bytes(), _STATIC_TYPES[file.name.rpartition(".")[2]])
        query, is_detail = self._query(), project is not self.server.sitting.project
        with project.changed:
            if path == "screen":
                _page(project, query.page)
                project.changed.wait_for(lambda: project.version != query.since, _POLL_SECONDS)
                return _json(screen(project, query.page))
            if path == "project":
                return _json(
                    {
                        "pages": [page.name for page in project.book.pages],
                        "hasMore": self.server.has_more and not is_detail,
                        "isDetail": is_detail,
                        "frames": f"/{self.server.page_token}/{'details' if is_detail else 'pages'}/",
                        "labels": str(project.book.path),
                        "wrapper": str(project.wrapper_path),
                    }
                )
            if path == "rows":
                return _Reply(saving.rows_as(project, query.format), "application/octet-stream")
        raise LookupError(path)

    def _post(self, project: Project, path: str) -> _Reply:
        # Another site's form cannot send this type, and its scripts are not let in.
        if self.headers.get_content_type() != "application/json":
            return _refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "send application/json")
        size = int(self.headers.get("Content-Length", 0))
        if not 0 <= size <= _LARGEST_REQUEST:
            return _refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "that is too much for one label")
        body = self.rfile.read(size)
        if path != "action":
            return _json(self._answer_to(project, path, msgspec.json.decode(body, type=_Question)))
        action = msgspec.json.decode(body, type=AnyAction)
        _page(project, action.page)
        with project.changed:
            return _json(screen(project, project.apply(action)))

    def _answer_to(self, project: Project, path: str, asked: _Question) -> object:
        page, sitting = _page(project, asked.page), self.server.sitting
        if path == "details":
            return {"skipped": sitting.open_details()}
        with project.changed:
            if path == "find":
                return [offer._asdict() for offer in values.find(page, asked.text)]
            if path == "offers":
                return choosing.choices(project, asked, asked.at, asked.tags)
            if path == "explain":
                return why_blank(project, asked, asked.field, asked.rows, asked.row)
            if path != "save":
                raise LookupError(path)
            files = saving.save_wrapper(project, asked, asked.overwrite)
        return {"files": files, "commands": sitting.commands(project)}


def _page(project: Project, index: int) -> Page:
    if index < 0:
        raise LookupError(index)
    return project.book.pages[index]
