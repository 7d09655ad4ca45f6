"""The operator's entrypoint."""

import logging

from settings import flags


def main() -> None:
    loaded = flags.parse_detailed()
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s")

    # kopf and the client are slow to import. `--help` and Tab have ended by now.
    import controller

    controller.run(loaded)


if __name__ == "__main__":
    main()
