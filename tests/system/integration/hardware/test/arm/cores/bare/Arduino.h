/* As much of an Arduino core as the self-test's sketch uses. It loops once. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace eplc::board {
void write_output(const uint8_t* bytes, size_t size);
}

struct {
  void begin(int /*baud*/) {}
  void println(const char* line) { eplc::board::write_output(reinterpret_cast<const uint8_t*>(line), strlen(line)); }
} Serial;

inline void delay(int /*milliseconds*/) {}

void setup();
void loop();

int main() {
  setup();
  loop();
}
