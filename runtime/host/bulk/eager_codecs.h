#pragma once

#include "runtime/host/bulk/codec.h"

// Codecs without state: each drops the leading zeros of a value.
namespace eplc::host::bulk {

/// Every value in as many bytes as the widest needs. `decode_offsets` reads it.
bool suppress_nulls(Words words, Writer& out);

/// Every value in as many bytes as it needs itself.
bool suppress_nulls_of_each(Words words, Writer& out);
void restore_nulls_of_each(Reader& in, std::size_t rows, Factors& out);

bool encode_elias_gamma(Words words, Writer& out);
void decode_elias_gamma(Reader& in, std::size_t rows, Factors& out);
bool encode_elias_delta(Words words, Writer& out);
void decode_elias_delta(Reader& in, std::size_t rows, Factors& out);

}  // namespace eplc::host::bulk
