"""Shared streams: what their owner and others may do, by every route."""

import json
import shutil
import sqlite3
import unittest
from contextlib import closing
from typing import Any

from servers import Field, wait_for
from workbench import EPLC, Result, Workbench

ADAS = """
    @Keep(1 day) create schema Temp(room string, celsius double);
    @Keep(1 day) insert into Warm select room, celsius from Temp where celsius > 25;
    create window Recent#time(1 min) as Warm;
    insert into Recent select * from Warm;
    create table Totals(room string primary key, n count(*));
    into table Totals select count(*) as n from Temp group by room;
    create variable int most = 3;
    create context Rooms partition by room from Temp;
    create expression latest { (select celsius from Temp#lastevent) };
    @virtual insert into Tick select 1 as one from pattern [every timer:interval(1 sec)];
    @name('taken') on Temp(celsius < 0) select and delete Recent.room as room from Recent;
    @Keep(1 day) @name('secret') select * from Temp;"""
NAMES = ["Temp", "Warm", "Recent", "Totals", "most", "Rooms", "latest", "Tick"]
MINE = "create schema Mine(room string, celsius double);\n"
READS = ["select * from Temp", "select (select max(celsius) from Temp#keepall) from Mine",
         "select * from pattern [every Mine -> Temp]", "select * from Mine#lastevent, Temp#lastevent",
         "create schema Copy copyfrom Temp", "on Mine select Recent.room from Recent",
         "select Totals[room].n from Mine",
         "select most + 1 as more from Mine", "context Rooms select count(*) from Mine", "select latest from Mine",
         "create context Own initiated by Temp terminated after 1 sec", "select * from acme.Temp", "select * from Tick",
         "@Load(past: Temp) create table Old(room string primary key)"]
CHANGES = ["insert into Temp select * from Mine", "insert into acme.Warm select * from Mine",
           "insert into Recent select * from Mine", "update istream Temp set celsius = 0", "on Mine delete from Recent",
           "on Mine update Recent set celsius = 0", "on Mine select and delete Recent.room from Recent",
           "on Mine merge Totals when matched then delete", "insert into Totals select room from Mine",
           "into table Totals select count(*) as n from Mine group by room", "on Mine set most = 4",
           "select * from Mine output when true then set most = 4", "create schema Child() inherits Temp",
           "create unique index One on Recent(room)", "on Mine insert into Warm select * where true",
           "create schema Warm(room string)", "create variable int most = 4", "@name('secret') select * from Mine",
           "@Summary(Warm, every: 1 sec, keep: 1 day) create schema Other(x int)"]


class Catalogue(Workbench):
    PUBLISHED = ADAS

    def setUp(self) -> None:
        super().setUp()
        self.write("ada.epl", self.PUBLISHED)
        self.do("ada", "publish", "ada.epl")

    def do(self, user: str, *command: object) -> Result:
        return self.succeed(EPLC, *command, "--catalogue", "plant.db", "--as", user, cwd=self.folder)

    def deny(self, reason: str, user: str, *command: object) -> None:
        self.refuse(reason, EPLC, *command, "--catalogue", "plant.db", "--as", user, cwd=self.folder)

    def query(self, text: str) -> str:
        return self.write("bo.epl", text).name

    def streams(self, user: str) -> dict[str, Any]:
        return {row["name"]: row for row in map(json.loads, self.do(user, "streams", "--json").stdout.splitlines())}


class Rules(Catalogue):
    def test_each_way_of_reading_needs_a_share(self) -> None:
        for statement in READS:
            with self.subTest(statement):
                self.deny("is not shared with bo", "bo", "check", self.query(MINE + statement))
        self.do("ada", "share", *NAMES, "--with", "bo")
        every = self.query(MINE + ";\n".join(READS))
        self.do("bo", "check", every)
        self.deny("is not shared with cy", "cy", "check", every)

    def test_no_share_allows_a_change(self) -> None:
        self.do("ada", "share", *NAMES)
        for statement in CHANGES:
            with self.subTest(statement):
                self.deny("belongs to ada, who alone", "bo", "publish", self.query(MINE + statement))
        for command in ("withdraw", "share", "unshare"):
            self.deny("belongs to ada", "bo", command, "Warm")
        self.assertEqual({row["owner"] for row in self.streams("ada").values()}, {"ada"})

    def test_the_listing(self) -> None:
        self.do("ada", "share", "Warm")
        self.do("bo", "publish", self.query("insert into Hot select room from Warm(celsius > 30)"))
        own = self.streams("ada")
        self.assertEqual([own[name]["kind"] for name in ("Temp", "Tick", "Warm")],
                         ["primitive", "virtual", "generated"])
        self.assertEqual([own["Warm"][key] for key in ("fields", "parents", "shared_with", "derived_by")],
                         [["room string", "celsius double"], ["Temp"], ["*"], ["bo"]])
        self.assertEqual(own["Hot"],
                         {"format": 1, "name": "Hot", "kind": "generated", "owner": "bo", "readable": False})

    def test_an_owner_is_told_of_those_who_derive(self) -> None:
        self.write("more.epl", "insert into Shared select room, celsius from Temp")
        self.do("ada", "publish", "more.epl")
        self.do("ada", "share", "Shared")
        self.do("bo", "publish", self.query("insert into Hot select room from Shared; select * from Hot"))
        self.deny("bo.epl:1 of bo: Hot", "ada", "withdraw", "Shared")
        self.deny("bo.epl:1 of bo: Hot", "ada", "unshare", "Shared")
        self.write("more.epl", "insert into Shared select celsius from Temp")
        self.deny("would lose 'Shared'", "ada", "publish", "more.epl")
        self.write("more.epl", "insert into Shared select room, celsius, 1 as extra from Temp")
        self.do("ada", "publish", "more.epl")
        self.do("bo", "check", self.write("next.epl", "select extra from Shared; select * from Hot"))
        self.assertIn("bo.epl:1 of bo", self.do("ada", "withdraw", "Shared", "--force").stderr)
        self.assertFalse({"Shared", "Hot"} & set(self.streams("ada")))
        self.do("cy", "publish", self.write("cy.epl", "create schema Shared(x int)"))
        self.assertFalse(self.streams("bo")["Shared"]["readable"])

    def test_a_file_of_another_kind_or_format_is_refused(self) -> None:
        with closing(sqlite3.connect(self.folder / "plant.db")) as database:
            database.execute("PRAGMA user_version = 2")
            self.deny("has format 2", "ada", "streams")
            database.execute("PRAGMA application_id = 0")
        self.deny("is not a catalogue", "ada", "publish", "ada.epl")

    def test_with_certificates_a_name_must_be_proved(self) -> None:
        self.succeed(EPLC, "ca", "-o", "keys", "operator:ada", "operator:bo", cwd=self.folder)
        self.succeed(EPLC, "ca", "-o", "other", "operator:ada", cwd=self.folder)
        self.do("operator:ada", "share", "Warm", "--keys", "keys")
        self.deny("give --keys", "ada", "share", "Temp")
        self.deny("another authority", "ada", "share", "Temp", "--keys", "other")
        shutil.copy(self.folder / "keys/ca.pem", self.folder / "other/ca.pem")
        self.deny("is not accepted", "ada", "share", "Temp", "--keys", "other")
        for suffix in ("pem", "key"):
            shutil.copy(self.folder / f"keys/operator:bo.{suffix}", self.folder / f"other/operator:ada.{suffix}")
        self.deny("certificate of 'operator:bo'", "ada", "share", "Temp", "--keys", "other")
        self.do("bo", "check", self.query("select * from Warm"), "--keys", "keys")


class Deriving(Catalogue):
    def test_a_run_gets_the_shared_rows_and_no_others(self) -> None:
        self.write("temp.csv", "ts,room,celsius\n1,a,30\n2,b,20\n3,a,-1\n")
        self.do("ada", "run", "ada.epl", "--input", "Temp=temp.csv", "--keep", "past.db")
        self.do("ada", "share", "Warm", "Recent")
        for stream, source in (("Recent", ["--input", "Temp=temp.csv"]), ("Warm", ["--past", "past.db"])):
            done = self.do("bo", "run", self.query(f"select room from {stream}"), *source)
            self.assertEqual(done.stdout, '{"stream":"out1","time":1,"event":{"room":"a"}}\n')
        for text in ("select * from Temp", "select * from secret", "create schema secret(room string)"):
            self.deny("belongs to ada", "bo", "run", self.query(text), "--past", "past.db")

    def test_a_stream_with_no_sink_flows_to_the_catalogues_node(self) -> None:
        self.do("ada", "share", "Warm")
        self.write("system.json", json.dumps({
            "catalogue": "cloud", "nodes": {"edge": {"profile": "rpi4"}, "cloud": {"profile": "server"}},
            "links": [{"from": "edge", "to": "cloud", "type": "ethernet"}],
            "sources": {"Temp": {"at": "edge"}}, "outputs": {"secret": {"to": "edge"}}}))
        plan = self.do("bo", "plan", self.query("insert into Hot select room from Warm"), "--system", "system.json",
                       "-o", "-")
        chosen = json.loads(plan.stdout)["chosen"]
        self.assertEqual(list(chosen["outputs"]), ["Hot"])
        self.assertEqual([one["node"] for one in chosen["operators"] if one["kind"] == "sink"], ["cloud"])


class Running(Field, Catalogue):
    QUERIES = PUBLISHED = """create schema Temp(room string, celsius double);
        insert into Warm select room, celsius from Temp where celsius > 25;
        @name('adas') select room from Warm;"""
    SYSTEM = {"nodes": {"hub": {"profile": "server", "state": "state"}},
              "sources": {"*": {"at": "hub", "read": "stdin"}}, "outputs": {"*": {"to": "hub"}}}

    def test_changes_keep_the_rules_and_are_recorded(self) -> None:
        shutil.copytree(self.built / "out", self.folder / "out")
        hub = self.node("hub")
        wait_for(lambda: self.figures("state"))
        running = "--running", "out", "--at", "state"
        bos = self.query("@name('bos') select celsius from Warm")
        self.deny("is not shared with bo", "bo", "add", bos, *running)
        self.do("ada", "share", "Warm")
        self.do("bo", "add", bos, *running)
        self.assertEqual(self.streams("ada")["Warm"]["derived_by"], ["bo"])
        hub.send({"ts": 1, "room": "lab", "celsius": 30})
        self.assertEqual({hub.result()["stream"] for _ in range(2)}, {"adas", "bos"})
        self.deny("only their owners", "bo", "remove", "adas", *running)
        self.deny("only their owners", "ada", "remove", "bos", *running)
        self.deny("needs 'Warm'", "ada", "remove", "Warm", *running)
        self.deny("only their owners", "bo", "remove", "Warm", "--force", *running)
        self.do("ada", "unshare", "Warm", "--force")
        self.deny("does not say whose", "cy", "add", self.write("cy.epl", "create schema Own(x int)"), *running)
        self.do("ada", "remove", "bos", *running)
        self.assertEqual(set(self.streams("ada")), {"Temp", "Warm", "adas"})


if __name__ == "__main__":
    unittest.main()
