"""The web application. Every address starts with a secret, which says whose it is."""

import ipaddress
import socket
import sqlite3
from hmac import compare_digest
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, render_template, request

from emodist.evaluation import agreement
from emodist.rating.export import Exporter
from emodist.rating.progress import Monitor, tally
from emodist.rating.questionnaire import Questionnaire
from emodist.rating.store import StaleAnswerError, Store
from emodist.rating.study import SOLE_RATER

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def list_paths(store: Store) -> tuple[dict[str, str], str]:
    """Each rater's, and that of the progress page. A rater sees no ratings but their own."""
    settings = store.read_settings()
    raters = {name: f"/{x}/rate" for name, x in store.enrol(settings["raters"]).items()}
    return raters, f"/{settings['secret']}/progress"


def make_app(store: Store, exporter: Exporter, monitor: Monitor, host: str) -> Flask:
    app = Flask(__name__, static_url_path="/<secret>/static")
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters["coefficient"] = agreement.format_coefficient
    settings = store.read_settings()
    questionnaire = Questionnaire.from_settings(settings)
    # The progress page belongs to no rater.
    owners: dict[str, str | None] = {x: name for name, x in store.enrol(settings["raters"]).items()}
    owners[settings["secret"]] = None
    rater_paths, progress_path = list_paths(store)

    @app.before_request
    def admit() -> None:
        given = (request.view_args or {}).pop("secret", "").encode()
        known = [
            owner for secret, owner in owners.items() if compare_digest(secret.encode(), given)
        ]
        if not known or not _is_own_name(request.host, host):
            abort(404)
        g.rater = known[0]
        if request.endpoint != "static" and (g.rater is None) != (request.endpoint == "progress"):
            abort(404)
        if (
            request.origin or request.method == "POST"
        ) and f"{request.origin}/" != request.host_url:
            abort(403)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(404)
    def refuse(_: Exception) -> Response:
        words = "There is nothing here. Open the whole link that `emodist rate` printed."
        return Response(words, 404, mimetype="text/plain")

    @app.errorhandler(sqlite3.Error)
    def report_failure(error: sqlite3.Error) -> tuple[dict[str, str], int]:
        return {"error": f"The study's file cannot be used: {error}."}, 503

    @app.get("/<secret>/rate")
    def rate() -> str:
        is_alone = settings["raters"] == [SOLE_RATER]
        return render_template(
            "rate.html",
            questionnaire=questionnaire,
            rater=None if is_alone else g.rater,
            progress=progress_path if is_alone else None,
        )

    @app.get("/<secret>/task")
    def task() -> dict[str, Any]:
        number = request.args.get("number", type=int)
        if number is not None and not _is_count(number):
            abort(400)
        return {"task": store.fetch_task(g.rater, number)._asdict()}

    @app.post("/<secret>/answer")
    def answer() -> tuple[dict[str, Any], int]:
        match request.json:
            case {"number": number, "revision": revision, "scores": scores} if (
                _is_count(number)
                and _is_count(revision)
                and (scores is None or questionnaire.accepts(scores))
            ):
                pass
            case _:
                abort(400)
        try:
            following = store.save(g.rater, number, revision, scores)
        except StaleAnswerError:
            return {"task": store.fetch_task(g.rater, number)._asdict(), "stale": True}, 409
        exporter.schedule()
        return {"task": following._asdict()}, 200

    @app.get("/<secret>/progress")
    def progress() -> str:
        if exporter.problem:
            exporter.schedule()
        assessment, is_fresh = monitor.poll()
        return render_template(
            "progress.html",
            tally=tally(store),
            paths=rater_paths,
            assessment=assessment,
            is_fresh=is_fresh,
            notices=exporter.list_notices(),
            output=exporter.target,
            min_shared=agreement.MIN_TEXTS,
        )

    return app


def _is_count(value: object) -> bool:
    return type(value) is int and 0 <= value < 1 << 31


def _is_own_name(requested: str, host: str) -> bool:
    """Another site could point a name of its own at this machine, but not a bare address."""
    name = urlsplit(f"//{requested}").hostname or ""
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return name in ("localhost", host.lower(), socket.gethostname().lower())
