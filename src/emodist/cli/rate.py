"""`emodist rate`"""

import logging
import shlex
import signal
import socket
import sqlite3
import threading
import webbrowser
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from ipaddress import ip_address
from typing import Any

from waitress.server import create_server

from emodist.cli.common import say
from emodist.corpus.layout import Layout
from emodist.corpus.output import require_writable
from emodist.corpus.source import Lines, Source
from emodist.errors import InputError
from emodist.files import hold_lock
from emodist.rating.export import Exporter
from emodist.rating.progress import Monitor, tally
from emodist.rating.server import list_paths, make_app
from emodist.rating.store import Store
from emodist.rating.study import READING, SETTINGS, SOLE_RATER, STRATA, open_study

_MAX_REQUEST = 1 << 16  # bytes


def run(options: Namespace) -> None:
    output, store = options.output, Store(options.output.with_suffix(".sqlite"))
    require_writable(output, [options.file])
    if output.exists() and not store.path.exists():
        raise InputError(
            f"{output} exists, and {store.path}, from which `rate` would go on with it, does not. "
            "Choose another -o: fit, evaluate and compare take several files of ratings."
        )
    with ExitStack() as stack:
        try:
            stack.enter_context(hold_lock(store.path, timeout=0))
        except TimeoutError:
            raise InputError(f"{output} is being rated already, in another window.") from None
        try:
            say(*open_study(store, options.file, _get_given_settings(options)))
        except sqlite3.Error as error:
            raise InputError(f"{store.path} cannot be used: {error}.") from error
        exporter = Exporter(store, output)
        exporter.write()  # a kill may have left it one rating behind
        say(*exporter.list_notices())
        with closing(exporter), _listen(options, store) as listener:
            _serve(listener, options, store, exporter)
    say(*exporter.list_notices(), *_describe_next_steps(options, store))


def _get_given_settings(options: Namespace) -> dict[str, Any]:
    given = {name: x for name, x in vars(options).items() if name in SETTINGS and x is not None}
    if given.get("instructions", "").lower().endswith(".txt"):
        given["instructions"] = "".join(Lines(Source(given["instructions"]), None)).strip()
    return given


def _listen(options: Namespace, store: Store) -> socket.socket:
    """On the same port as last time, so that the raters' links and open pages still work."""

    def listen_on(port: int) -> socket.socket:
        family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        listener = socket.create_server((options.host, port), family=family)
        store.update_settings(port=listener.getsockname()[1])
        return listener

    if not options.port and (last := store.read_settings().get("port")):
        with suppress(OSError):
            return listen_on(last)
        say(f"Port {last} cannot be used this time, so the links are new.")
    try:
        return listen_on(options.port or 0)
    except OSError as error:
        raise InputError(f"{error.strerror}. Give another --host or --port.") from error


def _serve(listener: socket.socket, options: Namespace, store: Store, exporter: Exporter) -> None:
    app = make_app(store, exporter, Monitor(store), options.host)
    server = create_server(app, sockets=[listener], max_request_body_size=_MAX_REQUEST)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no fault
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    address, port = ip_address(listener.getsockname()[0]), listener.getsockname()[1]
    name = socket.gethostname() if address.is_unspecified else options.host
    site = f"http://{f'[{name}]' if ':' in name else name}:{port}"
    raters, progress = list_paths(store)
    titles = {"Rate" if x == SOLE_RATER else f"For {x}": path for x, path in raters.items()}
    if not address.is_loopback:
        say("Other machines can reach these pages, unencrypted. Use a network that you trust.")
    say("Each rating is saved at once. Press Ctrl+C to stop; the same command goes on from there.")
    for title, path in (titles | {"Progress": progress}).items():
        print(f"{title}: {site}{path}", flush=True)
    if not options.no_browser:  # in a thread, as some browsers keep their caller waiting
        link = site + raters.get(SOLE_RATER, progress)
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    server.run()  # until Ctrl+C


def _describe_next_steps(options: Namespace, store: Store) -> list[str]:
    settings, (rated, drawn, _) = store.read_settings(), tally(store)
    if not rated:
        return ["No text is rated yet."]
    output = shlex.quote(str(options.output))
    lines = [f"{rated:,} of {drawn:,} texts are rated, in {options.output}. Next:"]
    lines.append(f"  emodist fit {output} -o model")
    strata = [f"--{x} {shlex.quote(settings[x])}" for x in STRATA if settings[x]]
    if strata and settings["choose"] == "random":
        needed = {x: settings.get(x) for x in READING if (x, settings.get(x)) != ("text", "text")}
        reading = Layout.from_settings(needed).format_options()
        words = [shlex.quote(options.file), *strata, reading, "--rated", output]
        lines.append(f"  emodist compare {' '.join(filter(None, words))}")
    return lines
