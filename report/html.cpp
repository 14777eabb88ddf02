#include "report/html.h"

#include <fmt/format.h>

#include <cctype>

#include "report/text.h"

namespace cushrink::html {
namespace {

constexpr std::string_view style = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --faint: #636c76; --paper: #fff; --panel: #f6f8fa; --rule: #d0d7de;
  --kept: #d9f2e0; --faulty: #ffd8d3; --accent: #0b62c4; --program: #b3261e; --compiler: #7a3fc4; --nobody: #1a7f37 }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --faint: #9198a1; --paper: #0d1117; --panel: #161b22; --rule: #30363d; --kept: #14391f;
    --faulty: #661f1c; --accent: #58a6ff; --program: #ff7b72; --compiler: #d2a8ff; --nobody: #56d364 } }
body { margin: 0 auto; padding: 1.5rem; max-width: 76rem; font: 16px/1.5 system-ui, sans-serif; color: var(--ink);
  background: var(--paper); overflow-wrap: anywhere }
header { border-left: 6px solid var(--faint); padding-left: 1rem }
header.program { border-color: var(--program) }
header.compiler { border-color: var(--compiler) }
header.nobody { border-color: var(--nobody) }
h1 { font-size: 1.5rem; margin: 0 }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid var(--rule) }
h3 { font-size: 1rem; margin: .8rem 0 .3rem }
p { margin: .5rem 0 }
a { color: var(--accent) }
summary { cursor: pointer; font-weight: 600; margin: .5rem 0 }
pre { font: 13px/1.45 ui-monospace, monospace; background: var(--panel); border: 1px solid var(--rule); margin: .3rem 0;
  border-radius: 6px; padding: .6rem; overflow: auto; max-height: 44rem; tab-size: 4 }
pre.wrapped { white-space: pre-wrap }
.line { display: inline-block; min-width: 100% }
.line::before { content: attr(data-number); display: inline-block; width: 5ch; margin-right: 2ch; text-align: right;
  color: var(--faint) }
.kept { background: var(--kept) }
.faulty { background: var(--faulty); font-weight: 600 }
.faint { color: var(--faint) }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); gap: 0 1rem }
.pair > * { min-width: 0 }
table { border-collapse: collapse }
th, td { text-align: left; padding: .15rem 1.2rem .15rem 0; vertical-align: top }
svg { width: 100%; max-width: 40rem; font-size: 12px; fill: var(--faint) }
svg path { fill: none; stroke: var(--rule) }
svg path.size { stroke: var(--accent); stroke-width: 2 }
)css";

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string element(std::string_view tag, std::string_view html) {
  return fmt::format("<{}>{}</{}>", tag, html, tag.substr(0, tag.find(' ')));
}

std::string text_element(std::string_view tag, std::string_view text) {
  return text.empty() ? "" : element(tag, escape(text));
}

std::string list(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) items += text_element("li", text);
  return items.empty() ? items : element("ul", items);
}

std::string section(std::string_view title_text, std::string_view html) {
  return html.empty() ? "" : element("section", text_element("h2", title_text).append(html)) + '\n';
}

std::string link(std::string_view path, std::string_view text) {
  std::string address;
  for (const unsigned char c : path) {
    const bool plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    address += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return text_element(fmt::format(R"(a href="{}")", address), text);
}

std::string page(std::string_view title_text, std::string_view html) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escape(title_text), style, html);
}

}  // namespace cushrink::html
