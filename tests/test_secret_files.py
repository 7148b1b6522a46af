from pathlib import Path

from hardwon.secret_files import is_secret

SECRET = """
    .env svc/.env a/b/c/.env.production svc/.ENV svc/prod.env .envrc .envs/live/django home/.ssh/config
    .aws/credentials web/.npmrc .netrc deploy/id_ed25519 lib/.git/config .git/modules/a/b/config
    .docker/config.json infra/terraform.tfstate tls/server.key tls/both.pem
"""
ORDINARY = """
    .env.example svc/.env.local.sample .envoy environment.py env/bin/python config .git/HEAD
    .git/refs/heads/config .docker/Dockerfile deploy/id_ed25519.pub tls/chain.pem talk.key
"""


def test_secret_files_are_known_at_any_depth_and_their_look_alikes_are_not(tmp_path: Path) -> None:
    secret, names = SECRET.split(), (SECRET + ORDINARY).split()
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(
            f"-----BEGIN {'RSA PRIVATE KEY' if name in secret else 'CERTIFICATE'}-----"
        )
    assert [name for name in names if is_secret(tmp_path / name, tmp_path)] == secret


def test_what_is_named_exactly_is_not_secret() -> None:
    assert not is_secret(Path("/app/.env"), Path("/app/.env"))
    assert not is_secret(Path("/app/.aws/config"), Path("/app/.aws"))
    assert is_secret(Path("/app/.git/config"), Path("/app/.git"))
