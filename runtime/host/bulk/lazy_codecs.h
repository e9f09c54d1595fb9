#pragma once

#include "runtime/host/bulk/codec.h"

// Codecs that look at a whole piece.
namespace eplc::host::bulk {

/// Offsets from the least value, in as many bits as the greatest needs.
bool encode_base_delta(Words words, Writer& out);
void decode_offsets(Reader& in, std::size_t rows, Factors& out);

/// The differences between neighbours, in blocks that each have a base and a width of their own.
bool encode_deltas(Words words, Writer& out);
void decode_deltas(Reader& in, std::size_t rows, Factors& out);

bool encode_runs(Words words, Writer& out);
void decode_runs(Reader& in, std::size_t rows, Factors& out);

/// A bitmap of the rows of each distinct value but the first. It takes 16 values at most.
bool encode_bitmaps(Words words, Writer& out);
void decode_bitmaps(Reader& in, std::size_t rows, Factors& out);

}  // namespace eplc::host::bulk
