"""duckdb_driver.py EVENTS.csv SQL SAMPLES: times one query of the table `E` on one thread, and prints JSON."""

import importlib
import json
import statistics
import sys
import time

COLUMNS = ("{ts: 'bigint', value: 'float', cpu: 'float', disk: 'float', category: 'int', event_type: 'int', "
           "usr: 'int'}")


def main(path: str, query: str, samples: str) -> None:
    database = importlib.import_module("duckdb").connect(config={"threads": 1})

    def cpu_seconds(statement: str) -> float:
        def once() -> float:
            begin = time.process_time()
            database.execute(statement).fetchall()
            return time.process_time() - begin
        return statistics.median(once() for _ in range(int(samples)))

    quoted = path.replace("'", "''")
    source = f"select * from read_csv('{quoted}', header = true, auto_detect = false, columns = {COLUMNS})"
    from_csv = cpu_seconds(f"copy (with E as ({source}) {query}) to 'out.csv'")
    database.execute(f"create table E as {source}")
    # Summing the results keeps them from being skipped, and costs less than storing them.
    summary = f"select count(*), sum(result::double) from ({query})"
    results, total = database.execute(summary).fetchone()
    print(json.dumps({"csv_s": from_csv, "memory_s": cpu_seconds(summary), "results": results, "total": total}))


if __name__ == "__main__":
    main(*sys.argv[1:])
