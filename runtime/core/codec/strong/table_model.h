#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>

#include "runtime/core/codec/hint.h"
#include "runtime/core/codec/strong/survey.h"
#include "runtime/core/codec/strong/text_coder.h"
#include "runtime/core/codec/strong/word_coder.h"

// The strong codec. Everything that a decoder computes here is part of the formats of frames and packed files.
namespace eplc::core::codec {

/// What the model is told about a column.
struct ColumnKind {
  WordCoder::Kind kind = WordCoder::Kind::integers;
  bool key = false;

  /// With a lossy grid, the words of a column are its cells.
  template <class T>
  static constexpr ColumnKind of(const Hint& hint) {
    if (std::is_same_v<T, Text>) return {WordCoder::Kind::names, hint.key};
    const bool doubles = std::is_floating_point_v<T> && !hint.grid.is_lossy();
    return {doubles ? WordCoder::Kind::doubles : WordCoder::Kind::integers, hint.key};
  }
};

/// Codes the rows of a table, each as: `begin_row`, `code` for every column in the order of `column_at`, `end_row`.
class TableModel {
 public:
  /// The tables take about `30 << size_bits` bytes, and each column 16 KiB more. False if there is no room.
  bool start(const Env& env, View<ColumnKind> kinds, unsigned size_bits) {
    const unsigned spread = bit_length(kinds.size - 1);
    const unsigned row_bits = size_bits > spread + kLeastRowBits ? size_bits - spread : kLeastRowBits;
    known_.columns = kinds.size;
    list_room_ = 1U << (row_bits - 1);
    const bool has_room = kinds_.allocate(env, kinds.size) && order_.allocate(env, kinds.size) &&
                          turns_.allocate(env, kinds.size) && coders_.allocate(env, kinds.size) &&
                          known_.trails.allocate(env, kinds.size) && lists_.allocate(env, kinds.size * list_room_) &&
                          known_.rows.allocate(env, kinds.size, row_bits) &&
                          known_.mixer.allocate(env, size_bits + 1) &&
                          known_.memo.words.allocate(env, 2U << size_bits) && texts_.allocate(env, size_bits + 1);
    if (!has_room) {
      clear(env);
      return false;
    }
    arrange(kinds);
    start_coders();
    return true;
  }

  std::uint32_t columns() const { return coders_.size(); }
  bool started() const { return columns() != 0; }

  /// Forgets all that it has learnt.
  void restart() {
    known_.rows.reset();
    known_.mixer.reset();
    known_.memo.words.reset();
    known_.trails.reset();
    texts_.reset();
    lists_.reset();
    coders_.reset();
    start_coders();
  }

  void clear(const Env& env) {
    const auto clear_each = [&](auto&... parts) { (parts.clear(env), ...); };
    clear_each(kinds_, order_, turns_, coders_, lists_, known_.trails, known_.rows, known_.mixer, known_.memo.words,
               texts_);
  }

  /// Keys come first, and floating numbers last: those are mostly measurements, which the other columns describe.
  std::uint32_t column_at(std::uint32_t turn) const { return order_[turns_[turn]]; }

  template <class Coder>
  EPLC_INLINE void begin_row(Coder& coder, const Env& env) {
    if (EPLC_UNLIKELY(is_due_for_survey(known_.rows.count()))) code_methods(coder, env);
  }
  void end_row() { known_.rows.advance(); }

  /// A string that is read lies in the scratch memory of `env`.
  template <class Coder, class T>
  EPLC_INLINE Nullable<T> code(Coder& coder, std::uint32_t turn, const Nullable<T>& field, const Grid& grid, Env& env) {
    std::uint64_t word = Coder::kWrites && field.present ? word_of(field.value, grid) : kNullWord;
    word = code_word(coder, turns_[turn], word);
    if (word == kNullWord) return {};
    if (word == kSpeltWord) return spell(coder, turns_[turn], field.value, env);
    return Coder::kWrites ? field.value : value_of<T>(word, grid, env);
  }

  /// Loads into a model that has just started.
  template <class A>
  void archive(A& a) {
    a(known_.rows, known_.mixer, known_.memo.words, known_.trails, texts_, lists_, coders_);
    take_turns();
  }

 private:
  static constexpr unsigned kLeastRowBits = 7;
  static constexpr std::uint64_t kSurveyPeriod = 1U << 17;

  static bool is_due_for_survey(std::uint64_t rows) {
    return rows % 128 == 0 && (rows == 128 || rows == 1024 || rows == 4096 || rows % kSurveyPeriod == 12288);
  }

  void arrange(View<ColumnKind> kinds) {
    const auto rank_of = [](ColumnKind kind) { return kind.key ? 0 : (kind.kind == WordCoder::Kind::doubles ? 2 : 1); };
    std::uint32_t slot = 0;
    for (int rank = 0; rank <= 2; ++rank) {
      for (std::uint32_t column = 0; column < kinds.size; ++column) {
        if (rank_of(kinds[column]) != rank) continue;
        order_[slot] = column;
        kinds_[slot++] = kinds[column];
      }
    }
  }

  /// Until the first survey, the declared keys are those of all other columns.
  void start_coders() {
    Method keyed;
    Key& key = keyed.keys[0];
    for (std::uint32_t slot = 0; slot < coders_.size(); ++slot) {
      coders_[slot].start(slot, kinds_[slot].kind, &lists_[slot * list_room_], list_room_);
      keyed.follows_key = key.size != 0;
      keyed.lists = kinds_[slot].kind == WordCoder::Kind::names;
      if (!kinds_[slot].key) {
        coders_[slot].adopt(keyed, known_);
      } else if (key.size < Key::kMostParts) {
        key.parts[key.size++] = static_cast<std::uint16_t>(2 * slot);
      }
    }
    take_turns();
  }

  /// Without memory for a survey, the methods stay.
  template <class Coder>
  EPLC_APART void code_methods(Coder& coder, const Env& env) {
    Survey survey;
    const bool surveys = Coder::kWrites && survey.allocate(env, columns());
    for (std::uint32_t slot = 0; slot < columns(); ++slot) {
      WordCoder& words = coders_[slot];
      Method method = words.method();
      if (surveys) method = survey.choose(known_.rows, slot, words.lattice(), words.number_bits());
      words.adopt(Method::code(coder, method, columns()), known_);
    }
    survey.clear(env);
    take_turns();
  }

  void take_turns() {
    std::uint32_t turn = 0;
    for (const bool late : {false, true}) {
      for (std::uint32_t slot = 0; slot < columns(); ++slot) {
        if (coders_[slot].method().late == late) turns_[turn++] = slot;
      }
    }
  }

  template <class Coder>
  EPLC_APART std::uint64_t code_word(Coder& coder, std::uint32_t slot, std::uint64_t word) {
    return coders_[slot].code(coder, word, known_);
  }

  template <class T>
  EPLC_INLINE std::uint64_t word_of(T value, const Grid& grid) const {
    if constexpr (std::is_same_v<T, Text>) {
      return texts_.word_of(value, known_);
    } else if constexpr (std::is_same_v<T, bool>) {
      return value ? 1 : 0;
    } else {
      std::int64_t word = 0;
      if (grid.is_lossy()) {
        if (!grid.find(value, word)) return kSpeltWord;
      } else if constexpr (std::is_floating_point_v<T>) {
        // Nothing can be predicted from a NaN or an infinity.
        if (!(magnitude_of(value) <= std::numeric_limits<T>::max())) return kSpeltWord;
        word = bits_as<std::int64_t>(double{value});
      } else {
        word = std::int64_t{0} + value;
      }
      return is_value(word) ? word : kSpeltWord;
    }
  }

  template <class T>
  EPLC_INLINE T value_of(std::uint64_t word, const Grid& grid, Env& env) const {
    if constexpr (std::is_same_v<T, Text>) {
      return texts_.text_of(word, env);
    } else if constexpr (std::is_same_v<T, bool>) {
      return word != 0;
    } else {
      if (grid.is_lossy()) return grid.at<T>(static_cast<std::int64_t>(word));
      return std::is_floating_point_v<T> ? static_cast<T>(bits_as<double>(word))
                                         : static_cast<T>(static_cast<std::int64_t>(word));
    }
  }

  template <class Coder, class T>
  EPLC_APART T spell(Coder& coder, std::uint32_t slot, T value, Env& env) {
    if constexpr (std::is_same_v<T, Text>) {
      const std::uint64_t above = known_.rows.word(known_.rows.now() - 1, slot);
      const std::uint64_t word = texts_.spell(coder, value, above, combine(2, slot, 0), known_, env);
      if (is_value(word)) coders_[slot].rename(word, known_);
      return value;
    } else if constexpr (std::is_floating_point_v<T>) {
      return bits_as<T>(static_cast<WordOf<T>>(coders_[slot].code_stray(coder, bits_as<WordOf<T>>(value))));
    } else {
      return static_cast<T>(coders_[slot].code_stray(coder, value));
    }
  }

  Knowledge known_;
  TextCoder texts_;
  /// The slot that is coded in each turn. All else is by slot: the model's own order of the columns.
  Array<std::uint32_t> turns_;
  Array<ColumnKind> kinds_;
  Array<std::uint32_t> order_;
  Array<WordCoder> coders_;
  Array<std::uint64_t> lists_;
  std::uint32_t list_room_ = 0;
};

}  // namespace eplc::core::codec
