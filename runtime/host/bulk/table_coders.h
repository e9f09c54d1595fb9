#pragma once

#include <memory>
#include <vector>

#include "runtime/host/bulk/batch_encoder.h"
#include "runtime/host/pack/table_codec.h"

// Column batches as the frames of tables. Each frame decodes by itself.
namespace eplc::host::bulk {

std::unique_ptr<pack::TableEncoder> make_table_encoder(const pack::Types& types, const Options& options,
                                                       const adaptive::Conditions& conditions);
/// It leaves out the work for a column that is not `wanted`; by default all are.
std::unique_ptr<pack::TableDecoder> make_table_decoder(const pack::Types& types, const Codecs& codecs, unsigned threads,
                                                       std::vector<bool> wanted = {});

/// What the choice of codecs for a file assumes: a disk or link of 200 MB/s, and little time for trials.
adaptive::Conditions file_conditions();

}  // namespace eplc::host::bulk
