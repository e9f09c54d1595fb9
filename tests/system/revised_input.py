"""Random logs with revisions, the logs that they correct to, and the results that stand."""

import json
import random
from collections import Counter
from typing import Any

Line = dict[str, Any]
Standing = Counter[str]

SCHEMA = "create schema A(k int, v int, d double, s string); create schema B(k int, w int, tags string[]);\n"


def event(dice: random.Random, stream: str, keys: int) -> Line:
    key = dice.randrange(keys)
    if stream == "B":
        return {"k": key, "w": dice.randrange(10), "tags": dice.sample(["x", "y", "z"], dice.randrange(3))}
    return {"k": key, "v": dice.choice([None, *range(10)]), "d": round(dice.uniform(-5, 5), 2), "s": dice.choice("abc")}


def revised_log(seed: int, size: int, history: int, keys: int = 5) -> tuple[list[Line], list[Line]]:
    """A log of about `size` rows, many of one millisecond, with every kind of revision; and the same put right."""
    dice = random.Random(seed)
    log: list[Line] = []
    rows: list[Line] = []
    now = 5000

    def add(time: int, more: Line) -> None:
        stream = dice.choice("AAB")
        row = {"stream": stream, "time": time, "event": event(dice, stream, keys)}
        if dice.random() < 0.8:
            row["id"] = len(log) if seed % 2 else f"r{len(log)}"
        log.append({**row, **more})
        rows.append(row)

    def revise(row: Line) -> None:
        if "id" not in row or row["time"] < now - history:
            return
        if dice.random() < 0.5:
            row["event"] = event(dice, row["stream"], keys)
            log.append({**row, "kind": "replace"})
        else:
            rows[:] = [other for other in rows if other is not row]
            log.append({**(row if dice.random() < 0.5 else {"time": row["time"], "id": row["id"]}), "kind": "delete"})

    for count in range(size):
        now += dice.choice([0, 0, 1, 10, 20, 50, 100, 700 if dice.random() < 0.1 else 5])
        add(now, {})
        while rows and dice.random() < (0.4 if count < 6 else 0.06):
            back = dice.choice([30, 300, history])
            if dice.random() < 0.35:
                near = dice.choice(rows[-20:])["time"] if dice.random() < 0.4 else now - dice.randrange(back)
                add(max(near, now - history), dice.choice([{}, {"kind": "insert"}]))
            else:
                revise(dice.choice([row for row in rows if row["time"] >= now - back] or rows))
    for row in sorted(rows, key=lambda row: -int(row["time"]))[:seed % 3]:
        revise(row)
    rows.sort(key=lambda row: int(row["time"]))
    return log, [{key: row[key] for key in ("stream", "time", "event")} for row in rows]


def standing(results: list[Line]) -> Standing:
    """Each retraction has to repeat a result that stands."""
    rows: Standing = Counter()
    for result in results:
        row = dict(result)
        retracts = row.get("kind") == "retract"
        if retracts:
            del row["kind"]
        if "of" in row:
            row["kind"] = row.pop("of")
        text = json.dumps(row, sort_keys=True)
        assert not retracts or rows[text] > 0, f"this retracts what does not stand: {result}"
        rows[text] += -1 if retracts else 1
    return +rows


def parse(text: str) -> list[Line]:
    return [json.loads(line) for line in text.splitlines()]


# Each key by itself, so each has a timeline of its own.
KEYED = SCHEMA + """
    select irstream k, sum(v) as v, avg(d) as d, max(s) as s, count(distinct v) as n from A#time(500 msec) group by k;
    select k, v, prev(1, v) as before, median(d) as d from A#groupwin(k)#length(4) group by k;
    select k, sum(w) as w from B#groupwin(k)#time_batch(400 msec) group by k;
    select irstream a.k as k, a.v as v, b.tags as tags from A#time(300 msec) a, B#time(200 msec) b where a.k = b.k;
    select a.k as k, a.v as v, b.w as w from pattern [every a=A -> b=B(k = a.k, w > a.v) where timer:within(600 msec)];
    select a.k as k from pattern [every a=A(v > 6) -> (timer:interval(150 msec) and not B(k = a.k))];
    select * from A match_recognize (partition by k measures x.v as low, z.v as high pattern (x y* z)
        define y as y.v = x.v, z as z.v > x.v + 3);"""

# All keys together, and every state is forgotten in time, so a replay stops early.
FORGETFUL = SCHEMA + """
    select irstream s, sum(d) as d, min(v) as v, stddev(d) as spread from A#length(7) group by s;
    select s, count(*) as n from A#time_batch(300 msec) group by s;
    select irstream * from B#time(250 msec)#length(3);
    select irstream s, v from A#unique(s);
    select irstream v, d from A#time(400 msec)#sort(3, d desc);
    select irstream a.v as v, b.w as w from A#length(4) a left outer join B#length(3) b on a.v = b.w;
    select v, (select sum(w) from B#time(200 msec) where k = a.k) as w from A a;
    select a.v as v, b.w as w, c.s as s from pattern [every (a=A -> b=B -> c=A(v > a.v)) where timer:within(1 hour)];
    select a.s as s from pattern [every-distinct(a.s, 200 msec) a=A -> [2] B];
    select * from A match_recognize (measures x.v as x, y.v as y pattern (x y) define y as y.v > x.v);
    insert into Loud select k, v from A where v > 4;
    select count(*) as n, last(v) as v from Loud#time(350 msec) output last every 200 msec;"""

# Contexts, tables, variables and clocks that run from the start.
LASTING = SCHEMA + """
    create variable int level = 3;
    on B(w > 7) set level = k;
    select k, v, level from A(v > level);
    select s, sum(v) as total from A group by s output snapshot every 500 msec;
    create table Totals(k int primary key, n count(*));
    into table Totals select count(*) as n from A group by k;
    select k, Totals[k].n as n from B;
    create window Open#keepall as (k int, v int);
    insert into Open select k, v from A(v < 3);
    on B delete from Open where Open.k = B.k;
    select irstream count(*) as n from Open;
    create context Visit initiated by B(w < 3) as b terminated after 300 msec;
    context Visit select context.b.k as k, count(*) as n from A output last when terminated;
    select current_timestamp as at from pattern [every timer:interval(330 msec)];
    insert into Five select sum(v) as v from A#length_batch(5);
    select max(v) as v from Five#time_batch(700 msec);
    select 10 % v as rest from A;"""

# Work for each device, a split aggregate and a window of the fleet.
OF_FLEET = SCHEMA + """
    select irstream k, sum(v) as v from A#time(500 msec) group by k;
    select s, count(*) as n, max(v) as v from A#time_batch(400 msec, 0L) group by s;
    select sum(w) as w from B#time_batch(300 msec);
    select k, sum(v) as v from A#length(6);
    select a.k as k, b.w as w from pattern [every a=A -> b=B(k = a.k) where timer:within(400 msec)];"""

# One statement for each other kind of state.
VARIED = SCHEMA + """
    select irstream v from A#expr(current_count <= 4 and sum(v) < 20);
    select sum(v) as v from A#expr_batch(current_count >= 3 and sum(v) > 12);
    select irstream w from B#time_accum(90 msec);
    select count(*) as n from A#firsttime(700 msec);
    select count(*) as n from A#firstunique(k, s)#time(300 msec);
    select irstream k, v from A#rank(k, 3, v desc);
    select irstream v from A#timetolive(current_timestamp + 40 * k);
    select irstream w from B#length(2)#time(100 msec) retain-union;
    select avg(d) as d from A#time_length_batch(300 msec, 5);
    select first(v) as a, last(s) as b, window(v) as all_v, minby(d).s as low, avedev(d) as spread from A#length(4);
    select max(a.s) as s, count(*) as n from A#length(2) a, B#length(2) b where a.v > b.w;
    select prior(2, v) as v, rate(200 msec) as r from A;
    select s, k, sum(v) as v from A#time(200 msec) group by rollup(s, k) output all every 5 events;
    select k, v from A#time(150 msec) output snapshot every 400 msec order by v, k limit 3;
    select s, max(v) as v from A#length(9) group by s output first every 250 msec;
    select b.w as w, count(*) as n from B b unidirectional, A#keepall a where a.k = b.k and a.v = b.w;
    select approx_distinct(v) as n from A#time_batch(500 msec, 0L);
    select x.countOf() as n from pattern [every (x=A until B) or every (A(v = 1) and B(w = 1))];
    select * from A#time(400 msec) match_recognize (measures x.v as x, count(y.v) as n pattern (x y*)
        interval 100 msec define x as x.v > 6, y as y.v < 7);
    create window Last#unique(k) as (k int, total int);
    on A merge Last where Last.k = A.k when matched and A.v = 0 then delete
        when matched then update set total = A.v when not matched then insert select k, v as total;
    select irstream k, total from Last;
    create context Both context Day start B(w > 6) end after 500 msec, context Key partition by s from A;
    context Both select s, sum(v) as v from A#length(3);"""
