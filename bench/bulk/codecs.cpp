// Times the codecs of `pack --goal speed` in memory, and prints one line of numbers.
//
//   bench_codecs signal TABLE SECONDS     against zstd -1, and two threads against one
//   bench_codecs sharing TABLE SECONDS    the four ways to share dictionaries
#include <zstd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>

#include "bench/bulk/table.h"
#include "runtime/host/bulk/speed_codec.h"

namespace eplc::bench {
namespace {

namespace bulk = host::bulk;
namespace pack = host::pack;
using host::adaptive::seconds_now;

/// The least time that each job took. They take turns, so that all meet the same machine.
std::vector<double> race(const std::vector<std::function<void()>>& jobs, double seconds) {
  constexpr int kInARow = 4;
  std::vector<double> best(jobs.size(), 1e9);
  for (const double end = seconds_now() + seconds; best[0] == 1e9 || seconds_now() < end;) {
    for (std::size_t turn = 0; turn < kInARow * jobs.size(); ++turn) {
      const double start = seconds_now();
      jobs[turn / kInARow]();
      best[turn / kInARow] = std::min(best[turn / kInARow], seconds_now() - start);
    }
  }
  return best;
}

/// A table through the speed codec, in frames as `pack` cuts them.
class Packer {
 public:
  Packer(const Table& table, const bulk::Options& options)
      : table_(table),
        encoder_(bulk::make_speed_encoder(table.types, options)),
        decoder_(bulk::make_speed_decoder(table.types, options.resources.threads)) {
    encode([&](pack::Frame frame, std::uint32_t rows) { frames_.push_back({{frame.begin(), frame.end()}, rows}); });
    std::size_t first = 0;
    decode([&](const pack::Table& decoded) { check(decoded, std::exchange(first, first + decoded.rows)); });
  }

  void encode(const pack::OnFrame& on_frame = [](pack::Frame, std::uint32_t) {}) {
    for (std::uint32_t first = 0; first < table_.rows; first += bulk::kSpeedFrameRows) {
      encoder_->encode({std::min(bulk::kSpeedFrameRows, table_.rows - first), table_.columns(first).data()}, on_frame);
    }
  }
  void decode(const pack::OnTable& on_table = [](const pack::Table&) {}) {
    for (const auto& [bytes, rows] : frames_)
      decoder_->decode(bulk::view_of(bytes.data(), bytes.size()), rows, on_table);
  }
  double ratio() const {
    double size = 0;
    for (const auto& frame : frames_) size += frame.first.size();
    return table_.bytes() / size;
  }

 private:
  void check(const pack::Table& decoded, std::size_t first) const {
    for (std::size_t i = 0; i < table_.types.size(); ++i) {
      const std::size_t size = decoded.rows * host::value_size(table_.types[i]);
      if (std::memcmp(decoded.columns[i].values, table_.columns(first)[i].values, size) != 0) {
        throw std::runtime_error("a column did not come back");
      }
    }
  }

  const Table& table_;
  std::unique_ptr<pack::TableEncoder> encoder_;
  std::unique_ptr<pack::TableDecoder> decoder_;
  std::vector<std::pair<std::vector<std::uint8_t>, std::uint32_t>> frames_;
};

/// zstd -1 on each 16-bit column, as one block of the low bytes of its differences and then their high bytes. Only
/// zstd's own time counts, and it gets whichever of plain and zigzag differences suits it.
class Zstd {
 public:
  explicit Zstd(const Table& table) : bytes_(table.bytes()) {
    for (const std::vector<char>& column : table.values) {
      const std::vector<char> plain = shuffled_differences(column, false);
      const std::vector<char> zigzag = shuffled_differences(column, true);
      planes_.push_back(compressed(plain).size() <= compressed(zigzag).size() ? plain : zigzag);
      coded_.push_back(compressed(planes_.back()));
    }
  }

  void encode() {
    for (const std::vector<char>& planes : planes_) compress(planes);
  }
  void decode() {
    for (const std::vector<char>& coded : coded_) {
      ZSTD_decompressDCtx(decompressor_.get(), room_.data(), room_.size(), coded.data(), coded.size());
    }
  }
  double ratio() const {
    double size = 0;
    for (const std::vector<char>& coded : coded_) size += coded.size();
    return bytes_ / size;
  }

 private:
  static std::vector<char> shuffled_differences(const std::vector<char>& column, bool zigzag) {
    std::vector<char> planes(column.size());
    std::int16_t last = 0;
    for (std::size_t i = 0, rows = column.size() / 2; i < rows; ++i) {
      const auto value = host::load<std::int16_t>(column.data(), 2 * i);
      const auto change = static_cast<std::int16_t>(value - std::exchange(last, value));
      const int code = zigzag ? (2 * change) ^ (change >> 15) : change;
      planes[i] = static_cast<char>(code);
      planes[rows + i] = static_cast<char>(code >> 8);
    }
    return planes;
  }

  std::size_t compress(const std::vector<char>& planes) {
    room_.resize(ZSTD_compressBound(planes.size()));
    return ZSTD_compressCCtx(compressor_.get(), room_.data(), room_.size(), planes.data(), planes.size(), 1);
  }
  std::vector<char> compressed(const std::vector<char>& planes) {
    const std::size_t size = compress(planes);
    return {room_.data(), room_.data() + size};
  }

  double bytes_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<std::vector<char>> planes_;
  std::vector<std::vector<char>> coded_;
  std::vector<char> room_;
};

bulk::Options with_threads(std::size_t threads) {
  bulk::Options options;
  options.resources.threads = threads;
  return options;
}

/// For each: the ratio, and MB/s in and out.
template <class First, class Second>
void compare(const Table& table, First&& first, Second&& second, double seconds) {
  const std::vector<double> times = race(
      {[&] { first.encode(); }, [&] { first.decode(); }, [&] { second.encode(); }, [&] { second.decode(); }}, seconds);
  const double megabytes = table.bytes() / 1e6;
  std::printf("%g %g %g %g %g %g ", first.ratio(), megabytes / times[0], megabytes / times[1], second.ratio(),
              megabytes / times[2], megabytes / times[3]);
}

void time_signal(Table table, double seconds) {
  compare(table, Zstd(table), Packer(table, with_threads(1)), seconds / 2);
  table.stretch(std::max(table.rows, 2 * bulk::kSpeedFrameRows));
  compare(table, Packer(table, with_threads(1)), Packer(table, with_threads(2)), seconds / 2);
}

/// The ratio of the table as it is; and on a whole frame of its rows MB/s, and J/GB if an RK3399 had these stage times.
void time_sharing(Table table, bulk::Options options, double seconds) {
  options.fixed = &bulk::standard_codec(bulk::CodecId::dictionary);
  bulk::BatchEncoder encoder(table.types, options);
  bulk::Writer out;
  const auto encode = [&] {
    out.truncate(0);
    encoder.encode(table.rows, table.columns().data(), bulk::file_conditions(), out);
  };
  std::vector<double> ratios(25);
  std::ranges::generate(ratios, [&] { return encode(), table.bytes() / out.size(); });
  std::ranges::sort(ratios);
  table.stretch(bulk::kSpeedFrameRows);
  const double time = race({encode}, seconds)[0];
  bulk::BatchReader reader(table.types, options.codecs);
  reader.open(out.view());
  const auto board =
      host::parallel::plan_schedule(host::parallel::rk3399(), encoder.pipeline().work(), {options.resources.threads});
  const double joules = board.joules * reader.micro_batches() * table.types.size();
  std::printf("%g %g %g ", ratios[ratios.size() / 2], table.bytes() / time / 1e6, joules / table.bytes() * 1e9);
}

void time_each_sharing(const Table& table, double seconds) {
  bulk::Options options = with_threads(1);
  // With leave to scale, one thread times its stages too.
  options.resources.scaling = host::parallel::Scaling::cores;
  time_sharing(table, options, seconds / 5);
  options = with_threads(2);
  for (std::size_t mode = 0; mode < bulk::kSharingNames.size(); ++mode) {
    options.sharing = static_cast<bulk::Sharing>(mode);
    time_sharing(table, options, seconds / 5);
  }
}

}  // namespace
}  // namespace eplc::bench

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const eplc::bench::Table table(argv[2]);
  const double seconds = std::stod(argv[3]);
  std::string(argv[1]) == "signal" ? eplc::bench::time_signal(table, seconds)
                                   : eplc::bench::time_each_sharing(table, seconds);
  std::puts("");
}
