#pragma once

#include <cstddef>
#include <cstdint>

// Arm's MPS2 board (AN385 with a Cortex-M3, AN386 with a Cortex-M4), as QEMU models it.
namespace eplc::board {

/// A CMSDK UART.
struct Uart {
  volatile std::uint32_t data, state, control, interrupts, divider;

  void enable_sending() {
    divider = 16;
    control = kSend;
  }
  /// QEMU looks for input only after a read of `data`. That can take the first byte, which is an idle SLIP end.
  void enable_receiving() {
    divider = 16;
    control = kReceive;
    [[maybe_unused]] const std::uint32_t idle = data;
  }
  void put(std::uint8_t byte) {
    data = byte;
    while ((state & kSend) != 0) {
    }
  }
  std::uint8_t get() {
    while ((state & kReceive) == 0) {
    }
    return static_cast<std::uint8_t>(data);
  }

  /// In `control` they enable; in `state` they say that the buffer is full.
  static constexpr std::uint32_t kSend = 1;
  static constexpr std::uint32_t kReceive = 2;
};

inline Uart& uplink() { return *reinterpret_cast<Uart*>(0x40004000); }
inline Uart& downlink() { return *reinterpret_cast<Uart*>(0x40005000); }

/// Counts instructions, when QEMU runs with `-icount shift=7`: each takes 128 ns, or 3.2 ticks of the 25 MHz SysTick.
/// The counter has 24 bits, so one lap must stay under 5.2 million instructions.
class Stopwatch {
 public:
  static void enable() {
    registers()[1] = kMask;
    registers()[0] = 5;
  }

  __attribute__((always_inline)) void start() { began_ = registers()[2]; }
  __attribute__((always_inline)) void stop() {
    const std::uint32_t now = registers()[2];
    __asm__ volatile("" ::: "memory");
    ticks_ += (began_ - now) & kMask;
    ++laps_;
  }

  /// Reading the counter is one instruction of each lap.
  std::uint64_t instructions() const { return ((5 * ticks_) >> 4) - laps_; }

 private:
  static constexpr std::uint32_t kMask = 0xFFFFFF;
  /// Control, reload value, current value.
  static volatile std::uint32_t* registers() { return reinterpret_cast<volatile std::uint32_t*>(0xE000E010); }

  std::uint64_t ticks_ = 0;
  std::uint64_t laps_ = 0;
  std::uint32_t began_ = 0;
};

/// The emulator's standard input and output, by semihosting. Reading gives 0 at the end.
std::size_t read_input(std::uint8_t* bytes, std::size_t capacity);
void write_output(const std::uint8_t* bytes, std::size_t size);
[[noreturn]] void halt(bool success);

/// The deepest that the stack has been.
std::uint32_t stack_bytes();

/// Memory that stands in for a sensor's and a radio's own buffers.
extern "C" char eplc_spare[], eplc_spare_end[];

}  // namespace eplc::board
