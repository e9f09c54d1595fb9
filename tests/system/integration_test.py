"""The folders of wearables and phones, as firmware and apps use them: docs/integration.md."""

import json
import os
import shutil
import unittest
from pathlib import Path
from typing import Any

from workbench import EPLC, STEPS, Workbench, call

HERE = Path(__file__).resolve().parent / "integration"
CPU = "-mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -Os".split()
BOARD = "targets/wearable/mps2"
STRICT_C = "-std=c99 -Wall -Wextra -pedantic -Werror -Wno-missing-field-initializers".split()
QEMU = "qemu-system-arm -M mps2-an386 -display none -monitor none -nic user,restrict=on -semihosting -kernel".split()
# Its products would be rounded differently if they were fused with the sums.
TILT = "create schema A(x float, y float); select x * y + x as mixed from A where x * x + y > 0"


class Integration(Workbench):
    def sources(self, query: str, nodes: dict[str, str], source: dict[str, Any] | None = None, link: str = "ble",
                place: str = "first", *more: object) -> Path:
        """A chain of nodes. Without compilers on the PATH, eplc writes only their sources."""
        names = list(nodes)
        system = self.write("system.json", json.dumps({
            "nodes": {name: {"profile": profile} for name, profile in nodes.items()},
            "links": [{"from": a, "to": b, "type": "wifi" if nodes[a] == "phone" else link}
                      for a, b in zip(names, names[1:])],
            "sources": {"*": {"at": names[0], **(source or {})}},
            "outputs": {"*": {"to": names[-1], "max_latency": "10 s"}}}))
        path = query if query == STEPS else self.write("q.epl", query)
        out = self.folder / f"out-{names[0]}"
        self.succeed(EPLC, "compile", path, "--system", system, "--place", place, "-o", out, *more,
                     env={**os.environ, "PATH": ""})
        return out

    def firmware(self, node: Path, *inputs: object) -> Path:
        self.succeed("arm-none-eabi-gcc", *CPU, "-fno-exceptions", "-I", node, node / BOARD / "board.cpp", *inputs,
                     "-lm", "-nostartfiles", "--specs=nano.specs", "-T", node / BOARD / "image.ld", "-Wl,--gc-sections",
                     "-o", self.folder / "firmware.elf")
        return self.folder / "firmware.elf"

    def ends(self, out: Path, receiver: str, program: str) -> Path:
        """A C program for this machine, with the watch and a phone's library in it."""
        sources = [out / f"{node}/{node}{part}.cpp" for node in ("watch", receiver) for part in ("", "_port")]
        self.succeed("g++", "-I", out / "watch", "-I", out / receiver, *sources,
                     out / receiver / "runtime/host/services.cpp", "-x", "c", HERE / program, "-o",
                     self.folder / "ends")
        return self.folder / "ends"

    def java(self, phone: Path, app: str) -> list[object]:
        """Builds the phone's JNI library for this machine, and gives the command that runs the app."""
        build = self.folder / "build"
        self.succeed("cmake", "-S", phone, "-B", build, "-G", "Ninja", "-DCMAKE_CXX_COMPILER=g++", "-DEPLC_JNI=ON",
                     "-DEPLC_PROGRAM=OFF")
        self.succeed("cmake", "--build", build)
        self.succeed("javac", "-Xlint:all", "-Werror", "-d", build, phone / "java/eplc/PhoneNode.java",
                     HERE / f"{app}.java")
        return ["java", "-Xcheck:jni", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8",
                f"-Djava.library.path={build}", "-cp", build, app]


class Firmware(Integration):
    def test_two_pipelines_are_zephyr_modules_in_one_image(self) -> None:
        modules = [self.sources(STEPS, {"watch": "nrf52840", "cloud": "server"}) / "watch",
                   self.sources(TILT, {"ring": "nrf52840", "cloud": "server"}) / "ring"]
        os.utime(modules[1] / "runtime/core/value.h", (0, 0))
        self.write("Kconfig", 'config CPP\n\tbool\nconfig REQUIRES_FULL_LIBCPP\n\tbool\n'
                   + "".join(f'source "{module}/zephyr/Kconfig"\n' for module in modules))
        self.succeed("/usr/bin/python3", "-m", "alldefconfig", cwd=self.folder)
        self.write("main.c", '#include "ring_port.h"\n#include "watch_port.h"\n#include "watch.h"\nint main(void) {\n'
                   "  return !(ring_self_test(ring_static_fragment()) && watch_self_test(watch_static_fragment()));\n}")
        shutil.copy(HERE / "zephyr_stand_in.cmake", self.folder / "CMakeLists.txt")
        self.succeed("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_TOOLCHAIN_FILE={modules[0]}/toolchain.cmake",
                     f"-DEXTRA_ZEPHYR_MODULES={modules[0]};{modules[1]}", cwd=self.folder)
        self.assertNotIn("warning", self.succeed("cmake", "--build", self.folder / "build").stdout)
        libraries = sorted((self.folder / "build").glob("*/libeplc_*.a"))
        self.succeed(*QEMU, self.firmware(modules[0], "-I", modules[1], self.folder / "main.c", "-Wl,--whole-archive",
                                          *libraries, "-Wl,--no-whole-archive"))

    def test_arduino_builds_the_library_and_its_self_test_notices_fused_arithmetic(self) -> None:
        ring = self.sources(TILT, {"ring": "nrf52840", "cloud": "server"}) / "ring"
        build = self.folder / "build"
        build.mkdir()
        self.succeed("arduino-builder", "-hardware", HERE / "hardware", "-hardware", "/usr/share/arduino-builder",
                     "-tools", "/usr/bin", "-libraries", ring.parent, "-fqbn", "test:arm:mps2", "-build-path", build,
                     ring / "examples/SelfTest/SelfTest.ino")
        objects = sorted(build.rglob("*.cpp.o"))
        self.assertEqual(sorted(path.name for path in objects if "libraries" in path.parts),
                         ["ring.cpp.o", "ring_port.cpp.o"])
        self.assertEqual(self.succeed(*QEMU, self.firmware(ring, *objects)).stdout, "self-test passed")
        others = [path for path in objects if path.name != "ring.cpp.o"]
        fused = self.firmware(ring, "-ffp-contract=fast", ring / "ring.cpp", *others)
        self.assertEqual(self.succeed(*QEMU, fused).stdout, "self-test FAILED")

    def test_a_full_spool_drops_frames_and_the_link_goes_on(self) -> None:
        out = self.sources("create schema A(n int); select n from A", {"watch": "nrf52840", "phone": "phone"})
        numbers = [int(line) for line in self.succeed(self.ends(out, "phone", "outage.c")).stdout.split()]
        kept = next(place for place, number in enumerate(numbers) if number != place)
        self.assertGreater(kept, 100)
        self.assertEqual(numbers, sorted(set(numbers)))
        self.assertEqual(numbers[-95:], list(range(505, 600)))

    def test_a_tick_counter_may_wrap(self) -> None:
        self.succeed("gcc", *STRICT_C, "-fsanitize=undefined", "-fno-sanitize-recover", "-I.", HERE / "clock.c", "-o",
                     self.folder / "clock")
        self.succeed(self.folder / "clock")

    def test_fields_named_like_macros_and_overloads_that_throw_compile(self) -> None:
        header = self.write("host.h", """#include <stdexcept>
#include <string>
#include <unistd.h>
inline int scaled(int x) { return 2 * x; }
inline int scaled(const std::string& text) { if (text.empty()) throw std::runtime_error("empty"); return getpid(); }
struct Total {
  void enter(int x) { sum += x; }
  void leave(int x) { sum -= x; }
  int value() const { return sum; }
  void check() const { if (sum < 0) throw sum; }
  int sum = 0;
};
""")
        query = ("create schema A(st_mtime int, si_pid int, h_addr int, errno int);"
                 "select Total(scaled(st_mtime + si_pid)) as sa_handler, sum(h_addr + errno) as stdin from A")
        ring = self.sources(query, {"ring": "nrf52840"}, None, "ble", "first", "--host", header) / "ring"
        self.succeed("arm-none-eabi-g++", *CPU, "-fno-exceptions", "-fsyntax-only", ring / "ring.cpp")
        includes = "".join(f"#include <{name}.h>\n" for name in "errno netdb signal stdio sys/stat ring_port".split())
        user = self.write("user.c", includes + "ring_A_event event = {.st_mtime_ = 1};\n")
        self.succeed("gcc", "-fsyntax-only", "-I", ring, user)


class LoRaWAN(Integration):
    def test_decode_uplink_reads_each_frame_alone(self) -> None:
        query = ("create schema Reading(n long, level short, celsius float, rough double, share double, exact double,"
                 " open boolean, name string, counts int[]); select * from Reading")
        fields = {"level": {"range": [0, 100]}, "celsius": {"scale": 0.05}, "rough": {"max_error": 0.01},
                  "share": {"max_error": "1%"}, "name": {"length": 4}, "counts": {"items": 3}}
        meter = self.sources(query, {"meter": "stm32l476", "cloud": "server"}, {"rate": "0.0001 Hz", "fields": fields},
                             "lorawan", "last") / "meter"
        self.succeed("gcc", "-fno-exceptions", "-I", meter, HERE / "send_frames.c", meter / "meter.cpp", "-o",
                     self.folder / "send")
        frames = [json.loads(line) for line in self.succeed(self.folder / "send").stdout.splitlines()]
        damaged = [frames[1][0], frames[1][1] ^ 4, *frames[1][2:]]
        script = self.write("test.js", (meter / "decodeUplink.js").read_text() + (
            f"console.log(JSON.stringify({json.dumps([damaged, [], *frames])}"
            ".map(function (bytes) { return decodeUplink({bytes: bytes, fPort: 1}); })));"))
        broken, empty, *decoded = json.loads(self.succeed("node", script).stdout)
        # MuJS misprints the least double, which the next frame has.
        self.assertEqual(json.loads(self.succeed("mujs", script).stdout)[:5], [broken, empty, *decoded[:3]])
        self.assertEqual(broken, {"errors": ["the frame is damaged, or of another plan"]})
        self.assertEqual(empty, {"errors": ["the frame is too short"]})
        self.assertEqual(decoded[0]["data"]["start"], 1700000000000)
        rows = [row for frame in decoded for row in frame["data"]["rows"]]
        self.assertEqual([(row["stream"], row["time"]) for row in rows],
                         [("Reading", time) for time in (0, 1500, 600000, 3600000)])
        first, second, third, nulls = (row["event"] for row in rows)
        self.assertEqual(set(nulls.values()), {None})
        self.assertAlmostEqual(first.pop("rough"), 3.14159, delta=0.01)
        self.assertAlmostEqual(first.pop("share"), 1234.5, delta=12.345)
        self.assertAlmostEqual(third.pop("share"), -0.002, delta=0.00002)
        self.assertEqual(first, {"n": 1, "level": 7, "celsius": 21.55, "exact": 0.1, "open": True, "name": "",
                                 "counts": []})
        self.assertEqual(second, {"n": str(-2**63), "level": 5000, "celsius": "NaN", "rough": -1e300, "share": 0,
                                  "exact": "-Infinity", "open": False, "name": "\u00e9", "counts": []})
        self.assertEqual(third, {"n": str(2**53 + 1), "level": 0, "celsius": -0.123456, "rough": 0, "exact": 5e-324,
                                 "open": False, "name": "", "counts": [-3, None, 70000]})


class Phone(Integration):
    def test_java_pushes_every_type_and_goes_on_after_a_restart(self) -> None:
        query = ("create schema P(h short); create schema Touch(n long, s string, a double[], p P);"
                 "@name('touches') select irstream * from Touch#time(5 sec)")
        phone = self.sources(query, {"phone": "phone"}) / "phone"
        printed = self.succeed(*self.java(phone, "PhoneApp")).stdout
        self.succeed("clang++-19", "-std=c++17", "-stdlib=libc++", "-Wall", "-Werror", "-fsyntax-only", "-I", phone,
                     phone / "phone.cpp", phone / "phone_port.cpp", phone / "runtime/host/services.cpp")
        fields = "{n=9007199254740993, s=\u00e9\U0001f600" + "x" * 300 + ", a=[1.5, null, -2.0], p.h=-7}"
        self.assertEqual(printed.splitlines(), [
            "true", f"touches 1000 false {fields}", "the node is closed", "the saved state is cut short",
            "field 'p.h' cannot hold 40000", "stream 'Touch' has no field 'm'", "this node has no link 0",
            "LATE 1 6000", f"touches 6000 true {fields}"])

    def test_java_relays_a_lossy_link_exactly_once_through_restarts(self) -> None:
        out = self.sources(STEPS, {"watch": "nrf52840", "phone": "phone", "cloud": "phone"}, place="last")
        self.ends(out, "cloud", "watch_and_cloud.c")
        os.mkfifo(self.folder / "back")
        result = call("bash", "-c", 'set -o pipefail; ./ends < back | "$@" > back', "bash",
                      *self.java(out / "phone", "PhoneRelay"), cwd=self.folder)
        self.assertEqual((result.returncode, result.stderr), (0, "120100 120\n240100 120\n"))


if __name__ == "__main__":
    unittest.main()
