import datetime
import socket
import ssl
from ipaddress import ip_address
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from privkit import UsageError
from privkit.service.access import load_tokens


def test_it_starts_on_loopback_with_a_new_token_and_finishes_requests_on_sigterm(
    running, wait_for, tmp_path
):
    with running(tmp_path, variables={}) as server:
        assert server.url.startswith("http://127.0.0.1:")
        token = server.log.partition("Token: ")[2].split()[0]
        address, body = ("127.0.0.1", urlsplit(server.url).port), b'{"text": "a@example.org"}'
        with socket.create_connection(address, timeout=60) as connection:
            connection.sendall(
                f"POST /v1/scrub HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
                "Expect: 100-continue\r\n\r\n".encode()
            )
            assert b"100 Continue" in connection.recv(100)
            server.process.terminate()

            def has_stopped_listening():
                with socket.socket() as probe:
                    return probe.connect_ex(address)

            wait_for(has_stopped_listening)
            connection.sendall(body)
            assert b"<EMAIL_ADDRESS>" in b"".join(iter(lambda: connection.recv(1000), b""))
        assert server.process.wait() == 0
        assert "Traceback" not in server.log


def test_the_example_config_is_served_over_tls(running, tmp_path, examples):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    (tmp_path / "cert").write_bytes(certificate.public_bytes(pem))
    (tmp_path / "key").write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
    options = ["--tls-cert", tmp_path / "cert", "--tls-key", tmp_path / "key"]
    options += ["--config", examples / "service.yaml"]
    variables = {"ANALYST_TOKEN": "analyst-token", "PRIVKIT_LEDGER": str(tmp_path / "ledger")}
    trust = ssl.create_default_context(cafile=tmp_path / "cert")
    with (
        running(tmp_path, *options, variables=variables) as server,
        server.client("analyst-token", verify=trust) as analyst,
    ):
        assert server.url.startswith("https://")
        assert "Token" not in server.log
        assert analyst.get("/v1/tables").json()[0]["name"] == "purchases"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("version: 2", "needs a newer privkit"),
        ("limits: {body: 5}", "limits.body: no such setting"),
        ("tokens: {a: {token: hunter2, scopes: [scrub]}}", "tokens.a.token: no such setting"),
        ("tokens: {a: {scopes: [scrub]}}", "give either env or sha256"),
        ("tokens: {a: {env: NO_SUCH_VARIABLE, scopes: [scrub]}}", "set the variable NO_SUCH"),
        ("tokens: {a: {env: A, scopes: [stats], tables: [t]}}", "'t' is not among the tables"),
        ("policies: {p: {operator: encrypt}}", "policy p: the encrypt operator needs a key"),
        ("tables: {t: {path: t.csv, budget: b, unit: id}}", "has no budget 'b'"),
    ],
)
def test_a_bad_config_stops_the_start(cli, tmp_path, config, message):
    (tmp_path / "bad.yaml").write_text(config)
    result = cli("serve", "--port", 0, "--config", tmp_path / "bad.yaml", "--model", "none")
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert "hunter2" not in result.output


def test_a_taken_port_is_reported(cli, server):
    result = cli("serve", "--port", urlsplit(server.url).port)
    assert (result.exit_code, "cannot listen on 127.0.0.1" in result.stderr) == (1, True)


def test_a_short_token_is_for_loopback_only(monkeypatch):
    monkeypatch.setenv("PRIVKIT_TOKEN", "short")
    assert load_tokens({}, exposed=False).caller(b"bearer short")
    with pytest.raises(UsageError, match="16 characters"):
        load_tokens({}, exposed=True)
