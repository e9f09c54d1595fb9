"""The workloads, by table. Each reads the stream `S`."""

from dataclasses import dataclass

from memory.streams import GRID, NULL_TRADES, ROAD, TASKS, TRADES, WRIST, Stream, keyed


@dataclass(frozen=True)
class Workload:
    name: str
    stream: Stream
    text: str
    #: The same in EPL, where the text is streaming SQL.
    epl: str | None = None


STATISTICS = "select house, count(*) as n, avg(value) as mean, max(value) as peak"

# Q1 to Q6 are the queries of CompressStreamDB, with a row for each event.
STANDARD = [
    Workload("steps", WRIST, """
        insert into Force select Math.pow(x*x + y*y + z*z, 0.5) as f, ts from S where vibe = 0;
        insert into Step select ts from Force
          match_recognize (measures A.ts as ts pattern (A B) define A as A.f > 1100, B as B.f <= 1100);
        select count(*) as steps from Step#time_batch(120 sec);"""),
    Workload("filter", GRID, "select ts, value * 0.001 as kw from S(value > 50);"),
    Workload("Q1", GRID, "select ts, avg(value) as mean from S#length(1024);"),
    Workload("Q2", GRID, """
        select ts, plug, household, house, avg(value) as mean from S#length(1024) group by plug, household, house;"""),
    Workload("Q3", ROAD, """
        insert into Seg select ts, vehicle, speed, highway, lane, direction, cast(position / 5280, int) as seg from S;
        select distinct L.ts, L.vehicle, L.speed, L.highway, L.lane, L.direction, L.seg
          from Seg#length(30) as A, Seg#unique(vehicle) as L where A.vehicle = L.vehicle;"""),
    Workload("Q4", ROAD, """
        select ts, avg(speed) as mean, highway, lane, direction
          from S#length(1024) group by highway, lane, direction;"""),
    Workload("Q5", TASKS, "select ts, category, sum(cpu) as total from S#length(512) group by category;"),
    Workload("Q6", TASKS, """
        select ts, eventType, userId, max(disk) as peak from S#length(512) group by eventType, userId;"""),
    Workload("time batch", GRID, f"{STATISTICS} from S#time_batch(1 sec) group by house;"),
    Workload("batch by context", GRID, f"""
        create context Slot start @now end after 1 sec;
        context Slot {STATISTICS} from S group by house output snapshot when terminated;"""),
    Workload("followed by", ROAD, """
        select a.vehicle as vehicle, b.ts as ts from pattern [
          every a=S(speed >= 90) -> b=S(vehicle = a.vehicle, speed < 30) where timer:within(2 sec)];"""),
]

FAMILIES = [Workload(name, TRADES, text) for name, text in {
    "length window, by group": "select id, avg(price) as p, max(price) as m from S#length(1000) group by id;",
    "time window, by row": "select ts, id, sum(volume) as v, min(price) as m from S#time(1 sec) group by id;",
    "time window, by group": "select id, sum(price) as v, count(*) as n from S#time(1 sec) group by id;",
    "event-time window": "select ts, id, avg(price) as p from S#ext_timed(ts, 1 sec) group by id;",
    "event-time batch": "select id, first(price) as o, last(price) as c from S#ext_timed_batch(ts, 1 sec) group by id;",
    "length batch of rows": "select id, price from S#length_batch(100);",
    "window for each key": "select ts, id, avg(price) as p from S#groupwin(id)#length(20) group by id;",
    "unique window": "select sum(price) as total from S#unique(id);",
    "sort window": "select sum(volume) as v from S#sort(100, price desc);",
    "no window": "select id, sum(price) as total, count(*) as n from S group by id;",
    "remove stream": "select irstream id, price from S#length(100);",
    "deviation, having": """
        select ts, id, stddev(price) as s from S#length(2000) group by id having stddev(price) > 15;""",
    "median": "select median(price) as m from S#length(500);",
    "count distinct": "select count(distinct id) as n from S#length(100);",
    "rollup": "select side, id, sum(volume) as v from S#length(1000) group by rollup(side, id);",
    "prev and prior": "select price - prev(1, price) as a, price - prior(2, price) as b from S#length(10);",
    "equality join": """
        select a.id, a.price - b.price as gap
          from S(side = 0)#length(200) as a, S(side = 1)#length(200) as b where a.id = b.id;""",
    "outer join": """
        select a.id, b.price from S(side = 0) as a unidirectional
          left outer join S(side = 1)#unique(id) as b on a.id = b.id;""",
    "range join": """
        select a.id, b.id as other from S(side = 0)#length(2000) as a, S(side = 1)#length(2000) as b
          where b.price between a.price and a.price + 0.02;""",
    "correlated subquery": """
        select id from S as s where volume > (select avg(volume) from S#length(1000) as w where w.id = s.id);""",
    "range subquery": """
        select id, (select count(*) from S(side = 1)#length(2000) as w
          where w.price > s.price and w.price < s.price + 0.1) as n from S(side = 0) as s;""",
    "pattern with not": """
        select a.id from pattern [every a=S(volume > 900) -> (timer:interval(20 msec) and not S(id = a.id))];""",
    "match_recognize": """
        select * from S match_recognize (partition by id measures A.price as top, last(B.price) as bottom
          pattern (A B+ C) define B as B.price < prev(B.price), C as C.price > prev(C.price));""",
    "keyed context": """
        create context ById partition by id from S;
        context ById select id, avg(price) as p from S#length(10);""",
    "named window": """
        create window W#unique(id) as (id int, price double);
        insert into W select id, price from S(side = 0);
        on S(side = 1) as s select w.price - s.price as gap from W as w where w.id = s.id;""",
    "merge into a table": """
        create table T(id int primary key, total long);
        on S as s merge T as t where t.id = s.id
          when matched then update set total = total + s.volume
          when not matched then insert select s.id as id, cast(s.volume, long) as total;
        select id, T[id].total as total from S(volume > 990);""",
    "aggregate into a table": """
        create table T(id int primary key, total sum(double));
        into table T select sum(price) as total from S group by id;
        select id, T[id].total as total from S(volume > 990);""",
    "output snapshot": "select id, avg(price) as p from S#time(2 sec) group by id output snapshot every 500 msec;",
    "output last": "select id, sum(volume) as v from S#length(1000) group by id output last every 500 msec;",
    "order by and limit": """
        select id, sum(volume) as v from S#time_batch(100 msec) group by id order by sum(volume) desc limit 5;""",
    "strings": """
        select symbol.toLowerCase() || '!' as s, symbol.length() as n from S where symbol like 'SYM00%';""",
    "string keys": "select ts, symbol, avg(price) as p from S#length(1000) group by symbol;",
    "enumeration methods": "select window(price).where(p => p > 75).sumOf() as high from S#length(16);",
}.items()] + [
    Workload("nulls", NULL_TRADES, "select ts, id, avg(price) as p, max(price) as m from S#length(1000) group by id;"),
    Workload("hopping, in SQL", TRADES, "select id, sum(price) as p from S [range 8000 slide 2000] group by id;",
             "select id, sum(price) as p from S#length(8000) group by id output snapshot every 2000 events;"),
]

# Under the driver's settings Esper gives no rows for it.
OURS_ALONE = {"rollup"}

KEYS = [Workload(f"{keys:,} keys, {'skewed' if skewed else 'uniform'}, {name}", keyed(keys, skewed, scale), text)
        for keys, scale in [(4, 1), (10_000_000, 8)] for skewed in (False, True)
        for name, text in [("no window", "select k, sum(v) as total from S group by k;"),
                           ("sliding", "select ts, k, sum(v) as total from S#length(100000) group by k;")]]


def many(statements: int, name: str, text: str) -> Workload:
    return Workload(f"{statements} {name}", TRADES, "\n".join(text.format(n=n) for n in range(statements)))


STATEMENTS = [many(statements, name, text) for statements in (1, 500) for name, text in [
    ("filters by equality", "select ts, price from S(id = {n}, volume > 500);"),
    ("averages, each of one key", "select avg(price) as p from S(id = {n})#length(50);")]]

TABLES = {"Standard queries": STANDARD, "Families of constructs": FAMILIES, "Keys": KEYS, "Statements": STATEMENTS}
