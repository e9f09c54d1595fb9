#pragma once

#include <cstddef>
#include <cstdint>

// Input past these is refused, which bounds the compiler's stack, time and memory. docs/limits.md lists them.
namespace eplc::frontend::limit {

inline constexpr std::size_t kFileBytes = std::size_t{4} << 20;
inline constexpr std::size_t kErrors = 50;
/// Brackets, operators and pattern terms inside one another.
inline constexpr std::size_t kNesting = 200;
/// The depth and the operations of one expression, with constants and declared expressions written out.
inline constexpr std::size_t kExpandedDepth = 600;
inline constexpr std::size_t kExpandedSize = 100'000;
/// Expressions bound in one statement, with declared expressions written out.
inline constexpr std::size_t kStatementSize = 200'000;
/// Of all the queries together. The C++ compiler takes about a megabyte for a statement, and for twenty operations.
inline constexpr std::size_t kStatements = 5'000;
inline constexpr std::size_t kProgramSize = 300'000;
/// Of an `order by`, and of a window.
inline constexpr std::size_t kSortKeys = 32;
/// Of one event, with nested events written out.
inline constexpr std::size_t kFields = 2'000;
inline constexpr std::size_t kJoinedStreams = 16;
inline constexpr std::size_t kPatternTags = 200;
inline constexpr std::size_t kNestedContexts = 8;
inline constexpr std::size_t kGroupingSets = 256;
/// Of a `match_recognize` pattern, with repeats and permutations written out.
inline constexpr std::size_t kMatchStates = 1'000;
/// In milliseconds: about 3,000 years, so that adding a period to a time cannot overflow.
inline constexpr std::int64_t kPeriod = 100'000'000'000'000;
/// How far back `prior`, `prev` in a `define`, `first`, `last` and `nth` may look.
inline constexpr std::size_t kLookBack = 100'000;

}  // namespace eplc::frontend::limit
