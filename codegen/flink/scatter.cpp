#include "codegen/flink/scatter.h"

#include "codegen/link_coding.h"
#include "codegen/links.h"

namespace eplc::codegen {

void add_scatter(Program& program, std::size_t n) {
  const LinkEnd& out = program.options.links.out[n];
  const auto [shards, first_uplink, exchange] = out.scattering.value();
  const std::string uplink = uplink_name(n);
  LinkCode& code = program.link;
  program.include("link/scatter");
  code.members.push_back({fmt::format("link::Scatter<{}, {}>", shards, out.frame_bytes), uplink, out.id});
  code.init.push_back(fmt::format("{}.start({}, /*period=*/{}, /*numbers_events=*/{}, env, config.more_uplinks + {});",
                                  uplink, print_terms(out.id, out), out.batch_ms, exchange->numbers_events,
                                  first_uplink));
  code.next_deadline = fmt::format("earliest({}, self.{}.deadline())", code.next_deadline, uplink);
  if (!out.tells_silence) return;
  program.include("link/plain_column");
  code.members.push_back({std::string(kSilenceCoder), uplink + "_silence[1]", out.id});
}

void print_scattered(const Site& site, const ir::Send& send, const LinkEnd& end, const std::string& uplink) {
  const auto [shards, first_uplink, exchange] = end.scattering.value();
  const RowType& row = site.program.row_of(site.id);
  const std::string coders = site.name() + "_encoders";
  site.program.link.members.push_back(
      {declare_coder_type(site, row, end.coding), fmt::format("{}[{}]", coders, shards), end.id});
  const Exprs exprs = send.rank ? site.input().with(*send.rank, "Long(turn.rank)") : site.input();
  const std::optional<ir::ColumnId> key = exchange->keys.at(send.channel);
  const std::string shard = shards == 1 ? ""
                            : key       ? fmt::format("{}.shard_of({})", uplink, exprs.column(*key))
                                        : uplink + ".next_in_turn()";
  site.handle(fmt::format("{}.row(env.now, {}, {});", uplink, send.channel,
                          join({coders, std::string(site.change()), exprs.make(row), shard})),
              send.shape.single ? "" : fmt::format("{}.end(env.now, {}, {});", uplink, send.channel, site.end()));
}

}  // namespace eplc::codegen
