// Prints seeded rows for the benchmarks:  rows SHAPE FORMAT ROWS [KEYS [SEED]]
//
// SHAPE   tasks    the baseline's events
//         keyed    a key, uniform among KEYS, and a value;  skewed: its logarithm is uniform;  named: it is a string
//         mixed    ISO times, strings with and without quotes, nulls, long decimals, CR LF
//         wide     60 columns
// FORMAT  csv, jsonl, log, or shuffled: JSON Lines with spaces, and its keys in another order on each line
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "bench/baseline/common.h"

namespace {

constexpr std::int64_t kFirstTime = 1'700'000'000'000;

struct Cell {
  std::string name;
  std::string text;
  bool is_string = false;
};

/// The first cell is the time. One without text is null.
class Row {
 public:
  void clear() { size_ = 0; }

  template <class T>
  void number(std::string_view name, T value) {
    char text[32];
    add(name, {text, std::to_chars(text, std::end(text), value).ptr}, false);
  }

  void nine_digits(std::string_view name, double value) {
    char text[32];
    add(name, {text, std::to_chars(text, std::end(text), value, std::chars_format::general, 9).ptr}, false);
  }

  void add(std::string_view name, std::string_view text, bool is_string) {
    if (size_ == cells.size()) cells.push_back({std::string(name)});
    cells[size_].text = text;
    cells[size_++].is_string = is_string;
  }

  std::vector<Cell> cells;

 private:
  std::size_t size_ = 0;
};

void put_string(std::string& out, const std::string& text, char escape) {
  out += '"';
  for (const char c : text) {
    if (c == '"') out += escape;
    out += c;
  }
  out += '"';
}

void put_csv(std::string& out, const Row& row, bool names) {
  for (const Cell& cell : row.cells) {
    if (&cell != row.cells.data()) out += ',';
    const std::string& text = names ? cell.name : cell.text;
    cell.is_string&& text.find_first_of(",\"") != text.npos ? put_string(out, text, '"') : void(out += text);
  }
}

void put_json_value(std::string& out, const Cell& cell) {
  cell.is_string ? put_string(out, cell.text, '\\') : void(out += cell.text.empty() ? "null" : cell.text);
}

void put_json(std::string& out, const Row& row, Draws* shuffle) {
  std::vector<const Cell*> cells;
  for (const Cell& cell : row.cells) {
    cells.push_back(&cell);
    if (shuffle != nullptr) std::swap(cells.back(), cells[(*shuffle)(cells.size())]);
  }
  for (const Cell* cell : cells) {
    out += cell == cells[0] ? "{\"" : shuffle != nullptr ? ", \"" : ",\"";
    (out += cell->name) += shuffle != nullptr ? "\": " : "\":";
    put_json_value(out, *cell);
  }
  out += '}';
}

void put_line(std::string& out, const Row& row, const std::string& format, Draws& order) {
  if (format == "csv") return put_csv(out, row, false);
  if (format != "log") return put_json(out, row, format == "shuffled" ? &order : nullptr);
  put_json_value(out += R"({"stream":"E","time":)", row.cells[0]);
  put_json(out += R"(,"event":)", row, nullptr);
  out += '}';
}

void fill_tasks(Row& row, std::int64_t i, Draws& draw) {
  const Event event = make_event(i, draw);
  row.number("ts", event.ts);
  row.nine_digits("value", event.value);
  row.nine_digits("cpu", event.cpu);
  row.nine_digits("disk", event.disk);
  row.number("category", event.category);
  row.number("event_type", event.event_type);
  row.number("usr", event.user);
}

/// Ten rows a millisecond.
void fill_keyed(Row& row, std::int64_t i, Draws& draw, std::int32_t key, bool is_named) {
  row.number("ts", kFirstTime + (i / 10));
  is_named ? row.add("k", "device-" + std::to_string(key), true) : row.number("k", key);
  row.number("v", draw(100'000) / 100.0);
}

void fill_mixed(Row& row, std::int64_t i, Draws& draw) {
  static const char* const kNotes[] = {"ok", "door open", "Müller, Jörg", "battery low, replace soon", "5\" display"};
  const std::time_t seconds = (kFirstTime + (i * 7)) / 1000;
  char time[40];
  const std::size_t size = std::strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", std::gmtime(&seconds));
  std::snprintf(time + size, sizeof time - size, ".%03dZ", static_cast<int>(i * 7 % 1000));
  row.add("ts", time, true);
  row.add("device", "sensor-" + std::to_string(draw(5000)), true);
  draw(10) == 0 ? row.add("temperature", "", false) : row.number("temperature", (draw(6000) - 2000) / 100.0);
  row.number("ratio", (1 + draw(1'000'000'000)) / 999'999'937.0);
  row.add("ok", draw(4) > 0 ? "true" : "false", false);
  row.add("note", kNotes[draw(100) == 0 ? 4 : draw(4)], true);
}

void fill_wide(Row& row, std::int64_t i, Draws& draw) {
  row.number("ts", kFirstTime + i);
  for (int column = 1; column < 60; ++column) {
    const std::string name = "c" + std::to_string(column);
    column % 10 == 0  ? row.add(name, "state" + std::to_string(draw(100)), true)
    : column % 2 == 0 ? row.number(name, draw(10'000))
                      : row.number(name, draw(100'000) / 1000.0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return std::fputs("usage: rows SHAPE FORMAT ROWS [KEYS [SEED]]\n", stderr), 2;
  const std::string shape = argv[1];
  const std::string format = argv[2];
  const std::int32_t keys = argc > 4 ? std::stoi(argv[4]) : 1;
  Draws draw{argc > 5 ? std::stoull(argv[5]) : Draws{}.state};
  Draws order;
  Row row;
  const auto skewed = [&] { return static_cast<std::int32_t>(std::pow(keys + 1.0, draw(1 << 30) * 0x1p-30)) - 1; };
  const std::map<std::string, std::function<void(std::int64_t)>> shapes{
      {"tasks", [&](std::int64_t i) { fill_tasks(row, i, draw); }},
      {"keyed", [&](std::int64_t i) { fill_keyed(row, i, draw, draw(keys), false); }},
      {"skewed", [&](std::int64_t i) { fill_keyed(row, i, draw, skewed(), false); }},
      {"named", [&](std::int64_t i) { fill_keyed(row, i, draw, draw(keys), true); }},
      {"mixed", [&](std::int64_t i) { fill_mixed(row, i, draw); }},
      {"wide", [&](std::int64_t i) { fill_wide(row, i, draw); }}};
  const auto& fill = shapes.at(shape);
  const char* ending = shape == "mixed" ? "\r\n" : "\n";
  std::string out;
  for (std::int64_t i = 0, rows = std::stoll(argv[3]); i < rows; ++i) {
    row.clear();
    fill(i);
    if (i == 0 && format == "csv") put_csv(out, row, true), out += ending;
    put_line(out, row, format, order);
    out += ending;
    if (out.size() < 1 << 16 && i + 1 < rows) continue;
    if (std::fwrite(out.data(), 1, out.size(), stdout) != out.size()) return 1;
    out.clear();
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
