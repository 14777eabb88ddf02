#pragma once

#include <string>
#include <string_view>
#include <vector>

// Pieces of a page that needs no other file and runs no script. A parameter named `text` is escaped, and one named
// `html` is not.

namespace cushrink::html {

// Also serves XML, and attributes in either kind of quotes.
std::string escape(std::string_view text);

// The opening tag may have attributes: element("p class=note", ...).
std::string element(std::string_view tag, std::string_view html);
// Nothing if the text is empty.
std::string text_element(std::string_view tag, std::string_view text);
std::string list(const std::vector<std::string>& texts);
// Nothing if the body is empty.
std::string section(std::string_view title_text, std::string_view html);
// To a file, by its relative path.
std::string link(std::string_view path, std::string_view text);

std::string page(std::string_view title_text, std::string_view html);

}  // namespace cushrink::html
