"""Listens on a port and runs the application in uvicorn, in one process or several."""

import gc
import os
import signal
import socket
import ssl
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from fastapi import FastAPI
from platformdirs import user_state_path
from uvicorn.supervisors import Multiprocess

from privkit.errors import InputError, PrivkitError, UsageError
from privkit.service.access import load_tokens
from privkit.service.app import create_app
from privkit.service.config import Config
from privkit.service.jobs.store import JobStore
from privkit.service.metrics import SHARED_FOLDER_VARIABLE
from privkit.service.policies import open_policies
from privkit.service.state import Service, Setup

_SECONDS_TO_FINISH = 20
# A small request waits this long for a large one's thread many times over. Python's is 0.005.
_SECONDS_A_TURN = 0.0005


@dataclass(frozen=True, kw_only=True)
class Listening:
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    tls_cert: Path | None = None
    tls_key: Path | None = None
    access_log: bool = False


def serve(config: Config, listening: Listening, say: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `say` is told the address, and the token if one is made."""
    _check_tls(listening)
    with _listen(listening.host, listening.port) as listener:
        address, port = listener.getsockname()[:2]
        exposed = not ip_address(address).is_loopback
        jobs_folder = config.jobs_folder or _default_jobs_folder(port, config)
        tokens = load_tokens(config.tokens, exposed=exposed)
        setup = Setup(config, open_policies(config), tokens, jobs_folder)

        if listening.workers == 1:
            options = _options(_loaded_app(setup), listening)
        else:
            Service(setup)  # A fault is reported once, before any worker starts.
            options = _options(partial(_loaded_app, setup), listening, factory=True)

        host = f"[{listening.host}]" if ":" in listening.host else listening.host or address
        url = f"{'https' if listening.tls_cert else 'http'}://{host}:{port}"
        if exposed and not listening.tls_cert:
            say(
                "Warning: beyond loopback, use --tls-cert or a TLS proxy, or text travels in clear."
            )
        if tokens.made:
            say(f"Token: {tokens.made}\nPage: {url}/#token={tokens.made}")
        # uvicorn raises the signal again after its shutdown, which then ends as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            say(f"Serving on {url}")
            if listening.workers == 1:
                uvicorn.Server(options).run([listener])
            else:
                with _shared_metrics():
                    Multiprocess(options, sockets=[listener]).run()


def _default_jobs_folder(port: int, config: Config) -> Path:
    """By port, so that two servers never take each other's jobs. Those of other ports are swept."""
    home = user_state_path("privkit")
    for folder in home.glob("jobs-*"):
        with suppress(InputError):
            JobStore(folder, config.limits).sweep_unserved()
    return home / f"jobs-{port}"


def _loaded_app(setup: Setup) -> FastAPI:
    app = create_app(setup)
    gc.freeze()  # Otherwise each full collection walks all that was loaded, and stalls requests.
    sys.setswitchinterval(_SECONDS_A_TURN)
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise PrivkitError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _check_tls(listening: Listening) -> None:
    if listening.tls_cert:
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(listening.tls_cert, listening.tls_key, password="")
        except ssl.SSLError:
            raise InputError(
                "--tls-cert and --tls-key must be a PEM certificate and its unencrypted key"
            ) from None
    elif listening.tls_key:
        raise UsageError("--tls-key needs --tls-cert")


def _options(app: Any, listening: Listening, *, factory: bool = False) -> uvicorn.Config:
    level = "INFO" if listening.access_log else "WARNING"
    return uvicorn.Config(
        app,
        factory=factory,
        workers=listening.workers,
        ssl_certfile=listening.tls_cert,
        ssl_keyfile=listening.tls_key,
        ws="none",
        lifespan="on",
        access_log=False,  # It would log query strings.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        timeout_worker_healthcheck=60,
        log_config={
            "version": 1,
            "disable_existing_loggers": False,
            "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
            "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
            "loggers": {
                "uvicorn": {"handlers": ["stderr"], "level": "WARNING"},
                "privkit.service": {"handlers": ["stderr"], "level": level},
                "python_multipart": {"level": "CRITICAL"},  # It quotes bytes of a broken upload.
            },
        },
    )


@contextmanager
def _shared_metrics() -> Iterator[None]:
    with TemporaryDirectory(prefix="privkit-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        try:
            yield
        finally:
            del os.environ[SHARED_FOLDER_VARIABLE]
