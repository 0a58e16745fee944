#include "report/profile_report.h"

#include "base/text.h"
#include "report/json.h"
#include "report/table.h"

namespace mudarun {
namespace {

constexpr std::size_t kMostRows = 40;

std::string format_rate(double bytes_per_us) { return fmt::format("{:.1f} GB/s", bytes_per_us / 1e3); }

double rate_of(const NodeProfile& node) {
  return node.total_us() > 0 ? static_cast<double>(node.bytes) / node.total_us() : 0;
}

std::string graph_text(const GraphProfile& graph, double copy_rate, std::size_t most_rows) {
  std::vector<const NodeProfile*> nodes;
  nodes.reserve(graph.nodes.size());
  for (const NodeProfile& node : graph.nodes) nodes.push_back(&node);
  std::ranges::stable_sort(nodes, std::greater(), &NodeProfile::total_us);
  Table table(
      {{"node", true}, {"calls"}, {"time"}, {"share"}, {"a call"}, {"moved"}, {"rate"}, {"of a copy"}, {"critical"}});
  double rest_us = 0;
  for (std::size_t row = 0; row < nodes.size(); ++row) {
    const NodeProfile& node = *nodes[row];
    if (row >= most_rows) {
      rest_us += node.total_us();
      continue;
    }
    const bool moves = node.bytes > 0;
    table.add({node.name, std::to_string(node.calls), format_time(node.total_us()), format_share(graph.share_of(node)),
               node.calls > 0 ? format_time(node.total_us() / static_cast<double>(node.calls)) : "",
               moves ? format_bytes(node.bytes) : "", moves ? format_rate(rate_of(node)) : "",
               moves ? format_share(rate_of(node) / copy_rate) : "", node.critical ? "*" : ""});
  }
  std::string text =
      fmt::format("\n{}: {} from first node to last; {} in nodes, {} of it on the critical path\n", graph.name,
                  format_time(graph.total_us), format_time(graph.busy_us), format_time(graph.critical_us));
  if (graph.host_control)
    text += "CUPTI does not see launches from the device, so the host ran the spawns and loops, with longer gaps.\n";
  if (!nodes.empty()) text += table.text();
  if (nodes.size() > most_rows)
    text +=
        fmt::format("and {} more nodes, {} in all; -v lists them\n", nodes.size() - most_rows, format_time(rest_us));
  return text;
}

}  // namespace

std::string profile_text(const ProfileReport& report, bool every_node) {
  std::string text = fmt::format("{} ({}), {} mode; a large copy moves {}\n", report.device_name, report.device,
                                 name_of(report.mode), format_rate(report.copy_bytes_per_us));
  for (const GraphProfile& graph : report.graphs)
    text += graph_text(graph, report.copy_bytes_per_us, every_node ? graph.nodes.size() : kMostRows);
  return text;
}

std::string profile_json(const ProfileReport& report) {
  Json json = json_report();
  json["device"] = report.device;
  json["device_name"] = report.device_name;
  json["mode"] = name_of(report.mode);
  json["copy_gb_per_s"] = report.copy_bytes_per_us / 1e3;
  for (const GraphProfile& graph : report.graphs) {
    Json nodes = Json::array();
    for (const NodeProfile& node : graph.nodes) {
      nodes.push_back({{"name", node.name},
                       {"calls", node.calls},
                       {"total_us", node.total_us()},
                       {"share", graph.share_of(node)},
                       {"bytes", node.bytes},
                       {"bandwidth_share", rate_of(node) / report.copy_bytes_per_us},
                       {"critical", node.critical}});
    }
    json["graphs"].push_back({{"name", graph.name},
                              {"total_us", graph.total_us},
                              {"critical_us", graph.critical_us},
                              {"host_control", graph.host_control},
                              {"nodes", std::move(nodes)}});
  }
  return json_text(json);
}

// Written as text, since there may be millions of events.
std::string profile_trace(const ProfileReport& report) {
  std::vector<std::string> events;
  int process = 0;
  for (const GraphProfile& graph : report.graphs) {
    events.push_back(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", ++process,
                                 compact(graph.name)));
    std::vector<double> free_from_us;
    for (const NodeSpan& span : graph.spans) {
      auto track = std::ranges::find_if(free_from_us, [&](double time) { return time <= span.start_us; });
      if (track == free_from_us.end()) track = free_from_us.emplace(track);
      *track = span.start_us + span.length_us;
      const NodeProfile& node = graph.nodes[span.node];
      events.push_back(
          fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"critical":{}}}}})",
                      compact(node.name), process, 1000 * process + (track - free_from_us.begin()), span.start_us,
                      span.length_us, node.critical));
    }
  }
  return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n", join(events, ",\n"));
}

}  // namespace mudarun
