"""`hardwon`, and `python -m hardwon`."""

from hardwon.garbage import collect_rarely


def main() -> None:
    collect_rarely()
    from hardwon import cli

    cli.main()


if __name__ == "__main__":
    main()
