#include "targets/wearable/mps2/board.h"

#include <algorithm>

extern "C" {
// From image.ld.
extern std::uint32_t eplc_data[], eplc_data_end[], eplc_data_image[], eplc_bss[], eplc_bss_end[];
extern std::uint32_t eplc_stack[], eplc_stack_end[];
extern void (*eplc_constructors[])(), (*eplc_constructors_end[])();

[[noreturn]] void eplc_reset();
int eplc_main() __asm__("main");
}

namespace eplc::board {
namespace {

constexpr std::uint32_t kUnusedStack = 0xA5A5A5A5;

enum class Request : std::uint8_t { open = 0x01, write = 0x05, read = 0x06, exit = 0x18 };

std::uintptr_t semihost(Request request, std::uintptr_t argument) {
  register std::uintptr_t r0 __asm__("r0") = static_cast<std::uintptr_t>(request);
  register std::uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

std::uintptr_t semihost(Request request, std::uintptr_t first, std::uintptr_t second, std::uintptr_t third) {
  const std::uintptr_t arguments[] = {first, second, third};
  return semihost(request, reinterpret_cast<std::uintptr_t>(arguments));
}

std::uintptr_t input;
std::uintptr_t output;

/// Mode 0 is standard input, and mode 4 standard output.
std::uintptr_t open_console(std::uintptr_t mode) {
  return semihost(Request::open, reinterpret_cast<std::uintptr_t>(":tt"), mode, 3);
}

void fault() { halt(false); }

struct Vectors {
  const void* stack;
  /// Reset, the non-maskable interrupt, and the hard fault that every other fault becomes.
  void (*handlers[3])();
};
__attribute__((section(".vectors"), used)) const Vectors kVectors{eplc_stack_end, {eplc_reset, fault, fault}};

void enable_floating_point() {
#ifdef __ARM_FP
  *reinterpret_cast<volatile std::uint32_t*>(0xE000ED88) = 0xF << 20;
  __asm__ volatile("dsb; isb");
#endif
}

void paint_stack() {
  std::uint32_t* top = nullptr;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (volatile std::uint32_t* word = eplc_stack; word < top; ++word) *word = kUnusedStack;
}

}  // namespace

std::size_t read_input(std::uint8_t* bytes, std::size_t capacity) {
  return capacity - semihost(Request::read, input, reinterpret_cast<std::uintptr_t>(bytes), capacity);
}

void write_output(const std::uint8_t* bytes, std::size_t size) {
  while (size > 0) {
    const std::size_t left = semihost(Request::write, output, reinterpret_cast<std::uintptr_t>(bytes), size);
    if (left >= size) halt(false);
    bytes += size - left;
    size = left;
  }
}

void halt(bool success) {
  constexpr std::uintptr_t kApplicationExit = 0x20026;
  constexpr std::uintptr_t kRunTimeError = 0x20023;
  for (;;) semihost(Request::exit, success ? kApplicationExit : kRunTimeError);
}

std::uint32_t stack_bytes() {
  const std::uint32_t* deepest = eplc_stack;
  while (*deepest == kUnusedStack) ++deepest;
  return sizeof *deepest * (eplc_stack_end - deepest);
}

extern "C" void eplc_reset() {
  enable_floating_point();
  std::copy(eplc_data_image, eplc_data_image + (eplc_data_end - eplc_data), eplc_data);
  std::fill(eplc_bss, eplc_bss_end, 0);
  paint_stack();
  input = open_console(0);
  output = open_console(4);
  for (auto** constructor = eplc_constructors; constructor != eplc_constructors_end; ++constructor) (*constructor)();
  halt(eplc_main() == 0);
}

}  // namespace eplc::board
