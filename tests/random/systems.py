"""Random system files."""

from random import Random

from events import DEVICES, Json, promises


def chain(dice: Random, nodes: Json, links: list[Json], source: Json) -> Json:
    names = list(nodes)
    return {"nodes": nodes,
            "links": [{"from": sender, "to": receiver, "type": "ethernet", **link}
                      for sender, receiver, link in zip(names, names[1:], links)],
            "sources": {"*": {"at": names[0], "rate": "4 Hz", **source}},
            "outputs": {"*": {"to": names[-1], "max_latency": dice.choice(["1 s", "20 s"])}}}


def link_of_rows(dice: Random) -> Json:
    choices: Json = {"codec": ["plain", "light", "strong"], "payload": ["24 B", "244 B"], "restart_every": [1, 5],
                     "check_bytes": [0, 1, 4]}
    return {key: dice.choice(values) for key, values in choices.items() if dice.random() < 0.3}


def link_of_columns(dice: Random) -> Json:
    return {"codec": dice.choice(["adaptive", "adaptive", "none", "elias-delta", "delta", "run-length", "bitmap",
                                  "dictionary", "rice", "zstd"])}


def servers(dice: Random) -> Json:
    """Three in a row, or two that each have a source and send to the third."""
    system = chain(dice, dict.fromkeys("abc", {"profile": "server"}), [link_of_rows(dice), link_of_rows(dice)], {})
    if dice.random() < 0.3:
        system["sources"]["B"] = {"at": "b"}
        system["links"][0]["to"] = dice.choice("bc")
    return system


def servers_with_columns(dice: Random) -> Json:
    return chain(dice, dict.fromkeys("ab", {"profile": "server"}), [link_of_columns(dice)], {})


def board(dice: Random, lines: list[Json]) -> Json:
    """A microcontroller with the memory of the emulated board."""
    nodes = {"a": {"profile": "nrf52840", "ram": "3 MiB", "flash": "4 MiB"}, "b": {"profile": "server"}}
    return chain(dice, nodes, [{}], promises(lines))


def fleet(dice: Random) -> Json:
    nodes = {"a": {"profile": "rpi4", "count": DEVICES}, "b": {"profile": "rpi4", "count": dice.randint(2, 3)},
             "c": {"profile": "server"}}
    areas = {"areas": {"z": "b"}} if dice.random() < 0.5 else {}
    return chain(dice, nodes, [{}, {}], {"device_key": "k", **areas})
