"""Programs whose place in a fleet is known, and inputs and systems for them."""

from __future__ import annotations

import json
import random
from collections import defaultdict
from typing import Any

DEVICES = 7

Json = dict[str, Any]

# `{n}` is a small count, `{t}` and `{u}` are periods, `{agg}` is some aggregates, and `{x}` makes a name unique.
PER_DEVICE = [
    "select id, v from S(v > {n})",
    "select id, {agg} from S group by id",
    "select id, {agg} from S#time({t}) group by id",
    "select irstream id, kind, {agg} from S#time({t}) where v > 1 group by id, kind",
    "select id, v, {agg} from S#time({t}) group by id",
    "select irstream id, v, sum(w) from S#time({t}) group by id",
    "select rstream id, v from S#time({t})",
    "select id, {agg} from S#groupwin(id)#length({n}) group by id having count(*) > 1",
    "select id, {agg} from S#groupwin(id)#time({t}) group by id",
    "select id, kind, {agg} from S#groupwin(id, kind)#time_batch({t}) group by id, kind",
    "select id, {agg} from S#groupwin(id)#length_batch({n}) group by id",
    "select id, v - prev(1, v) as step from S#groupwin(id)#length(2)",
    "select irstream id, v from S#unique(id)",
    "select id, v from S#firstunique(id, kind)",
    "select s.id, s.v, t.level from S#time({t}) s, T#unique(id) t where s.id = t.id",
    "select s.id, t.level from S#groupwin(id)#length({n}) s left outer join T#time({t}) t on s.id = t.id",
    "select id, (select max(level) from T#time({t}) t where t.id = s.id) as most from S s",
    "select a.id, a.v, b.v from pattern [every a=S(v > 5) -> b=S(id = a.id, v < 3) where timer:within({t})]",
    "select a.id, a.v from pattern [every a=S(v > 4) -> (timer:interval({t}) and not T(id = a.id))]",
    "select * from S match_recognize (partition by id measures A.id as id, B.v as v pattern (A B) "
    "define B as B.v > A.v)",
    "create context C{x} partition by id from S; context C{x} select id, {agg} from S#time_batch({t})",
    "create context C{x} partition by id from S; context C{x} select id, {agg} from S#length({n}) "
    "output last every {t}",
    "create context C{x} initiated by S(v > 7) as s terminated after {t}; "
    "context C{x} select context.s.id, count(*) from S(id = context.s.id) output last when terminated",
    "insert into A{x} select id, avg(v) as a from S#time({t}) group by id; select * from A{x}(a > 4)",
]
SPLIT = [
    "select zone, {agg} from S#time_batch({t}) group by zone",
    "select zone, kind, {agg} from S(v > 1)#time_batch({t}) where w > 2 group by zone, kind having count(*) > 0",
    "select {agg} from S#time_batch({t}, 0L)",
    "select {agg} from S(v > 8)#time_batch({t}, 'FORCE_UPDATE')",
    "select id, first(v), last(w), min(zone), {agg} from S#time_batch({t}) group by id",
    "select zone, {agg} from S#time_batch({t}) group by zone order by zone desc",
    "select zone, kind, {agg} from S#time_batch({t}) group by rollup(zone, kind)",
    "insert into U{x} select zone, v, w from S; insert into U{x} select zone, level * 1.0 as v, level as w from T; "
    "select zone, {agg} from U{x}(w > 0)#time_batch({t}) group by zone",
    "select id, kind, {agg} from S [range {t} slide {t}] where v > 2 group by id, kind",
    "select zone, {agg} from S [range {u} slide {t}] group by zone",
    "select {agg} from S [range {t} slide {u}]",
    "select zone, count(distinct id), sum(distinct w), approx_distinct(kind), {agg} from S#time_batch({t}) "
    "group by zone",
]
FLEET_WIDE = [
    "select id, {agg} from S#length({n}) group by id",
    "select zone, {agg} from S#time({t}) group by zone",
    "select zone, median(v) from S#time_batch({t}) group by zone",
    "select zone, {agg} from S [range {u} slide {t}] group by zone output snapshot",
    "select id, {agg} from S#time({u}) group by id output last every {t}",
    "select id, avg(v) as a from S#time({t}) group by id order by a limit 2",
    "select id, sum(w) from S#time({t}) group by id output every {n} events",
    "select id, prior(1, v) from S",
    "select a.id, b.id from pattern [every (a=S(v > 8) -> b=S(id = a.id))]",
    "select s.id, t.id from S#lastevent s, T#lastevent t where s.zone = t.zone",
    "insert into A{x} select id, avg(v) as a from S#time({t}) group by id; select id, sum(a) from A{x}#length({n})",
    "insert into A{x} select id, max(w) as m from S#groupwin(id)#length(2) group by id; "
    "select sum(m), count(*) from A{x}#time_batch({t})",
    "create variable int x{x} = 0; on T set x{x} = level; select id, w + x{x} as shifted from S",
    "select count(*) from pattern [every timer:interval({u})]",
]
AGGREGATES = ["count(*)", "count(v)", "sum(v)", "sum(w)", "avg(v)", "avg(w)", "stddev(v)", "min(v)", "max(w)",
              "sum(v, w > 4)", "count(*, v > 5)"]


def fill(dice: random.Random, templates: list[str], key_type: str) -> str:
    lines = [f"create schema S(id {key_type}, zone string, kind int, v double, w int);",
             f"create schema T(id {key_type}, zone string, level int);"]
    for number, template in enumerate(templates):
        seconds = dice.choice([1, 2, 3, 5])
        lines.append(template.format(n=dice.randint(2, 5), t=f"{seconds} sec", u=f"{2 * seconds} sec", x=number,
                                     agg=", ".join(dice.sample(AGGREGATES, 3))) + ";")
    return "\n".join(lines) + "\n"


def events(dice: random.Random, key_type: str, count: int = 500) -> str:
    """Most share their millisecond with others, in no fixed order of devices, and many lie at the edge of a batch."""
    time = 1000
    lines = []
    for _ in range(count):
        if dice.random() < 0.25:
            time += dice.choices([1, 500, 499, 1000, 997, 9000], [6, 6, 2, 4, 1, 1])[0]
        device = dice.randrange(DEVICES)
        event: Json = {"id": device * 3 if key_type == "int" else f"node-{device}", "zone": f"z{device % 3}"}
        if dice.random() < 0.2:
            lines.append({"stream": "T", "time": time, "event": {**event, "level": dice.randrange(9)}})
            continue
        value = dice.choices([round(dice.uniform(0, 10), 1), None, "NaN", 1e30, 1e-30], [200, 6, 1, 1, 1])[0]
        event.update(kind=dice.randrange(2), v=value, w=dice.choice([None, *range(10)]))
        lines.append({"stream": "S", "time": time, "event": event})
    return "".join(json.dumps(line) + "\n" for line in lines)


def system(gateways: int = 3, areas: bool = False, latency: str = "2 s") -> Json:
    source: Json = {"at": "sensor", "rate": "1 Hz", "device_key": "id"}
    if areas:
        source["areas"] = {"zone": "gateway"}
    return {"nodes": {"sensor": {"profile": "rpi4", "count": DEVICES},
                      "gateway": {"profile": "rpi4", "count": gateways},
                      "cloud": {"profile": "server"}},
            "links": [{"from": "sensor", "to": "gateway", "type": "wifi"},
                      {"from": "gateway", "to": "cloud", "type": "ethernet"}],
            "sources": {"*": source},
            "outputs": {"*": {"to": "cloud", "max_latency": latency}}}


def by_output(text: str) -> dict[str, list[str]]:
    rows = defaultdict(list)
    for line in text.splitlines():
        rows[json.loads(line)["stream"]].append(line)
    return rows
