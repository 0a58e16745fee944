#include "format/yaml_traps.h"

#include <algorithm>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "formula/lexer.h"

namespace mudarun {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

void check_lookalike(const Source& source, std::size_t offset) {
  if (const auto lookalike = describe_lookalike(std::string_view(source.text()).substr(offset))) {
    fail({&source, offset}, "{}", *lookalike);
  }
}

// Throws if a line holds something that is sure to derail YAML.
void check_line(const Source& source, int number) {
  const std::size_t start = source.start_of(number);
  std::string_view line = std::string_view(source.text()).substr(start);
  line = line.substr(0, line.find('\n'));
  if (trim(line).empty() || trim(line).front() == '#') return;
  if (const std::size_t tab = line.substr(0, line.find_first_not_of(" \t")).find('\t'); tab != kNowhere) {
    fail({&source, start + tab}, "YAML does not allow a tab in indentation; use spaces");
  }
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) check_lookalike(source, start + at);
  if (line.starts_with("```")) fail({&source, start}, "this line is Markdown's fence around the YAML; remove it");
}

// Throws if the line was meant for a key or an item, but reads as the start of a text.
void check_unfinished_key(const Source& source, int number) {
  const std::string_view rest = std::string_view(source.text()).substr(source.start_of(number));
  const std::string_view line = trim(rest.substr(0, rest.find('\n')));
  const std::size_t mark = line.find_first_of(":=");
  if (mark == kNowhere) return;
  const std::string_view key = trim(line.substr(0, mark));
  const Location where{&source, static_cast<std::size_t>(line.data() - source.text().data())};
  if (key.starts_with('-') && is_identifier(key.substr(1))) fail(where, "YAML needs a space after this dash");
  if (!is_identifier(key) || mark + 1 == line.size() || (line[mark] == ':' && line[mark + 1] == ' ')) return;
  fail({&source, where.offset + mark}, "YAML needs a colon and a space after a key, as in '{}: {}'", key,
       trim(line.substr(mark + 1)));
}

}  // namespace

void fail_on_syntax(Location where, const std::string& complaint) {
  const Source& source = *where.source;
  check_line(source, where.line());
  check_line(source, std::max(where.line() - 1, 1));
  const std::size_t start = source.start_of(where.line());
  const std::string_view before = std::string_view(source.text()).substr(start, where.offset - start);
  const char culprit = source.text()[where.offset];
  if (complaint.find("flow") != kNowhere) {
    if (culprit == '[' || culprit == '{' || culprit == '?') {
      fail(where, "inside braces or brackets YAML ends a value at '{}'; put the view, formula or text in quotes",
           culprit);
    }
    fail(where, "a '[' or '{{' is not closed, or a value inside it needs quotes");
  }
  if (culprit == ':' && before.find(": ") != kNowhere) {
    fail(where, "YAML takes ': ' for a second key on this line; put the value in quotes");
  }
  check_unfinished_key(source, where.line());
  // A line of statements, as in a = 1, may rightly stand above a faulty one, but is then indented further.
  const auto indent = [&](int line) {
    return source.text().find_first_not_of(' ', source.start_of(line)) - source.start_of(line);
  };
  if (where.line() > 1 && indent(where.line() - 1) == indent(where.line()))
    check_unfinished_key(source, where.line() - 1);
  fail(where, "this is not valid YAML ({}); check the indentation, and put a value that starts with a symbol in quotes",
       complaint);
}

void check_plain_scalar(const Text& scalar, bool in_braces, bool is_key) {
  const Source& source = *scalar.where.source;
  const std::string& value = scalar.value;
  if (source.text().compare(scalar.where.offset, value.size(), value) != 0) return;
  check_lookalike(source, scalar.where.offset);
  if (value.ends_with("\u00A0")) check_lookalike(source, scalar.where.offset + value.size() - 2);
  if (const std::size_t space = value.find("\u00A0");
      space != kNowhere && (is_key || value[space - 1] == ':' || value[space - 1] == '-')) {
    check_lookalike(source, scalar.where.offset + space);
  }
  if (const std::size_t hidden = value.find("\u200B"); is_key && hidden != kNowhere)
    check_lookalike(source, scalar.where.offset + hidden);
  const Location end{&source, scalar.where.offset + value.size()};
  if (!in_braces) return;
  if (source.text()[end.offset] == ',' &&
      std::count(value.begin(), value.end(), '(') > std::count(value.begin(), value.end(), ')')) {
    fail(end, "inside braces or brackets YAML ends a value at this comma; put the formula in quotes");
  }
  if (const std::size_t colon = value.find(':'); is_key && colon != kNowhere) {
    fail({&source, scalar.where.offset + colon}, "YAML needs a space after this colon");
  }
}

void check_folded_comments(const Text& statements) {
  const std::string_view text = statements.value;
  Locator locator(statements);
  for (std::size_t start = text.find('#'); start != kNowhere;) {
    const std::size_t end = start + trim(text.substr(start, text.find('\n', start) - start)).size();
    if (const Location where = locator.at(start); locator.at(end - 1).line() > where.line()) {
      fail(where, "YAML joins the next line to this comment; 'compute: |' keeps one statement a line");
    }
    start = text.find('#', end);
  }
}

void check_folded_statements(const Text& statements) {
  const std::string_view line = trim(statements.value);
  const bool one_line_as_written = statements.where.source->text().find(line, statements.where.offset) != kNowhere;
  if (one_line_as_written || line.find('\n') != kNowhere || line.find("= ") == line.rfind("= ")) return;
  fail(statements.where, "YAML joins these lines into one; 'compute: |' keeps one statement a line");
}

void check_quoted_scalar(const Text& scalar) {
  const std::string& text = scalar.where.source->text();
  const char mark = text[scalar.where.offset];
  if (mark != '"' && mark != '\'') return;
  for (std::size_t at = scalar.where.offset + 1; at < text.size(); ++at) {
    const bool escape = mark == '"' ? text[at] == '\\' : text[at] == mark && text[at + 1] == mark;
    if (escape) {
      ++at;
    } else if (text[at] == mark) {
      return;
    }
  }
  fail(scalar.where, "this quote is never closed");
}

}  // namespace mudarun
